#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include <plait/stablehlo/read/cursor.hpp>

namespace plait::detail::hlo::reading {

PLAIT_API Cursor::Cursor(std::string_view text, const std::string* file, int line)
    : at_(text.data()), end_(text.data() + text.size()), line_start_(at_), file_(file), line_(line) {
  skip_space();
}

PLAIT_API Position Cursor::position() const {
  const auto narrow = [](std::int64_t count) {
    return static_cast<std::int32_t>(std::min<std::int64_t>(count, std::numeric_limits<std::int32_t>::max()));
  };
  return {file_, narrow(line_), narrow(at_ - line_start_ + 1)};
}

PLAIT_API void Cursor::skip_space() {
  while (at_ != end_) {
    if (*at_ == ' ' || *at_ == '\t' || (*at_ == '\r' && peek(1) == '\n')) {
      ++at_;
    } else if (*at_ == '\n' || *at_ == '\r') {
      line_start_ = ++at_;
      ++line_;
    } else if (*at_ == '/' && peek(1) == '/') {
      at_ += std::min(rest().find_first_of("\r\n"), rest().size());
    } else {
      return;
    }
  }
}

PLAIT_API std::string_view Cursor::peek_word() const {
  if (!starts_word(peek())) return {};
  return {at_, std::find_if_not(at_, end_, [](char c) { return continues_word(c); })};
}

PLAIT_API std::string_view Cursor::word(std::string_view what) {
  const std::string_view found = peek_word();
  if (found.empty()) refuse({what});
  advance(found.size());
  return found;
}

PLAIT_API std::string_view Cursor::name_after(char sigil, std::string_view what) {
  std::size_t length = 1;
  while (continues_word(peek(length)) || (peek(length) == '-' && peek(length + 1) != '>')) ++length;
  if (peek() != sigil || length == 1) refuse({what});
  const std::string_view name = rest().substr(1, length - 1);
  advance(length);
  return name;
}

PLAIT_API std::string_view Cursor::raw_string() {
  if (peek() != '"') refuse({"a string"});
  const std::string_view text = rest().substr(1);
  const auto is_escaped = [&](std::size_t quote) {
    std::size_t slashes = 0;
    while (slashes < quote && text[quote - slashes - 1] == '\\') ++slashes;
    return slashes % 2 == 1;
  };
  std::size_t close = text.find('"');
  while (close != std::string_view::npos && is_escaped(close)) close = text.find('"', close + 1);
  const std::string_view inside = text.substr(0, close);
  if (close == std::string_view::npos || inside.find('\n') != std::string_view::npos) {
    fail_at(position(), {"expected this string to end with '\"', found the end of the line"});
  }
  advance(close + 2);
  return inside;
}

PLAIT_API std::string Cursor::string() {
  const Position start = position();
  const std::string_view raw = raw_string();
  std::string text;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    if (raw[i] != '\\') {
      text += raw[i];
    } else if (const std::size_t named = std::string_view("\\\"nt").find(raw[++i]); named != std::string_view::npos) {
      text += "\\\"\n\t"[named];
    } else if (i + 1 < raw.size() && hex_digit(raw[i]) >= 0 && hex_digit(raw[i + 1]) >= 0) {
      text += static_cast<char>(hex_digit(raw[i]) * 16 + hex_digit(raw[i + 1]));
      ++i;
    } else {
      fail_at(start, {R"(expected \\, \", \n, \t or \ and two hex digits, found )", in_quotes(raw.substr(i - 1, 3))});
    }
  }
  return text;
}

PLAIT_API std::string Cursor::key() { return peek() == '"' ? string() : std::string(word("a name")); }

PLAIT_API std::string Cursor::symbol() {
  if (peek() != '@' || peek(1) != '"') return std::string(name_after('@', "a name that starts with '@'"));
  advance(1);
  return string();
}

PLAIT_API void Cursor::skip_brackets() {
  constexpr std::string_view opening = "<([{";
  constexpr std::string_view closing = ">)]}";
  static constexpr auto is_plain = [] {
    std::array<bool, 256> plain{};
    plain.fill(true);
    for (const char c : std::string_view("<([{>)]}\"\n/-")) plain[static_cast<unsigned char>(c)] = false;
    return plain;
  }();

  if (opening.find(peek()) == std::string_view::npos) refuse({"an opening bracket"});
  std::string awaited;
  do {
    while (at_ != end_ && is_plain[static_cast<unsigned char>(*at_)]) ++at_;
    const char c = peek();
    if (c == '"') {
      raw_string();
    } else if (c == '\n' || (c == '/' && peek(1) == '/')) {
      skip_space();
    } else if (c == '-' || c == '/') {
      at_ += c == '-' && peek(1) == '>' ? 2 : 1;
    } else if (const std::size_t kind = opening.find(c); kind != std::string_view::npos) {
      awaited += closing[kind];
      ++at_;
    } else if (c == awaited.back()) {
      awaited.pop_back();
      ++at_;
    } else {
      refuse({"'", awaited.substr(awaited.size() - 1), "'"});
    }
  } while (!awaited.empty());
  skip_space();
}

PLAIT_API PLAIT_COLD void Cursor::refuse(Words what) const {
  std::size_t length = 1;
  if (continues_word(peek()) || std::string_view("%^#!@\"-").find(peek()) != std::string_view::npos) {
    while (continues_word(peek(length))) ++length;
    if (peek() == '"' && peek(length) == '"') ++length;
  }
  const std::string found = at_end() ? "the end of the text" : in_quotes(rest().substr(0, length));
  fail_at(position(), {"expected ", join(what), ", found ", found});
}

}  // namespace plait::detail::hlo::reading
