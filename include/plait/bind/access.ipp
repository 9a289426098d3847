#pragma once

#include <cstdlib>

#include <plait/bind/access.hpp>

namespace plait::detail {

PLAIT_API PLAIT_COLD Access access_of(const Nest& nest, const Item& item) {
  Access access{.slot = item.slot,
                .address = item.affine,
                .axes = item.axes,
                .bytes = size_of(item.type),
                .in_piece = item.in_piece};
  if (item.kind == Item::Kind::gather) {
    access.scattered = nest.items[item.operands[0]].axes;
    access.weight = item.weights[0];
  }
  return access;
}

PLAIT_API PLAIT_COLD Access access_of(const Nest& nest, const Output& output) {
  return {.slot = output.slot,
          .address = output.address,
          .axes = output.address.strides.axes(),
          .bytes = size_of(nest.items[output.item].type),
          .is_output = true};
}

PLAIT_API PLAIT_COLD void for_each_access(const Nest& nest, Callback<void(const Access&)> visit) {
  for (const Item& item : nest.items) {
    if (item.kind == Item::Kind::load || item.kind == Item::Kind::gather) visit(access_of(nest, item));
  }
  for (const Output& output : nest.outputs) visit(access_of(nest, output));
}

PLAIT_API PLAIT_COLD int nearest_axis(const PerAxis& strides, Axes axes) {
  int nearest = no_axis;
  int64_t smallest = INT64_MAX;
  for (const int axis : axes) {
    const int64_t distance = strides[axis] < 0 ? -strides[axis] : strides[axis];
    if (distance == 0 || distance >= smallest) continue;
    nearest = axis;
    smallest = distance;
  }
  return nearest;
}

PLAIT_API PLAIT_COLD Axes window_axes(const Nest& nest, const Item& reduction) {
  Axes windows;
  for (const int operand : reduction.operands) {
    const PerAxis& strides = nest.items[operand].affine.strides;
    const auto reaches = [&](int axis, int other) {
      return std::abs(strides[axis]) * nest.extents[axis] > std::abs(strides[other]);
    };
    for (const int axis : reduction.reduced) {
      for (const int kept : reduction.axes) {
        if (nest.items[operand].kind == Item::Kind::load && reaches(axis, kept) && reaches(kept, axis))
          windows.add(axis);
      }
    }
  }
  return windows;
}

// An axis is as near as the logarithm of its strides, on an average that the largest tensors decide.
PLAIT_API PLAIT_COLD List<int> nearest_first(const Nest& nest) {
  // Once a step leaves the page, it hardly matters how far it goes.
  constexpr double page_bits = 11, beyond_any_stride = 64;
  double distance[Axes::capacity] = {};
  for (const int axis : nest.axes) {
    double weight = 1;
    double total = Axes::capacity - axis;
    for_each_access(nest, [&](const Access& access) {
      const int64_t stride = access.address.strides[axis] / access.bytes;
      if (stride == 0) return;
      const double bytes = static_cast<double>(nest.extents.volume(access.axes)) * access.bytes;
      weight += bytes;
      const auto bits = static_cast<double>(std::bit_width(static_cast<std::uint64_t>(stride < 0 ? -stride : stride)));
      total += bytes * (bits < page_bits ? bits : page_bits + (bits - page_bits) / 64);
    });
    distance[axis] = total / weight + (nest.order.in_order.has(axis) ? beyond_any_stride : 0);
  }
  List<int> axes;
  for (const int axis : nest.axes) {
    int at = 0;
    while (at < axes.size() && distance[axes[at]] < distance[axis]) ++at;
    axes.insert(at, axis);
  }
  return axes;
}

}  // namespace plait::detail
