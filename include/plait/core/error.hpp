// The exception types, and how their messages are put together.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

#include <plait/core/config.hpp>

namespace plait {

/// Every failure that Plait reports at run time. The message names the op, the rule and the values.
class PLAIT_VISIBLE Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call was stopped by Options::cancelled. Its destinations may have been written in part.
class PLAIT_VISIBLE Cancelled : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// Text or an integer. The engine joins these and does not call fmt::format, which would add seconds to the build of
/// every file that includes Plait.
struct Word {
  Word(const char* words) : text(words) {}
  Word(std::string_view words) : text(words) {}
  Word(const std::string& words) : text(words) {}
  template <std::integral I>
  Word(I value) : number(static_cast<std::int64_t>(value)), is_number(true) {}

  std::string_view text;
  std::int64_t number = 0;
  bool is_number = false;
};

using Words = std::initializer_list<Word>;

void append(std::string& out, Words words);
std::string join(Words words);
[[noreturn, gnu::cold]] void fail(Words words);

}  // namespace detail
}  // namespace plait
