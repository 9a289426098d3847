// How a nest reads and writes memory.
#pragma once

#include <plait/bind/nest.hpp>

namespace plait::detail {

/// A load, a gather or an output.
struct Access {
  int slot = 0;
  const Affine& address;
  Axes axes;
  /// Of an element.
  int bytes = 0;
  bool is_output = false, in_piece = false;
  /// The axes along which its address comes from data, and the bytes that a unit of that data adds.
  Axes scattered = {};
  int64_t weight = 0;
};

Access access_of(const Nest& nest, const Item& item);
Access access_of(const Nest& nest, const Output& output);
void for_each_access(const Nest& nest, Callback<void(const Access&)> visit);

/// The one of `axes` with the smallest stride that is not 0, or no_axis.
int nearest_axis(const PerAxis& strides, Axes axes);

/// The reduced axes of a reduction along which it reads again what it reads for other results, as sliding windows do.
Axes window_axes(const Nest& nest, const Item& reduction);

/// The nest's axes, from the one whose steps are shortest in memory to the one whose are longest.
/// Those that are `in_order` come last.
List<int> nearest_first(const Nest& nest);

}  // namespace plait::detail
