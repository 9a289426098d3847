// The attributes that are built into MLIR.
#pragma once

#include <utility>

#include <plait/core/ref.hpp>
#include <plait/stablehlo/read/number.hpp>
#include <plait/stablehlo/read/reader.hpp>

namespace plait::detail::hlo::reading {

PLAIT_API Attribute integer_attribute(std::int64_t value, const Position& position) {
  static const Type& i64 = *forever(Type::scalar(Primitive::i64));
  return Attribute({.kind = Attribute::Kind::integer, .position = position, .integer = value, .type = i64});
}

PLAIT_API Attribute list_attribute(std::vector<Attribute> items, const Position& position) {
  return Attribute({.kind = Attribute::Kind::list, .position = position, .list = std::move(items)});
}

PLAIT_API Attribute list_attribute(const Integers& values, const Position& position) {
  std::vector<Attribute> items;
  items.reserve(values.size());
  for (const std::int64_t value : values) items.push_back(integer_attribute(value, position));
  return list_attribute(std::move(items), position);
}

PLAIT_API Attribute struct_attribute(std::string_view tag, NamedAttributes fields, const Position& position) {
  Attribute::Data data{.kind = Attribute::Kind::dictionary, .position = position};
  data.tag = tag;
  data.fields = Dictionary(std::move(fields), position);
  return Attribute(std::move(data));
}

PLAIT_API Attribute dense_attribute(const Integers& values, Integers shape, const Position& position) {
  const auto* first = reinterpret_cast<const std::byte*>(values.data());
  auto dense = std::make_shared<Dense>();
  dense->type = Type::tensor(std::move(shape), Primitive::i64);
  dense->bytes = std::make_shared<const Bytes>(first, first + values.size() * sizeof(std::int64_t));
  return Attribute({.kind = Attribute::Kind::dense, .position = position, .dense = std::move(dense)});
}

/// `type` is a scalar.
inline Attribute number_attribute(const Number& number, const Type& type) {
  const Primitive primitive = type.primitive();
  const std::uint64_t bits = bits_of(number, primitive);
  Attribute::Data data{.position = number.start.position(), .type = type};
  if (is_float(primitive)) {
    data.kind = Attribute::Kind::real;
    data.real = decode(facts_of(primitive).format, bits);
  } else {
    data.kind = primitive == Primitive::i1 ? Attribute::Kind::boolean : Attribute::Kind::integer;
    data.integer = integer_of(primitive, bits);
  }
  return Attribute(std::move(data));
}

/// Other dialects spell a signed integer `si32`.
inline Type read_number_type(Reader& in) {
  if (in.peek_word().starts_with("si")) in.advance(1);
  const Cursor start = in;
  Type type = read_type(in);
  if (type.kind() != Type::Kind::scalar || is_complex(type.primitive())) start.refuse({"the type of a real number"});
  return type;
}

inline Attribute read_number(Reader& in) {
  const Number number = scan_number(in);
  if (number.form == Number::Form::boolean) return number_attribute(number, Type::scalar(Primitive::i1));
  if (in.accept(":")) return number_attribute(number, read_number_type(in));
  if (number.form == Number::Form::real) return number_attribute(number, Type::scalar(Primitive::f64));
  return integer_attribute(integer_of(Primitive::i64, bits_of(number, Primitive::i64)), number.start.position());
}

/// `<i64: 1, 2>`
inline std::vector<Attribute> read_array(Reader& in) {
  std::vector<Attribute> items;
  in.expect("<");
  const Type type = read_number_type(in);
  if (!in.sees(">")) in.expect(":");
  in.each_until(">", [&] { items.push_back(number_attribute(scan_number(in), type)); });
  return items;
}

inline Attribute type_list_attribute(const Types& types, const Position& position) {
  std::vector<Attribute> items;
  items.reserve(types.size());
  for (const Type& type : types) {
    items.emplace_back(Attribute::Data{.kind = Attribute::Kind::type, .position = position, .type = type});
  }
  return list_attribute(std::move(items), position);
}

/// One that starts with a word, and is no constant.
inline void read_worded(Reader& in, Attribute::Data& data) {
  if (in.accept("unit")) {
    data.kind = Attribute::Kind::unit;
  } else if (in.accept("array")) {
    data.kind = Attribute::Kind::list;
    data.list = read_array(in);
  } else if (in.sees("loc") || in.sees("affine_map") || in.sees("strided")) {
    data.kind = Attribute::Kind::opaque;
    data.tag = in.word("");
    in.skip_brackets();
  } else if (sees_type(in)) {
    data.kind = Attribute::Kind::type;
    data.type = read_type(in);
  } else {
    in.refuse({"an attribute"});
  }
}

PLAIT_API Attribute read_attribute(Reader& in) {
  const Reader::Nested level(in);
  const char first = in.peek();
  if (first == '#') return in.sees_alias() ? in.use_alias() : read_dialect_attribute(in);
  if (is_digit(first) || first == '-' || in.sees("true") || in.sees("false")) return read_number(in);
  if (in.sees("dense") || in.sees("dense_resource")) return read_dense(in);

  Attribute::Data data{.position = in.position()};
  if (first == '{') {
    NamedAttributes entries;
    read_entries(in, entries);
    return struct_attribute("", std::move(entries), data.position);
  }
  if (first == '[') {
    data.kind = Attribute::Kind::list;
    in.each_in("[", "]", [&] { data.list.push_back(read_attribute(in)); });
  } else if (first == '"') {
    data.kind = Attribute::Kind::string;
    data.text = in.string();
  } else if (first == '@') {
    data.kind = Attribute::Kind::symbol;
    data.text = in.symbol();
    while (in.accept("::")) append(data.text, {"::", in.symbol()});
  } else if (first == '(') {
    const Signature signature = read_signature(in);
    data.kind = Attribute::Kind::signature;
    data.list.push_back(type_list_attribute(signature.arguments, data.position));
    data.list.push_back(type_list_attribute(signature.results, data.position));
  } else {
    read_worded(in, data);
  }
  return Attribute(std::move(data));
}

PLAIT_API void read_entries(Reader& in, NamedAttributes& entries) {
  if (!in.accept("{")) return;
  in.each_until("}", [&] {
    const Position position = in.position();
    NamedAttribute entry{in.key(), {}};
    entry.value =
        in.accept("=") ? read_attribute(in) : Attribute({.kind = Attribute::Kind::unit, .position = position});
    entries.push_back(std::move(entry));
  });
}

PLAIT_API void skip_location(Cursor& in) {
  if (!in.accept("loc")) return;
  if (!in.sees("(")) in.refuse({"'('"});
  in.skip_brackets();
}

}  // namespace plait::detail::hlo::reading
