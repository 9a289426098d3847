// Slices a nest until what its stages hand over is small enough, and writes the kernels among them.
#pragma once

#include <bit>

#include <plait/cuda/cutter.hpp>
#include <plait/cuda/library.hpp>
#include <plait/cuda/products.hpp>

namespace plait::detail::cuda {

class Slicer {
 public:
  Slicer(const Binding& binding, const ProductLimits& limits) : binding_(binding), limits_(limits) {}

  PLAIT_COLD Stages run(const Nest& nest) {
    const bool has_gemm = judge_products(nest);
    if (has_gemm) {
      const int64_t share = Cutter(nest, limits_).staged_bytes() / usual_most_slices;
      if (share > limits_.slice_bytes) limits_.slice_bytes = share;
      add(nest);
    }
    std::string text = slices_ > 1 ? join({slices_, " slices, the first of them: "}) : "";
    for (int at = 0; at < stages_.in_first_slice; ++at)
      append(text, {at > 0 ? "; then " : "", describe(stages_.all[at])});
    stages_.schedule = text + refusal_;
    return std::move(stages_);
  }

 private:
  /// Each slice is scheduled apart, so past about this many they grow instead.
  static constexpr int64_t usual_most_slices = 128;

  /// Whether any suits cuBLAS.
  PLAIT_COLD bool judge_products(const Nest& nest) {
    bool any = false;
    for (const Item& item : nest.items) {
      if (!is_product(item)) continue;
      const char* reason = refuse_cublas(nest, item, limits_);
      if (reason == nullptr && environment("PLAIT_CUBLAS") == "none") reason = "PLAIT_CUBLAS is none";
      if (reason != nullptr) refusal_ = join({"; a product is a fused reduction, since ", reason});
      any |= reason == nullptr;
    }
    return any;
  }

  /// The axis along which the most is staged, and of those the outermost. No product is redone for each slice.
  static PLAIT_COLD int axis_to_slice(const Nest& nest, const Cutter& cutter) {
    Axes choices = independent_axes(nest);
    for (const Item& item : nest.items) {
      if (is_product(item)) choices = choices & item.axes;
    }
    int best = no_axis;
    for (const int axis : nearest_first(nest)) {
      if (choices.has(axis) && cutter.staged_bytes_along(axis) >= cutter.staged_bytes_along(best)) best = axis;
    }
    return best;
  }

  PLAIT_COLD void add(const Nest& nest) {
    const Cutter cutter(nest, limits_);
    const int axis = axis_to_slice(nest, cutter);
    const int64_t bytes = cutter.staged_bytes_along(axis), extent = nest.extents[axis];
    if (bytes <= limits_.slice_bytes) return add_stages(cutter);
    // A power of two keeps each slice as aligned as the first.
    const auto fitting = static_cast<std::uint64_t>(limits_.slice_bytes / (bytes / extent));
    const auto length = static_cast<int64_t>(std::bit_floor(fitting | 1));
    for (int64_t begin = 0; begin < extent; begin += length) {
      add(slice_of(nest, axis, {begin, begin + length < extent ? begin + length : extent}));
    }
  }

  PLAIT_COLD void add_stages(const Cutter& cutter) {
    for (const Cutter::Piece& piece : cutter.pieces()) {
      Stage& stage = stages_.all[stages_.all.push_back({piece.gemms, {}})];
      if (piece.gemms.empty()) generate_fused(piece.nest, binding_, cutter.staged_bytes(), stage.code);
    }
    if (cutter.staged_bytes() > stages_.staged_bytes) stages_.staged_bytes = cutter.staged_bytes();
    if (++slices_ == 1) stages_.in_first_slice = stages_.all.size();
  }

  Binding binding_;
  ProductLimits limits_;
  Stages stages_;
  int slices_ = 0;
  std::string refusal_;
};

PLAIT_API PLAIT_COLD Stages stages_of(const Step& step, const Binding& binding, const ProductLimits& limits) {
  bool has_product = false;
  for (const Value& value : step.kernel.values)
    has_product |= value.reducer != nullptr && value.reducer->product != nullptr;
  if (step.kind != Step::Kind::fused || !has_product) return {};
  Nest nest = lower(step.kernel, binding);
  merge_axes(nest);
  const List<Overwrite> none;
  return Slicer({binding.sizes, binding.buffers, none}, limits).run(nest);
}

}  // namespace plait::detail::cuda
