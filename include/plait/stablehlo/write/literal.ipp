#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

#include <plait/cpu/backend.hpp>
#include <plait/stablehlo/syntax/limits.hpp>
#include <plait/stablehlo/write/literal.hpp>

namespace plait::detail::hlo::text {

inline void append_hex(std::string& out, unsigned byte) {
  constexpr const char* digits = "0123456789ABCDEF";
  out += digits[byte >> 4U & 15U];
  out += digits[byte & 15U];
}

inline void append_nested(std::string& out, const Buffer& elements, int axis, const std::byte* first) {
  if (axis == elements.shape.size()) return append(out, {of_element(Scalar::load(elements.type, first))});
  out += '[';
  for (int64_t index = 0; index < elements.shape[axis]; ++index) {
    if (index > 0) out += ", ";
    append_nested(out, elements, axis + 1, first + index * elements.strides[axis] * size_of(elements.type));
  }
  out += ']';
}

PLAIT_API bool are_constant(const Dims& sizes) {
  return std::all_of(sizes.begin(), sizes.end(), std::mem_fn(&Dim::is_constant));
}

PLAIT_API bool TensorType::is_static() const { return are_constant(shape); }

PLAIT_API std::string of_type(const TensorType& type) {
  std::string spelled = "tensor<";
  int64_t room = max_elements;
  for (const Dim& size : type.shape) {
    append(spelled, {size.is_constant() ? Word(size.value()) : "?", "x"});
    if (size.is_constant() && size.value() > 0) room /= size.value();
  }
  if (room == 0) fail({"to_text: ", detail::to_string(type.shape), " has more than ", max_elements, " elements"});
  const std::string_view name = name_of(type.dtype);
  if (!type.foreign.empty()) return join({spelled, type.foreign, ">"});
  if (name.starts_with('u')) return join({spelled, "ui", name.substr(1), ">"});
  return join({spelled, type.dtype == DType::boolean ? "i1" : name, ">"});
}

PLAIT_API std::string listed(const std::vector<std::string>& items) {
  std::string spelled;
  for (const std::string& item : items) append(spelled, {spelled.empty() ? "" : ", ", item});
  return spelled;
}

PLAIT_API std::string bracketed(const Dims& sizes) { return detail::to_string(sizes); }

PLAIT_API std::string array(const Dims& sizes) {
  std::string spelled = "array<i64";
  for (int at = 0; at < sizes.size(); ++at) append(spelled, {at == 0 ? ": " : ", ", sizes[at].value()});
  return spelled + ">";
}

PLAIT_API Dims counting(int first, int end) {
  Dims numbers;
  for (int number = first; number < end; ++number) numbers.push_back(number);
  return numbers;
}

PLAIT_API std::string string_literal(std::string_view words) {
  std::string spelled = "\"";
  for (const char letter : words) {
    if (letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\') {
      spelled += letter;
    } else {
      append_hex(spelled += '\\', static_cast<unsigned char>(letter));
    }
  }
  return spelled + '"';
}

PLAIT_API std::string of_element(Scalar value) {
  std::string digits = detail::to_string(value);
  if (value.type < DType::f16) return digits;
  // MLIR reads a decimal as a double and rounds again, which may move the shortest spelling of a float.
  double wide = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), wide);
  if (std::isfinite(wide) && (value.type != DType::f32 || static_cast<float>(wide) == value.as<float>())) {
    if (digits.find('.') == std::string::npos) digits.insert(std::min(digits.find('e'), digits.size()), ".0");
    return digits;
  }
  std::string bits = "0x";
  for (int byte = size_of(value.type) - 1; byte >= 0; --byte) append_hex(bits, value.bits >> (8 * byte) & 0xFFU);
  return bits;
}

PLAIT_API void append_elements(std::string& out, const Buffer& elements) {
  constexpr int64_t most_in_digits = 100;
  const int64_t count = element_count(elements.shape);
  if (count == 0) return;
  // Versions of MLIR disagree on how bools are packed into hexadecimal.
  if (count <= most_in_digits || elements.type == DType::boolean) return append_nested(out, elements, 0, elements.data);

  const ElementsRef copy = is_dense(elements) ? ElementsRef() : allocate(elements.type, elements.shape);
  if (copy) cpu::copy(elements, copy->buffer);
  const std::byte* const bytes = copy ? copy->buffer.data : elements.data;
  out += "\"0x";
  for (int64_t at = 0, end = count * size_of(elements.type); at < end; ++at) {
    append_hex(out, static_cast<unsigned>(bytes[at]));
  }
  out += '"';
}

}  // namespace plait::detail::hlo::text
