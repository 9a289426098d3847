// A place in a program's text, and errors that point to it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <plait/core/error.hpp>

namespace plait::detail::hlo {

struct Position {
  /// The module owns the name. Null for what was not read from text.
  const std::string* file = nullptr;
  /// Both count from 1, and a column counts bytes.
  std::int32_t line = 0;
  std::int32_t column = 0;
};

/// "model.mlir:3:14"
std::string to_string(const Position& position);

/// Throws an Error that reads "model.mlir:3:14: words". The words may quote the program, so they are made printable.
[[noreturn, gnu::cold]] void fail_at(const Position& position, Words words);

/// For a message: in quotes, cut short, and with anything unprintable escaped.
std::string in_quotes(std::string_view text);

}  // namespace plait::detail::hlo
