// Keeps a user's text as text: on a terminal, in JSON, in DOT and in XML.
#pragma once

#include <string>
#include <string_view>

#include <plait/core/config.hpp>

namespace plait::detail {

inline bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

inline int character_count(std::string_view text) {
  int count = 0;
  for (const char byte : text) count += continues_character(byte) ? 0 : 1;
  return count;
}

/// Whether the bytes are one character in its shortest UTF-8, and no control code or other that XML forbids.
inline bool is_printable(std::string_view bytes) {
  const unsigned lead = static_cast<unsigned char>(bytes[0]);
  const std::size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (bytes.size() != length || continues_character(bytes[0]) || lead >= 0xF8) return false;
  if (length == 1) return lead >= ' ' && lead < 0x7F;
  unsigned code = lead & (0x7FU >> length);
  for (const char byte : bytes.substr(1)) code = code << 6 | (static_cast<unsigned char>(byte) & 0x3FU);
  if (length == 2) return code >= 0xA0;
  if (length == 3) return code >= 0x800 && (code < 0xD800 || code >= 0xE000) && code < 0xFFFE;
  return code >= 0x10000 && code <= 0x10FFFF;
}

/// With U+FFFD in place of each character that is not printable.
inline PLAIT_COLD std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    std::size_t length = 1;
    while (static_cast<unsigned char>(text[0]) >= 0x80 && length < text.size() && continues_character(text[length])) {
      ++length;
    }
    out += is_printable(text.substr(0, length)) ? text.substr(0, length) : "\xEF\xBF\xBD";
    text.remove_prefix(length);
  }
  return out;
}

inline PLAIT_COLD std::string json_string(std::string_view text) {
  std::string out = "\"";
  for (const char byte : printable(text)) {
    if (byte == '"' || byte == '\\') out += '\\';
    out += byte;
  }
  return out += '"';
}

/// Graphviz reads `&` as the start of an entity, and then a backslash as the start of an escape.
inline PLAIT_COLD std::string dot_label(std::string_view lines, const char* line_break = "\\n") {
  std::string out = "\"";
  for (std::size_t end = 0; end != std::string_view::npos; lines.remove_prefix(end + 1)) {
    end = lines.find('\n');
    for (const char byte : printable(lines.substr(0, end))) {
      if (byte == '"' || byte == '\\') out += '\\';
      out += byte;
      if (byte == '&') out += "amp;";
    }
    if (end != std::string_view::npos) out += line_break;
  }
  return out += '"';
}

/// For the content of an element.
inline std::string xml_text(std::string_view text) {
  std::string out;
  for (const char& byte : printable(text)) {
    out += byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : byte == '&' ? "&amp;" : std::string_view(&byte, 1);
  }
  return out;
}

}  // namespace plait::detail
