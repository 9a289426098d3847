// Ops that write slices. A fused kernel works out where each run of neighbouring elements goes, and an update follows.
#pragma once

#include <plait/graph/build.hpp>
#include <plait/ops/reducer_table.hpp>
#include <plait/stablehlo/control/loop.hpp>
#include <plait/stablehlo/control/scalar_program.hpp>
#include <plait/stablehlo/control/subroutine.hpp>
#include <plait/stablehlo/indexing/numbering.hpp>
#include <plait/stablehlo/indexing/update.hpp>
#include <plait/stablehlo/rules/families.hpp>

namespace plait::detail::hlo::lowering {
namespace indexing {

inline Dim elements_from(const Dims& shape, int axis) { return product(Dims(shape.begin() + axis, shape.end())); }

inline Array or_zeros(const Array& x, const Dims& shape) {
  return broadcast(x.node() ? x : scalar(DType::i64, 0), shape);
}

inline Values dynamic_update_slice(const Op& op) {
  const Value slice = op[0].element.is_per_axis() ? op[1] : convert(op[1], op[0].element);
  const Dims &shape = op[0].shape(), &lengths = slice.shape();
  for (int axis = 0; axis < shape.size(); ++axis) {
    op.require_at_most(lengths[axis], shape[axis], {"the update is longer than axis ", axis});
  }
  if (lengths == shape) return {slice};
  if (lengths.contains(0)) return {op[0]};

  // A run is part of one axis, and all of those after it.
  int run = shape.size() - 1;
  while (lengths[run] == shape[run]) --run;
  const Dims rows(lengths.begin(), lengths.begin() + run);
  const Arrays starts = start_operands(op, 2);
  Array offset;
  for (int axis = 0; axis <= run; ++axis) {
    const Dim room = shape[axis] - lengths[axis];
    Array index = room == 0 ? Array() : clamped(op.symbols, starts[static_cast<std::size_t>(axis)], room);
    if (axis < run && lengths[axis] != 1) index = horner(index, 1, iota(rows, axis));
    offset = horner(offset, shape[axis], index);
  }
  const Array positions = or_zeros(horner(offset, elements_from(shape, run + 1), {}), rows);
  const Arrays& targets = op[0].parts;
  return {Value(
      op[0].element,
      update(targets, {.rule = replacing(targets), .positions = positions, .changes = slice.parts, .is_slice = true}))};
}

class Scatterer {
 public:
  explicit Scatterer(const Op& op)
      : op_(op),
        count_(op.result_types.size()),
        inputs_(operands_from(0)),
        numbering_(op, op.attributes.fields("scatter_dimension_numbers"),
                   {"update_window_dims", "inserted_window_dims", "input_batching_dims",
                    "scatter_indices_batching_dims", "scatter_dims_to_operand_dims"},
                   inputs_[0].shape(), op[count_].real()) {}

  Values lower() {
    line_up(operands_from(count_ + 1));
    if (shape_.contains(0) || changes_[0].shape().contains(0)) return inputs_;
    Values elements = elements_like(inputs_);
    for (const Value& element : elements_like(inputs_)) elements.push_back(element);
    const Nested body = op_.nest(op_.syntax.regions[0], elements);
    const std::optional<Program> program = scalar_program(body, flatten(elements));
    if (!program) return unflatten(inputs_, fold_one_by_one(body));

    // A run is all of the last axes, and perhaps the start of one more.
    int run = shape_.size();
    while (run > 0 && !start(run - 1).node() && lengths_[run - 1] == shape_[run - 1]) --run;
    if (const Reducer* sum = sum_of(*program)) return unflatten(inputs_, {add_up(*sum, run)});
    if (run > 0 && !start(run - 1).node()) --run;
    return unflatten(inputs_, update(targets_, {.rule = {*program, product(numbering_.batch) == 1},
                                                .positions = horner(numbers(run), elements_from(shape_, run), {}),
                                                .changes = changes_,
                                                .scalars = body.captured,
                                                .first_run_axis = run,
                                                .run_axes = kept() - Axes::first(run)}));
  }

 private:
  const Array& start(int axis) const { return numbering_.starts[static_cast<std::size_t>(axis)]; }
  Axes kept() const { return Axes::first(shape_.size()) - numbering_.dropped; }

  /// The inputs or the updates, in the types that the body takes.
  Values operands_from(std::size_t first) const {
    const Types types = op_.argument_types(op_.syntax.regions[0]);
    Values operands;
    for (std::size_t at = 0; at < count_; ++at) operands.push_back(convert(op_[first + at], types[at].element()));
    return op_.aligned(operands);
  }

  /// Puts the axes of the updates in the order in which they are applied, and checks their sizes.
  void line_up(const Values& updates) {
    Symbols& symbols = op_.symbols;
    for (const Array& part : flatten(updates)) changes_.push_back(transpose(part, numbering_.batch_then_window()));
    int at = 0;
    for (const Dim& size : numbering_.batch)
      op_.equate(size, changes_[0].size(at++), {"the updates must match the indices, but"});
    for (Array& part : changes_) part = symbols.plain(part);
    for (const Array& part : flatten(inputs_)) targets_.push_back(symbols.plain(part));
    shape_ = targets_[0].shape();
    lengths_ = Dims(shape_.size(), 1);
    for (const int axis : kept()) {
      lengths_[axis] = changes_[0].size(at++);
      op_.require_at_most(lengths_[axis], shape_[axis], {"the updates are longer than axis ", axis});
    }
  }

  /// The shape that the rows of the changes are laid out in, when a row is the axes from `run` on.
  Dims rows_before(int run) const {
    const Dims& all = changes_[0].shape();
    return Dims(all.begin(), all.begin() + numbering_.batch.size() + (kept() & Axes::first(run)).size());
  }

  Array for_each_row(const Array& index, const Dims& rows) const {
    Integers batch_axes;
    for (int axis = 0; axis < numbering_.batch.size(); ++axis) batch_axes.push_back(axis);
    return broadcast(op_.symbols.plain(index), rows, batch_axes);
  }

  /// For each row of the changes, its row-major place among the axes before `run`; or their count, if it is outside.
  Array numbers(int run) const {
    const Dims rows = rows_before(run);
    Array number, inside;
    for (int axis = 0, at = numbering_.batch.size(); axis < run; ++axis) {
      Array index = start(axis).node() ? for_each_row(widened(start(axis)), rows) : Array();
      if (kept().has(axis)) index = horner(index, 1, iota(rows, at++));
      number = horner(number, shape_[axis], index);
      if (!start(axis).node()) continue;
      const Array fits = cast(index, DType::u64) < scalar(DType::u64, shape_[axis]);
      inside = inside.node() ? inside & fits : fits;
    }
    const Dim outside = product(Dims(shape_.begin(), shape_.begin() + run));
    return or_zeros(inside.node() ? where(inside, number, scalar(DType::i64, outside)) : number, rows);
  }

  /// If the body adds into zeros, which is what a scatter node does.
  const Reducer* sum_of(const Program& body) const {
    const Instruction* add = instruction_at(body, body.results[0], "add");
    if (targets_.size() > 1 || add == nullptr || std::minmax({add->operands[0], add->operands[1]}) != std::pair(0, 1))
      return nullptr;
    const Node* source = targets_[0].node().get();
    while (source->kind == NodeKind::reindex || source->kind == NodeKind::reshape) source = source->operands[0].get();
    if (source->kind != NodeKind::constant || source->constant.bits != 0 || source->type == DType::boolean)
      return nullptr;
    return find_sum_with_loops(is_floating(source->type) ? source->type : DType::i64);
  }

  Array add_up(const Reducer& sum, int run) const {
    // A lone index is its own number, and the node drops one that is outside.
    const bool is_lone = run == 1 && start(0).node() && !kept().has(0);
    const Array ids = is_lone ? for_each_row(start(0), rows_before(run)) : numbers(run);
    Dims rows(shape_.begin() + run, shape_.end());
    rows.insert(0, product(ids.shape()));
    const Array values = reshape(cast(changes_[0], sum.identity[0].type), rows);
    const Dim count = product(Dims(shape_.begin(), shape_.begin() + run));
    const Array totals(scatter_node("scatter", sum, values.node(), reshape(ids, {rows[0]}).node(), count));
    return cast(reshape(totals, shape_), targets_[0].type());
  }

  /// For a body that is more than arithmetic on scalars.
  Arrays fold_one_by_one(const Nested& body) const {
    const Dim size = product(shape_), count = product(changes_[0].shape());
    Arrays state, constants;
    for (const Array& target : targets_) state.push_back(reshape(target, {size}));
    for (const Array& change : changes_) constants.push_back(reshape(change, {count}));
    constants.insert(constants.end(), body.captured.begin(), body.captured.end());
    constants.push_back(reshape(numbers(shape_.size()), {count}));
    const auto fold = [&](const Array& turn, const Arrays& targets, const Arrays& given) {
      const Array position = take(given.back(), 0, turn);
      Arrays arguments;
      for (const Array& target : targets)
        arguments.push_back(take(target, 0, minimum(position, scalar(DType::i64, size - 1))));
      for (std::size_t at = 0; at + 1 < given.size(); ++at) {
        arguments.push_back(at < targets.size() ? take(given[at], 0, turn) : given[at]);
      }
      return assign(targets, position, inline_function(body, arguments));
    };
    state = repeat(op_.symbols, count * min(size, 1), state, constants, fold);
    for (Array& target : state) target = reshape(target, shape_);
    return state;
  }

  const Op& op_;
  std::size_t count_;
  Values inputs_;
  Numbering numbering_;
  Arrays targets_, changes_;
  /// Of the targets, and of the slice that one index changes.
  Dims shape_, lengths_;
};

}  // namespace indexing

PLAIT_API void add_scatter_rules(Rules& rules) {
  rules.add("stablehlo.dynamic_update_slice", Sees::storage, indexing::dynamic_update_slice);
  rules.add("stablehlo.scatter", Sees::storage, [](const Op& op) { return indexing::Scatterer(op).lower(); });
}

}  // namespace plait::detail::hlo::lowering
