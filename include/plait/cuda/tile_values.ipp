// Loads, maps, concats and stores.
#pragma once

#include <plait/bind/access.hpp>
#include <plait/bind/stages.hpp>
#include <plait/cuda/tile_code.hpp>
#include <plait/cuda/tile_writer.hpp>

namespace plait::detail::cuda {

PLAIT_API std::string TileWriter::element(int item, bool in_piece) const {
  const Item& value = nest_.items[item];
  if (value.kind == Item::Kind::reduce) {
    const std::string member = join({total(value.twin >= 0 ? value.twin : item), ".m", value.number});
    return folds_in_double(nest_, value) ? join({"float(", member, ")"}) : member;
  }
  return join({"v", item, in_piece ? "" : subscripts(value.axes)});
}

PLAIT_API std::string TileWriter::assign(int item, const std::string& expression, bool in_piece) const {
  const Item& value = nest_.items[item];
  const char* type = type_name(value.type);
  if (in_piece || dimensions(value.axes).empty()) return join({"const ", type, " v", item, " = ", expression, ";\n"});
  return join({type, " v", item, dimensions(value.axes), ";\n", each(value.axes), element(item, false), " = ",
               expression, ";\n"});
}

PLAIT_API std::string TileWriter::address(const std::string& name, int slot, const Affine& affine, DType type,
                                          bool is_output) {
  const Argument::Kind kind = slot == staged_slot ? Argument::Kind::scratch : Argument::Kind::address;
  const std::string pointer =
      source_.argument(join({is_output ? "" : "const ", type_name(type), "*"}), name, {kind, slot, affine.offset});
  List<std::string> terms;
  for (const int axis : affine.strides.axes()) {
    const int64_t stride = affine.strides[axis] / size_of(type);
    const bool is_unit = axis == map_.x && stride == 1;
    terms.push_back(glued({position(axis), is_unit ? "" : source_.index(join({name, "_step", axis}), stride)}, " * "));
  }
  const std::string offset = glued(terms, " + ");
  return terms.size() > 1 ? join({pointer, " + (", offset, ")"}) : glued({pointer, offset}, " + ");
}

PLAIT_API std::string TileWriter::load(int item, const List<std::string>& operands, bool in_piece) {
  const Item& value = nest_.items[item];
  const std::string name = join({"in", item});
  const char* type = type_name(value.type);
  const int bytes = size_of(value.type);
  if (value.slot != staged_slot && binding_.buffers[value.slot].device.is_cpu()) {
    return assign(item, source_.argument(type, name, {Argument::Kind::element, value.slot, bytes}), in_piece);
  }

  const PerAxis& strides = value.affine.strides;
  const std::string declaration = join({type, " v", item, dimensions(value.axes), ";\n"});
  if (map_.transposes && operands.empty() && !value.in_piece && strides[map_.y] == bytes && strides[map_.x] != 0) {
    source_.define(tile_code::load_transposed);
    need_shared(square_side * (square_side + 1) * bytes);
    Affine corner = value.affine;
    corner.strides[map_.x] = corner.strides[map_.y] = 0;
    const std::string from = address(name, value.slot, corner, value.type, false);
    return join({declaration, "load_transposed<", square_side, ">(v", item, ", ", from, ", ",
                 source_.index(join({name, "_step", map_.x}), strides[map_.x] / bytes), ", at", map_.x, ", at", map_.y,
                 ", shared);\n"});
  }

  std::string from = address(name, value.slot, value.affine, value.type, false);
  if (!operands.empty()) {
    source_.define(tile_code::shifted);
    const std::string weight = source_.argument("i64", name + "_weight", {.value = value.weights[0]});
    from = join({"shifted(", from, ", ", operands[0], " * ", weight, ")"});
  }
  if (!map_.vectors || !moves_vectors(access_of(nest_, value), map_.x)) {
    return assign(item, join({"*(", from, ")"}), in_piece);
  }
  source_.define(tile_code::vectors);
  return join(
      {declaration, each(value.axes, true), "load<", map_.width, ">(&", element(item, false), ", ", from, ");\n"});
}

PLAIT_API std::string TileWriter::formula(int item, const List<std::string>& operands) {
  const Item& value = nest_.items[item];
  const auto number = [&](const std::string& suffix, int64_t amount) {
    return source_.argument("i64", join({"formula", item, suffix}), {.value = amount});
  };
  std::string sum = number("", value.affine.offset);
  for (const int axis : value.affine.strides.axes()) {
    append(sum, {" + ", position(axis), " * ", number(join({"_step", axis}), value.affine.strides[axis])});
  }
  for (int at = 0; at < operands.size(); ++at) {
    append(sum, {" + ", operands[at], " * ", number(join({"_weight", at}), value.weights[at])});
  }
  if (value.divisor == 1) return sum;
  source_.define(tile_code::floor_quotient);
  return join({"floor_quotient(", sum, ", ", number("_divisor", value.divisor), ")"});
}

PLAIT_API std::string TileWriter::define(int item, const List<std::string>& operands, bool in_piece) {
  const Item& value = nest_.items[item];
  switch (value.kind) {
    case Item::Kind::constant:
      return assign(item, literal(value.constant), in_piece);
    case Item::Kind::formula:
      return assign(item, formula(item, operands), in_piece);
    case Item::Kind::map:
      return assign(item, join({source_.function(*value.program, value.number), "(", glued(operands, ", "), ")"}),
                    in_piece);
    default:
      return load(item, operands, in_piece);
  }
}

PLAIT_API std::string TileWriter::concat(int item, const List<std::string>& pieces, const List<std::string>& operands,
                                         bool in_piece) {
  const Item& value = nest_.items[item];
  // The pieces lie end to end, in rising or in falling order.
  const bool rising = value.pieces[0].begin < value.pieces[1].begin;
  std::string branches;
  for (int piece = 0; piece < pieces.size(); ++piece) {
    if (piece > 0) branches += " else ";
    if (piece + 1 < pieces.size()) {
      const int64_t bound = rising ? value.pieces[piece].end : value.pieces[piece].begin;
      append(branches, {"if (", position(value.axis),
                        rising ? " < " : " >= ", source_.index(join({"v", item, "_bound", piece}), bound), ") "});
    }
    append(branches, {"{\n", pieces[piece], element(item, in_piece), " = ", operands[piece], ";\n}"});
  }
  const std::string loops = in_piece ? "" : each(value.axes);
  return join({type_name(value.type), " v", item, in_piece ? "" : dimensions(value.axes), ";\n", loops,
               loops.empty() ? "" : "{\n", branches, loops.empty() ? "\n" : "\n}\n"});
}

PLAIT_API std::string TileWriter::store(const Output& output, const std::string& value, bool only_first_part) {
  const Item& item = nest_.items[output.item];
  const Axes axes = output.address.strides.axes();
  const int number = static_cast<int>(&output - nest_.outputs.begin());
  const std::string to = address(join({"out", number}), output.slot, output.address, item.type, true);
  const std::string guard = when(glued({owns(axes), only_first_part ? "part == 0" : ""}, " && "));
  if (!map_.vectors || !moves_vectors(access_of(nest_, output), map_.x)) {
    return join({each(axes), guard, "*(", to, ") = ", value, ";\n"});
  }
  source_.define(tile_code::vectors);
  const std::string rest = join({each(axes, true), guard, "store<", map_.width, ">(", to, ", &"});
  if (item.kind != Item::Kind::reduce && item.axes.has(map_.x)) return join({rest, value, ");\n"});
  // A vector is stored from neighbouring registers of the element's type.
  const std::string copy = join({"result", number, subscripts(axes)});
  return join({type_name(item.type), " result", number, dimensions(axes), ";\n", each(axes), copy, " = ", value, ";\n",
               rest, copy, ");\n"});
}

}  // namespace plait::detail::cuda
