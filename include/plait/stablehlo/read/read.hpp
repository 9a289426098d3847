// From StableHLO's text to its syntax tree.
#pragma once

#include <string_view>
#include <vector>

#include <plait/stablehlo/syntax/module.hpp>

namespace plait::detail::hlo {

/// What has a zero among so many first bytes is taken for a binary file.
inline constexpr std::size_t probed_bytes = 1024;

/// Checks the grammar, and that each value is defined and is used with its own type; `verify` checks the rest.
/// The module does not refer to `text`. Errors name `file`, and count lines from `first_line`.
Module read(std::string_view text, std::string_view file = "<text>", int first_line = 1);

struct Section {
  std::string_view text;
  int first_line = 1;
};

/// The parts of a file of several programs, between the comment lines that end with `// -----`.
std::vector<Section> split_sections(std::string_view text);

}  // namespace plait::detail::hlo
