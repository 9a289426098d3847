// From an elementwise body to its program and its block.
#pragma once

#include <utility>

#include <plait/ops/map_block.hpp>
#include <plait/ops/program.hpp>
#include <plait/ops/values.hpp>

namespace plait::detail {

/// The element types of a body's results, as a TypeList.
template <class Body, class... Inputs>
using BodyResults = ElementTypesOf<decltype(Body{}(Traced<InputElement<Inputs>>{}...))>;

template <class Body, class... Ts, std::size_t... K, std::size_t... R>
void record_body(Program& program, std::index_sequence<K...> /*inputs*/, std::index_sequence<R...> /*results*/) {
  const Register inputs[] = {trace_input(program, dtype_of<Ts>)...};
  const auto results = Body{}(Traced<Ts>{inputs[K]}...);
  (program.results.push_back(item_at<R>(results).held.index), ...);
}

template <class Body, class... Inputs, class... Rs>
const Program& program_giving(TypeList<Rs...> /*results*/) {
  using Positions = std::index_sequence_for<Inputs...>;
  using Results = std::index_sequence_for<Rs...>;
  constexpr int lanes = simd::lanes_for<Rs..., InputElement<Inputs>...>;
  static const Program& program =
      trace_map([](Program& traced) { record_body<Body, InputElement<Inputs>...>(traced, Positions{}, Results{}); },
                MapBlock<Body, TypeList<Rs...>, lanes, Positions, Inputs...>::run);
  return program;
}

/// `Body` is a stateless callable on values. Each input is an element type T, or Uniform<T>.
template <class Body, class... Inputs>
const Program& program_of() {
  return program_giving<Body, Inputs...>(BodyResults<Body, Inputs...>{});
}

}  // namespace plait::detail
