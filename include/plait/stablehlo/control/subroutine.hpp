// A region that is planned once, and that a step runs when and as often as it likes.
#pragma once

#include <string>

#include <plait/graph/custom.hpp>
#include <plait/runtime/executable.hpp>
#include <plait/stablehlo/lower/op.hpp>
#include <plait/stablehlo/write/printer.hpp>

namespace plait::detail::hlo::lowering {

/// A slot is a place among the step's operands: its results, the symbols, and then its other arguments. A negative one
/// is a scalar of the step's own.
struct Subroutine {
  /// What the oracle makes of it. `slots` has a buffer at each of its slots, and the results are written there.
  void evaluate(const Buffer* slots, const Options& options) const;
  /// Prints its ops on the values in `slots`, and puts the results there.
  void print(text::Printer& printer, text::Printed* slots) const;
  /// The values of the symbols.
  Sizes sizes(const Buffer* slots) const;

  Subplan plan;
  Graph graph;
  /// The slots of its parameters, of its results and of the symbols. A result may have the slot of a parameter.
  List<int> arguments, results, symbols;
};

/// A subroutine at the sizes of one call.
class BoundSubroutine {
 public:
  /// If the sizes do not suit it, only running it throws: the program may well never do that.
  BoundSubroutine(const Subroutine& routine, Device device, const List<Buffer>& operands);

  void prepare() const;
  int table_size() const { return call_ ? call_->table_size() : 0; }
  int64_t working_bytes(int threads) const { return call_ ? call_->working_bytes(threads) : 0; }
  /// `slots` has an address at each of its slots. `table` and `memory` are room to work in.
  void run(std::byte* const* slots, std::byte** table, std::byte* memory, int threads, const Options& options) const;

 private:
  const Subroutine* routine_;
  Ref<const BoundCall> call_;
  std::string refusal_;
};

/// Gathers the operands of a step, and makes its call.
class StepBuilder {
 public:
  /// The results have the types and shapes of `models`.
  explicit StepBuilder(const Arrays& models, const Dims& symbols = {});

  /// Returns its slot.
  int add(const Array& argument);
  /// Has a result start as `argument`, and take over its memory if it can.
  void start_as(int result, const Array& argument);
  /// The same, and regions that capture the argument find it in that result. So no two results can share one.
  void share(int result, const Array& argument);
  /// Plans a region whose varying parameters and results have these slots, and adds what it captures.
  Subroutine add(std::string role, const Nested& region, List<int> varying, const List<int>& results);

  Arrays call(const Ref<Opaque>& step) const;

 private:
  List<int> symbols_, reuses_;
  List<NodeRef> operands_;
  /// For each result, or null.
  List<NodeRef> shared_;
};

/// `first`, `first + 1` and so on.
List<int> slots_from(int first, std::size_t count);

/// The node behind a result of a region, without what only gives it requirements or another formula for its shape.
const Node& result_of(const Nested& region, int result);

/// The graph of some of its results. It keeps the region's requirements.
Graph graph_of_results(const Nested& region, const List<int>& results);

/// What `body` makes of parameters like `models`, as a function of its own. It must read nothing else but constants.
Nested nest_function(const Values& models, Callback<Values(const Values&)> body);

/// The results of a nested function, computed in place from `arguments`: the varying ones, and then the captured.
Arrays inline_function(const Nested& function, const Arrays& arguments);

}  // namespace plait::detail::hlo::lowering
