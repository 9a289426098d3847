// Comparing elements of any type, bit for bit.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <plait/core/transfer.hpp>

namespace trials {

/// The distance in bytes from element zero to each element, in row-major order.
inline std::vector<std::int64_t> offsets_of(const plait::detail::Buffer& buffer) {
  if (plait::detail::element_count(buffer.shape) == 0) return {};
  std::vector<std::int64_t> offsets{0};
  for (int axis = 0; axis < buffer.shape.size(); ++axis) {
    std::vector<std::int64_t> finer;
    finer.reserve(offsets.size() * static_cast<std::size_t>(buffer.shape[axis]));
    const std::int64_t step = buffer.strides[axis] * size_of(buffer.type);
    for (const std::int64_t offset : offsets) {
      for (std::int64_t at = 0; at < buffer.shape[axis]; ++at) finer.push_back(offset + at * step);
    }
    offsets = std::move(finer);
  }
  return offsets;
}

inline double number_in(plait::detail::Scalar value) {
  return visit(value.type, [&]<class T>(T) { return static_cast<double>(value.as<T>()); });
}

/// Empty if there is none. Any NaN is like any other. `dense` may be on any device, and so may `computed`.
inline std::string first_difference(const plait::detail::Elements& computed, const plait::detail::Elements& dense) {
  using namespace plait::detail;
  const ElementsRef copies[] = {on_host(computed), on_host(dense)};
  const Buffer &found = copies[0]->buffer, &expected = copies[1]->buffer;
  if (found.type != expected.type || found.shape != expected.shape) {
    return join({"it is ", name_of(found.type), to_string(found.shape), ", not ", name_of(expected.type),
                 to_string(expected.shape)});
  }
  const int width = size_of(found.type);
  const auto bytes = static_cast<std::size_t>(dense.count * width);
  if (bytes == 0 || (is_dense(found) && std::memcmp(found.data, expected.data, bytes) == 0)) return "";
  for (int64_t at = 0; const int64_t offset : offsets_of(found)) {
    const Scalar got = Scalar::load(found.type, found.data + offset);
    const Scalar wanted = Scalar::load(found.type, expected.data + at * width);
    if (got != wanted && !(std::isnan(number_in(got)) && std::isnan(number_in(wanted)))) {
      return join({"element ", at, " is ", to_string(got), ", not ", to_string(wanted)});
    }
    ++at;
  }
  return "";
}

}  // namespace trials
