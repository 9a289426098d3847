// The text at the start of a .npy file: a Python dictionary that gives the element type, the order and the shape.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include <plait/core/dtype.hpp>
#include <plait/core/shape.hpp>

namespace plait::detail::io {

struct NpyType {
  enum class Kind : std::uint8_t {
    plain,
    complex,      ///< Each element is two of `stored`.
    opaque_byte,  ///< One of the small floats and integers of the ml_dtypes package: the file does not say which.
  };

  bool operator==(const NpyType&) const = default;

  DType stored = DType::f32;
  Kind kind = Kind::plain;
};

struct NpyHeader {
  /// With a last axis of 2 if the elements are complex.
  Shape stored_shape() const {
    Shape stored = shape;
    if (type.kind == NpyType::Kind::complex) stored.push_back(2);
    return stored;
  }

  NpyType type;
  /// The bytes of each element are in the opposite order to this machine's.
  bool swapped = false;
  bool fortran_order = false;
  Shape shape;
};

inline constexpr char native_byte_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy's letter and size: "f4". It has no bf16, and saves that of the ml_dtypes package as two opaque bytes.
inline std::string npy_code(NpyType type) {
  if (type.kind == NpyType::Kind::complex) return join({"c", 2 * size_of(type.stored)});
  if (type.kind == NpyType::Kind::opaque_byte) return "V1";
  const char* kind = visit(type.stored, []<class T>(T) {
    if (std::same_as<T, bool>) return "b";
    if (std::same_as<T, bf16>) return "V";
    if (Floating<T>) return "f";
    return std::is_signed_v<T> ? "i" : "u";
  });
  return join({kind, size_of(type.stored)});
}

/// The start of text from a file, fit to go in a message.
inline std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 16));
  std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return '"' + shown + '"';
}

inline NpyType type_with_code(std::string_view code) {
  for (int type = 0; type <= static_cast<int>(DType::f64); ++type) {
    if (npy_code({static_cast<DType>(type)}) == code) return {static_cast<DType>(type)};
  }
  if (code == "c8" || code == "c16") return {code == "c8" ? DType::f32 : DType::f64, NpyType::Kind::complex};
  if (code == "V1" || code == "f1") return {DType::u8, NpyType::Kind::opaque_byte};
  if (code.starts_with('O')) fail({"it holds pickled Python objects; save an array of numbers instead"});
  if (code == "f16" || code == "c32") fail({"it holds long doubles; save array.astype(np.float64) or np.complex128"});
  fail({"its element type, ", excerpt(code), ", is not bool, an integer, or a float of 16, 32 or 64 bits"});
}

class NpyHeaderParser {
 public:
  explicit NpyHeaderParser(std::string_view text) : text_(text) {}

  NpyHeader parse() {
    expect("{");
    while (!accept("}")) {
      entry();
      if (!accept(",") && !next_is("}")) complain("',' or '}'");
    }
    skip_spaces();
    if (at_ < text_.size()) complain("nothing more");
    const auto given = [](const auto& value, const char* key) {
      if (!value) fail({"its header is damaged: it has no '", key, "'"});
      return *value;
    };
    std::string_view code = given(descr_, "descr");
    const bool swapped = code.starts_with(native_byte_order == '<' ? '>' : '<');
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    return {.type = type_with_code(code),
            .swapped = swapped,
            .fortran_order = given(fortran_order_, "fortran_order"),
            .shape = given(shape_, "shape")};
  }

 private:
  void entry() {
    const std::string_view key = string();
    expect(":");
    if (key == "descr" && !descr_) {
      if (next_is("[")) fail({"it holds a structured array; save each field by itself"});
      descr_ = string();
    } else if (key == "fortran_order" && !fortran_order_) {
      fortran_order_ = boolean();
    } else if (key == "shape" && !shape_) {
      shape_ = sizes();
    } else {
      fail({"its header is damaged: the key ", excerpt(key), " is unknown or repeated"});
    }
  }

  std::string_view string() {
    if (!next_is("'") && !next_is("\"")) complain("a string");
    const std::size_t start = at_ + 1;
    const std::size_t end = text_.find(text_[at_], start);
    if (end == std::string_view::npos) complain("a string that ends");
    at_ = end + 1;
    return text_.substr(start, end - start);
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) complain("True or False");
    return false;
  }

  Shape sizes() {
    Shape shape;
    expect("(");
    while (!accept(")")) {
      std::int64_t size = 0;
      const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), size);
      if (error != std::errc() || size < 0) complain("a size from 0 to 2^63 - 1");
      if (shape.size() == max_rank) fail({"it has more than ", max_rank, " axes"});
      shape.push_back(size);
      at_ = static_cast<std::size_t>(end - text_.data());
      accept("L");  // Python 2 wrote that after a long integer.
      if (!accept(",") && !next_is(")")) complain("',' or ')'");
    }
    return shape;
  }

  void skip_spaces() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  bool next_is(std::string_view token) {
    skip_spaces();
    return text_.substr(at_).starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!next_is(token)) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) complain(join({"'", token, "'"}));
  }

  [[noreturn]] void complain(std::string_view expected) const {
    fail({"its header is damaged at character ", at_, ": expected ", expected, ", found ",
          at_ < text_.size() ? excerpt(text_.substr(at_)) : "its end"});
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::optional<std::string_view> descr_;
  std::optional<bool> fortran_order_;
  std::optional<Shape> shape_;
};

/// The dictionary for dense, row-major elements in this machine's byte order.
inline std::string format_npy_header(NpyType type, const Shape& shape) {
  std::string text = "{'descr': '";
  text += size_of(type.stored) == 1 ? '|' : native_byte_order;
  append(text, {npy_code(type), "', 'fortran_order': False, 'shape': ("});
  for (int axis = 0; axis < shape.size(); ++axis) append(text, {axis > 0 ? ", " : "", shape[axis]});
  append(text, {shape.size() == 1 ? "," : "", "), }"});
  return text;
}

}  // namespace plait::detail::io
