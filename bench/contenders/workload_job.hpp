// A workload compiled with symbolic sizes, writing into buffers that exist.
#pragma once

#include <tuple>

#include <plait/plait.hpp>

#include "../workload.hpp"
#include "job.hpp"

namespace bench {

template <class T>
plait::View<T> view_of(const Array& array) {
  return plait::view(array.as<T>(), plait::Shape(array.shape()));
}

template <class... Ts>
std::tuple<plait::View<Ts>...> views_of(const Array* arrays) {
  return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
    return std::tuple<plait::View<Ts>...>(view_of<Ts>(arrays[Ks])...);
  }(std::index_sequence_for<Ts...>{});
}

/// The request's outputs, or if it has none, the results of a first call.
template <class... Ts>
std::tuple<plait::View<Ts>...> destinations(std::tuple<plait::Tensor<Ts>...> results, const Array* outputs) {
  if (outputs != nullptr) return views_of<Ts...>(outputs);
  return std::apply([](auto&... result) { return std::tuple<plait::View<Ts>...>(result...); }, results);
}

template <class Body, class... Ts>
std::unique_ptr<Job> workload_job(const Workload<Body, Ts...>& workload, const Request& request) {
  auto function = workload.compile();
  auto inputs = views_of<Ts...>(request.inputs);
  auto outputs = destinations(std::tuple(std::apply(function, inputs)), request.outputs);
  return repeat([function, inputs, outputs]() mutable {
    std::apply([&](auto&... output) { std::apply(function.into(output...), inputs); }, outputs);
  });
}

/// Null unless the request names one of `listed`.
template <class... Workloads>
std::unique_ptr<Job> job_among(const std::tuple<Workloads...>& listed, const Request& request) {
  std::unique_ptr<Job> job;
  const auto open_if_named = [&](const auto& workload) {
    if (std::string_view(request.name) == workload.name) job = workload_job(workload, request);
  };
  std::apply([&](const auto&... workload) { (open_if_named(workload), ...); }, listed);
  return job;
}

}  // namespace bench
