#pragma once

#include <plait/core/escape.hpp>
#include <plait/stablehlo/syntax/position.hpp>

namespace plait::detail::hlo {

PLAIT_API std::string to_string(const Position& position) {
  if (position.file == nullptr) return "<program>";
  return join({*position.file, ":", position.line, ":", position.column});
}

PLAIT_API PLAIT_COLD void fail_at(const Position& position, Words words) {
  fail({to_string(position), ": ", printable(join(words))});
}

PLAIT_API PLAIT_COLD std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = "'";
  for (const char c : text.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(c);
    constexpr const char* digits = "0123456789ABCDEF";
    shown += byte >= ' ' && byte <= '~' ? std::string{c} : std::string{'\\', digits[byte / 16], digits[byte % 16]};
  }
  return shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace plait::detail::hlo
