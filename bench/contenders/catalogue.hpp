// The inputs of each workload as JSON, so that the sizes are written in one place.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "../workload.hpp"

namespace bench {

/// As NumPy spells it.
template <class T>
std::string type_name() {
  if constexpr (std::is_same_v<T, plait::bf16>) return "bfloat16";
  const char* integer = std::is_signed_v<T> ? "int" : "uint";
  return fmt::format("{}{}", std::is_integral_v<T> ? integer : "float", 8 * sizeof(T));
}

template <class T>
std::string to_json(const Input<T>& input, const Sizes& small, const Sizes& large) {
  const char* real_kind = input.positive ? "positive" : "real";
  return fmt::format(R"({{"kind": "{}", "type": "{}", "below": "{}", "pattern": "{}", "small": [{}], "large": [{}]}})",
                     std::is_integral_v<T> ? "integers" : real_kind, type_name<T>(), input.below, input.pattern,
                     fmt::join(input.shape(small), ", "), fmt::join(input.shape(large), ", "));
}

template <class... Workloads>
std::string catalogue(const std::tuple<Workloads...>& listed) {
  std::vector<std::string> entries;
  const auto describe = [&](const auto& workload) {
    const auto inputs =
        std::apply([&](const auto&... input) { return std::vector{to_json(input, workload.small, workload.large)...}; },
                   workload.inputs);
    entries.push_back(fmt::format(R"("{}": [{}])", workload.name, fmt::join(inputs, ", ")));
  };
  std::apply([&](const auto&... workload) { (describe(workload), ...); }, listed);
  return fmt::format(R"({{"version": "this tree", "workloads": {{{}}}}})", fmt::join(entries, ", "));
}

}  // namespace bench
