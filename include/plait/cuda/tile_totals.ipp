// Reductions: within a thread, across a block, and across the blocks that share a loop.
#pragma once

#include <plait/cuda/tile_code.hpp>
#include <plait/cuda/tile_writer.hpp>

namespace plait::detail::cuda {

/// No less than the size of the reducer's struct.
inline int total_bytes(const Reducer& reducer) {
  int widest = 0;
  for (const Scalar& member : reducer.identity) {
    if (size_of(member.type) > widest) widest = size_of(member.type);
  }
  return widest * reducer.identity.size();
}

PLAIT_API std::string TileWriter::total(int item) const {
  return join({"v", item, subscripts(nest_.items[item].axes)});
}

PLAIT_API std::string TileWriter::start_reduction(int item) {
  const Item& value = nest_.items[item];
  const std::string type = source_.accumulator(*value.reducer, folds_in_double(nest_, value));
  if (dimensions(value.axes).empty()) return join({type, " v", item, " = ", type, "::identity();\n"});
  return join(
      {type, " v", item, dimensions(value.axes), ";\n", each(value.axes), total(item), " = ", type, "::identity();\n"});
}

PLAIT_API std::string TileWriter::fold(int item, const List<std::string>& operands) {
  const Item& value = nest_.items[item];
  const bool steps = value.reducer->step != nullptr;
  return join({each(value.box()), when(live(value.reduced)), total(item), steps ? ".step(" : ".fold({",
               glued(operands, ", "), steps ? ");\n" : "});\n"});
}

PLAIT_API std::string TileWriter::join_threads(int item) {
  const Item& value = nest_.items[item];
  std::string text;
  if (value.reduced.has(map_.x)) {
    source_.define(tile_code::join_warp);
    if (map_.spans_warps) {
      source_.define(tile_code::join_warps);
      need_shared(max_threads() / 32 * total_bytes(*value.reducer));
    }
    append(text, {each(value.axes), map_.spans_warps ? "join_warps(" : "join_warp(", total(item),
                  map_.spans_warps ? ", shared);\n" : ");\n"});
  }
  // A block that spans warps along x is one thread high.
  if (value.reduced.has(map_.y) && !map_.spans_warps) {
    source_.define(tile_code::join_column);
    need_shared(max_threads() * total_bytes(*value.reducer));
    append(text, {each(value.axes), "join_column(", total(item), ", shared);\n"});
  }
  return text;
}

PLAIT_API std::string TileWriter::partial(int item, const std::string& part) {
  const Item& value = nest_.items[item];
  if (partials_[item] < 0) {
    partials_[item] = scratch_bytes_;
    scratch_bytes_ += nest_.extents.volume(value.axes) * map_.parts * total_bytes(*value.reducer);
    scratch_bytes_ += -scratch_bytes_ & (vector_bytes - 1);
  }
  std::string index = join({"i64(", part, ")"});
  const auto add_axis = [&](int axis) { index = join({"(", index, " * ", extent(axis), " + ", position(axis), ")"}); };
  for (const int axis : value.axes.without(map_.x)) add_axis(axis);
  if (value.axes.has(map_.x)) add_axis(map_.x);
  return join({source_.argument(source_.accumulator(*value.reducer) + "*", join({"partials", item}),
                                {Argument::Kind::scratch, 0, partials_[item]}),
               "[", index, "]"});
}

PLAIT_API std::string TileWriter::save_partial(int item) {
  const Axes axes = nest_.items[item].axes;
  return join({each(axes), when(owns(axes)), partial(item, "part"), " = ", total(item), ";\n"});
}

PLAIT_API std::string TileWriter::fold_partials(int item) {
  // The threads that will be joined share the parts.
  const Item& value = nest_.items[item];
  const bool along_x = value.reduced.has(map_.x), along_y = value.reduced.has(map_.y);
  const char* first =
      along_x ? (along_y ? "threadIdx.y * blockDim.x + threadIdx.x" : "threadIdx.x") : (along_y ? "threadIdx.y" : "0");
  const std::string step = glued({along_x ? "blockDim.x" : "", along_y ? "blockDim.y" : ""}, " * ");
  return join({"for (Index other = ", first, "; other < ", source_.index("parts", map_.parts),
               "; other += ", step.empty() ? "1" : step, ") {\n", each(value.axes), total(item), ".fold(",
               partial(item, "other"), ");\n}\n"});
}

}  // namespace plait::detail::cuda
