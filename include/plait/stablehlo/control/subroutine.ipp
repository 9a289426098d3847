#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include <plait/graph/build.hpp>
#include <plait/reference/evaluate.hpp>
#include <plait/stablehlo/control/subroutine.hpp>
#include <plait/stablehlo/write/nodes.hpp>

namespace plait::detail::hlo::lowering {

PLAIT_API Sizes Subroutine::sizes(const Buffer* slots) const {
  Sizes values;
  for (const int slot : symbols) {
    if (slots[slot].data == nullptr) fail({"call: a loop or a branch with symbolic sizes runs only inside compile"});
    values.push_back(Scalar::load(DType::i64, slots[slot].data).as<int64_t>());
  }
  return values;
}

PLAIT_API void Subroutine::evaluate(const Buffer* slots, const Options& options) const {
  List<Buffer> given;
  for (const int slot : arguments) given.push_back(slots[slot]);
  const List<ElementsRef> made = reference::evaluate(graph, given, sizes(slots), options);
  for (int at = 0; at < made.size(); ++at) {
    check_destination(at, made[at]->buffer.type, made[at]->buffer.shape, slots[results[at]]);
    backend::copy(made[at]->buffer, slots[results[at]]);
  }
}

PLAIT_API void Subroutine::print(text::Printer& printer, text::Printed* slots) const {
  std::map<int, text::Printed> own;
  for (int id = 0; id < symbols.size(); ++id) own[id] = slots[symbols[id]];
  text::Printeds given;
  for (const int slot : arguments) given.push_back(slots[slot]);
  printer.symbols.swap(own);
  const text::Printeds made = text::print_graph(printer, graph, given, true);
  printer.symbols.swap(own);
  for (int at = 0; const text::Printed& value : made) {
    text::Printed& place = slots[results[at++]];
    place = printer.convert(value, place.type);
  }
}

PLAIT_API BoundSubroutine::BoundSubroutine(const Subroutine& routine, Device device, const List<Buffer>& operands)
    : routine_(&routine) {
  const Executable& executable = *routine.plan.executable;
  List<Buffer> buffers;
  for (const List<int>* slots : {&routine.arguments, &routine.results}) {
    for (const int slot : *slots) {
      const DType type = executable.plan().slots[buffers.size()].type;
      buffers.push_back(slot >= 0 ? operands[slot] : Buffer{type, nullptr, {}, {}, device});
    }
  }
  Workspace workspace;
  workspace.device = device;
  for (int at = 0; at < routine.arguments.size(); ++at) workspace.arguments.push_back(&buffers[at]);
  List<ElementsRef> destinations;
  for (int at = 0; at < routine.results.size(); ++at) {
    destinations.push_back(make<const Elements>(buffers[routine.arguments.size() + at], Ref<const Counted>()));
    const int argument = routine.arguments.find(routine.results[at]);
    if (argument >= 0) workspace.overlaps.push_back({.result = at, .argument = argument, .same_elements = true});
  }
  const Sizes sizes = routine.sizes(operands.data());
  try {
    executable.check_requirements(sizes);
    call_ = make<const BoundCall>(executable.plan(), sizes, workspace,
                                  Destinations(destinations.begin(), destinations.end()));
  } catch (const Error& error) {
    refusal_ = error.what();
  }
}

PLAIT_API void BoundSubroutine::prepare() const {
  if (call_) call_->prepare();
}

PLAIT_API void BoundSubroutine::run(std::byte* const* slots, std::byte** table, std::byte* memory, int threads,
                                    const Options& options) const {
  if (!call_) fail({refusal_});
  std::byte** next = table;
  for (const int slot : routine_->arguments) *next++ = slots[slot];
  for (const int slot : routine_->results) *next++ = slots[slot];
  call_->run_steps(table, memory, threads, options);
}

PLAIT_API StepBuilder::StepBuilder(const Arrays& models, const Dims& symbols)
    : reuses_(static_cast<int>(models.size()), -1), shared_(reuses_.size()) {
  for (const Array& model : models) operands_.push_back(broadcast(scalar(model.type(), 0), model.shape()).node());
  for (const Dim& symbol : symbols) symbols_.push_back(operands_.push_back(size_node(symbol)));
}

PLAIT_API int StepBuilder::add(const Array& argument) { return operands_.push_back(argument.node()); }

PLAIT_API void StepBuilder::start_as(int result, const Array& argument) {
  reuses_[result] = add(argument) - reuses_.size();
}

PLAIT_API void StepBuilder::share(int result, const Array& argument) {
  if (shared_[result] || shared_.contains(argument.node())) return;
  shared_[result] = argument.node();
  start_as(result, argument);
}

PLAIT_API Subroutine StepBuilder::add(std::string role, const Nested& region, List<int> varying,
                                      const List<int>& results) {
  Subroutine routine{.plan = {}, .graph = {}, .arguments = std::move(varying), .results = {}, .symbols = symbols_};
  for (const Array& captured : region.captured) {
    const int result = shared_.find(captured.node());
    routine.arguments.push_back(result >= 0 ? result : add(captured));
  }

  // Steps run in the order of the results, and one that is written in place must follow all that read its old value.
  enum class Turn : std::uint8_t { early, update, counter, never };
  const auto turn_of = [&](int result) {
    const auto is_old = [&](const Node& x) {
      return x.kind == NodeKind::parameter && routine.arguments[x.number] == results[result];
    };
    const Node& node = result_of(region, result);
    if (is_old(node)) return Turn::never;
    if (node.kind == NodeKind::result) return Turn::update;
    const bool counts = node.rank() == 0 && node.operands.size() == 2 && is_old(*node.operands[0]) &&
                        node.operands[1]->kind == NodeKind::constant;
    return counts ? Turn::counter : Turn::early;
  };
  List<int> order;
  for (const Turn turn : {Turn::early, Turn::update, Turn::counter}) {
    for (int at = 0; at < results.size(); ++at) {
      if (turn_of(at) == turn) order.push_back(at);
    }
  }
  for (const int at : order) routine.results.push_back(results[at]);
  routine.graph = graph_of_results(region, order);
  routine.plan = {std::move(role), make<const Executable>(routine.graph, routine.arguments.size())};
  return routine;
}

PLAIT_API Arrays StepBuilder::call(const Ref<Opaque>& step) const {
  step->by_value = slots_from(0, static_cast<std::size_t>(symbols_.size()));
  step->reuses = reuses_;
  Arrays results;
  for (const NodeRef& result : call_nodes(step, operands_)) results.emplace_back(result);
  return results;
}

PLAIT_API List<int> slots_from(int first, std::size_t count) {
  List<int> slots;
  for (std::size_t at = 0; at < count; ++at) slots.push_back(first++);
  return slots;
}

PLAIT_API const Node& result_of(const Nested& region, int result) {
  const Node* node = region.graph.nodes[region.graph.results[result]].get();
  const auto moves_nothing = [](const Node& x) {
    if (x.kind != NodeKind::reindex || x.operands[0]->rank() != x.rank()) return false;
    return x.reindex == identity_map(x.rank());
  };
  while (moves_nothing(*node)) node = node->operands[0].get();
  return *node;
}

PLAIT_API Graph graph_of_results(const Nested& region, const List<int>& results) {
  const Graph& whole = region.graph;
  List<NodeRef> kept;
  for (const int result : results) kept.push_back(whole.nodes[whole.results[result]]);
  // The first result has the requirements of the whole region.
  if (!kept.empty() && results[0] != 0 && !whole.nodes[whole.results[0]]->requirements.empty()) {
    const Array first(kept[0]);
    const Ref<Node> guard = make<Node>(*reindex(first, first.shape(), identity_map(first.rank())).node());
    guard->requirements = whole.nodes[whole.results[0]]->requirements;
    kept[0] = guard;
  }
  return graph_of(kept);
}

PLAIT_API Nested nest_function(const Values& models, Callback<Values(const Values&)> body) {
  Nested nested;
  const auto parameter_like = [&](const Array& x) {
    return Array(parameter_node(nested.parameter_count++, x.type(), x.shape()));
  };
  Values parameters;
  for (const Value& model : models) parameters.push_back(model.map(parameter_like));
  nested.results = body(parameters);
  nested.graph = rewrite(graph_of(nodes_of(flatten(nested.results))), [&](const NodeRef& node) {
    return node->kind == NodeKind::data ? parameter_like(nested.captured.emplace_back(node)).node() : node;
  });
  return nested;
}

PLAIT_API Arrays inline_function(const Nested& function, const Arrays& arguments) {
  const Graph graph = rewrite(function.graph, [&](const NodeRef& node) {
    return node->kind == NodeKind::parameter ? arguments[static_cast<std::size_t>(node->number)].node() : node;
  });
  Arrays results;
  for (const int result : graph.results) results.emplace_back(graph.nodes[result]);
  return results;
}

}  // namespace plait::detail::hlo::lowering
