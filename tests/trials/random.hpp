// Seeded choices for the tests.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <vector>

#include <plait/core/hash_index.hpp>

namespace trials {

/// The same numbers on every platform, which <random>'s distributions do not promise. Never draw twice among the
/// arguments of one call: compilers differ in their order.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t bits() { return plait::detail::mix(plait::detail::mix(seed_, ++draws_), 0); }
  int below(std::int64_t count) { return static_cast<int>(bits() % static_cast<std::uint64_t>(count)); }
  bool one_in(int count) { return below(count) == 0; }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }
  template <class Range>
  const auto& item_of(const Range& items) {
    return items.begin()[below(std::ssize(items))];
  }
  std::vector<int> permutation(int count) {
    std::vector<int> order;
    for (int item = 0; item < count; ++item) order.insert(order.begin() + below(item + 1), item);
    return order;
  }

 private:
  std::uint64_t seed_;
  std::int64_t draws_ = 0;
};

}  // namespace trials
