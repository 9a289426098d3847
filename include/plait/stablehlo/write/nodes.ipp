// The ops for each kind of node.
#pragma once

#include <map>
#include <tuple>

#include <plait/graph/custom.hpp>
#include <plait/graph/passes.hpp>
#include <plait/graph/product.hpp>
#include <plait/stablehlo/write/formula.hpp>
#include <plait/stablehlo/write/nodes.hpp>

namespace plait::detail::hlo::text {

class NodePrinter {
 public:
  NodePrinter(Printer& printer, const Printeds& parameters) : printer_(printer), parameters_(parameters) {}

  Printeds print(const Graph& graph) {
    // The outputs of a call only model its results, and are not printed.
    List<bool> is_read(graph.nodes.size());
    const auto first_read = [](const Node& node) { return node.kind == NodeKind::call ? node.custom->outputs : 0; };
    for (const int result : graph.results) is_read[result] = true;
    for (int at = graph.nodes.size() - 1; at >= 0; --at) {
      for (int operand = first_read(*graph.nodes[at]); is_read[at] && operand < graph.operands[at].size(); ++operand) {
        is_read[graph.operands[at][operand]] = true;
      }
    }

    List<Printeds> values(graph.nodes.size());
    for (int at = 0; at < graph.nodes.size(); ++at) {
      if (!is_read[at]) continue;
      const Node& node = *graph.nodes[at];
      Printeds operands;
      for (int operand = first_read(node); operand < node.operands.size(); ++operand) {
        const Printeds& read = values[graph.operands[at][operand]];
        operands.push_back(read[node.kind == NodeKind::result ? static_cast<std::size_t>(node.number) : 0]);
      }
      values[at] = node.kind == NodeKind::call ? call(node, operands) : Printeds{value_of(node, operands)};
    }
    Printeds results;
    for (const int result : graph.results) results.push_back(values[result][0]);
    return results;
  }

 private:
  Printed value_of(const Node& node, const Printeds& operands) {
    const TensorType type{node.type, node.shape};
    const auto number = static_cast<std::size_t>(node.number);
    switch (node.kind) {
      case NodeKind::parameter:
        return printer_.convert(parameters_[number], type);
      case NodeKind::constant:
        return printer_.splat(node.constant);
      case NodeKind::size:
        return printer_.size(node.size);
      case NodeKind::iota:
        return printer_.iota(node.shape, 0);
      case NodeKind::map:
        return print_program(printer_, *node.program, operands, node.shape)[number];
      case NodeKind::reduce:
        return reduce(node, operands)[number];
      case NodeKind::product:
        return product(node, operands);
      case NodeKind::reindex:
        return print_reindex(printer_, operands[0], node.reindex, node.shape);
      case NodeKind::reshape:
        return printer_.reshape(operands[0], node.shape);
      case NodeKind::concat:
        return printer_.pretty("concatenate", operands, join({", dim = ", node.axis}), type);
      case NodeKind::take:
        return printer_.take(operands[0], operands[1], node.axis, node.shape);
      case NodeKind::scan:
        return scan(node, operands);
      case NodeKind::scatter:
        return scatter(node, operands[0], operands[1]);
      case NodeKind::result:
        return printer_.convert(operands[0], type);
      default:
        fail({"to_text: a ", name_of(node.kind), " node cannot be printed"});
    }
  }

  static TensorTypes scalars_of(const Program& body) {
    TensorTypes types;
    for (const DType type : body.inputs) types.push_back({type});
    return types;
  }

  std::string region_of(const Reducer& reducer) {
    return printer_.region(scalars_of(reducer.body),
                           [&](const Printeds& arguments) { return print_program(printer_, reducer.body, arguments); });
  }

  /// One op gives all the accumulators.
  const Printeds& reduce(const Node& node, Printeds operands) {
    std::string inputs;
    for (const Printed& operand : operands) inputs += operand.name;
    Printeds& results = reductions_[{node.reducer, node.axes.bits(), inputs}];
    if (!results.empty()) return results;

    const Reducer& reducer = *node.reducer;
    if (reducer.step != nullptr) {
      // StableHLO's body takes accumulators only, so one step from the identity makes each element into some.
      const Dims shape = operands[0].shape();
      for (int at = 0; at < reducer.identity.size(); ++at) {
        operands.insert(operands.begin() + at, printer_.splat(reducer.identity[at], shape));
      }
      operands = print_program(printer_, reducer.step->body, operands, shape);
    }
    TensorTypes types;
    for (const Scalar identity : reducer.identity) {
      operands.push_back(printer_.splat(identity));
      types.push_back({identity.type, node.shape});
    }
    Dims axes;
    for (const int axis : node.axes) axes.push_back(axis);
    return results = printer_.generic("reduce", operands, "dimensions = " + array(axes), types, {region_of(reducer)});
  }

  /// A dot_general has no axis that broadcasts, and puts its batch first, then its rows, and then its columns.
  Printed product(const Node& node, Printeds operands) {
    const Dims box = box_of(node);
    const Axes all = Axes::first(box.size()), own[] = {own_axes(node, 0), own_axes(node, 1)};
    const Axes batch = all - own[0] - own[1] - node.axes;
    const auto place = [](int axis, Axes dropped) { return axis - (dropped & Axes::first(axis)).size(); };
    const auto pairs = [&](Axes axes) {
      Dims left, right;
      for (const int axis : axes) {
        left.push_back(place(axis, own[1]));
        right.push_back(place(axis, own[0]));
      }
      return join({bracketed(left), " x ", bracketed(right)});
    };
    for (std::size_t side = 0; side < 2; ++side) {
      Dims shape;
      for (const int axis : all - own[1 - side]) shape.push_back(box[axis]);
      operands[side] = printer_.reshape(operands[side], shape);
    }
    Dims shape, places;
    for (const Axes axes : {batch, own[0], own[1]}) {
      for (const int axis : axes) {
        shape.push_back(box[axis]);
        places.push_back(place(axis, node.axes));
      }
    }
    const std::string settings = join({", batching_dims = ", pairs(batch), ", contracting_dims = ", pairs(node.axes)});
    const Printed sums = printer_.pretty("dot_general", operands, settings, {node.type, shape});
    return places == counting(0, node.rank()) ? sums : printer_.broadcast(sums, places, node.shape);
  }

  /// A body that keeps the order has no identity, so it gets a last accumulator that says whether the others are set.
  static Printeds print_step(Printer& printer, const Reducer& reducer, Printeds arguments) {
    if (!reducer.keeps_order) return print_program(printer, reducer.body, arguments);
    const auto count = static_cast<std::size_t>(reducer.identity.size());
    const Printed has_earlier = arguments[count], has_later = arguments.back();
    arguments.pop_back();
    arguments.erase(arguments.begin() + reducer.identity.size());
    Printeds totals = print_program(printer, reducer.body, arguments);
    for (std::size_t at = 0; at < count; ++at) {
      const DType type = reducer.identity[static_cast<int>(at)].type;
      const Printed with_later = printer.elementwise("select", {has_earlier, totals[at], arguments[count + at]}, type);
      totals[at] = printer.elementwise("select", {has_later, with_later, arguments[at]}, type);
    }
    totals.push_back(printer.elementwise("or", {has_earlier, has_later}, DType::boolean));
    return totals;
  }

  /// As JAX writes it: a window as long as the axis, which is padded in front.
  Printed scan(const Node& node, Printeds operands) {
    const Reducer& reducer = *node.reducer;
    const auto number = static_cast<std::size_t>(node.number);
    const Dim& length = node.shape[node.axis];
    if (length == 0) return printer_.convert(operands[number], {node.type, node.shape});
    const Dims ones(node.rank(), 1);
    Dims window = ones, padding(2 * node.rank());
    window[node.axis] = max(length, Dim(1));  // No window may be empty, though the axis may.
    padding[2 * node.axis] = window[node.axis] - 1;

    List<Scalar> identities = reducer.identity;
    if (reducer.keeps_order) {
      identities.push_back(Scalar::of(false));
      operands.push_back(printer_.splat(Scalar::of(true), node.shape));
    }
    TensorTypes types, scalars;
    for (const Scalar identity : identities) {
      operands.push_back(printer_.splat(identity));
      types.push_back({identity.type, node.shape});
    }
    while (scalars.size() < 2 * types.size()) scalars.push_back({types[scalars.size() % types.size()].dtype});

    if (length.is_constant()) {
      std::vector<std::string> pairs;
      pairs.reserve(static_cast<std::size_t>(node.rank()));
      for (int axis = 0; axis < node.rank(); ++axis) pairs.push_back(bracketed({padding[2 * axis], 0}));
      const std::string properties = join({"padding = dense<[", listed(pairs), "]> : tensor<", node.rank(),
                                           "x2xi64>, window_dimensions = ", array(window)});
      const std::string region =
          printer_.region(scalars, [&](const Printeds& arguments) { return print_step(printer_, reducer, arguments); });
      return printer_.generic("reduce_window", operands, properties, types, {region})[number];
    }
    const std::string body = printer_.helper(
        "reducer", &reducer, scalars,
        [&](Printer& inner, const Printeds& arguments) { return print_step(inner, reducer, arguments); });
    const Printed unit = printer_.sizes(ones), pairs = printer_.reshape(printer_.sizes(padding), {node.rank(), 2});
    operands.insert(operands.end(), {printer_.sizes(window), unit, unit, unit, pairs});
    return printer_.custom_call("stablehlo.dynamic_reduce_window", operands,
                                join({"api_version = 2 : i32, called_computations = [", body, "]"}), types)[number];
  }

  Printed scatter(const Node& node, const Printed& rows, const Printed& ids) {
    const std::string numbers = join(
        {"scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = ", bracketed(counting(1, node.rank())),
         ", inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>"});
    const Printed start = printer_.splat(node.reducer->identity[0], node.shape);
    // XLA compares an id with the count in the id's own type, which may be too narrow for it.
    const Printed wide = printer_.convert(ids, {DType::i64, node.operands[1]->shape});
    return printer_.generic("scatter", {start, wide, rows}, numbers, {start.type}, {region_of(*node.reducer)})[0];
  }

  Printeds call(const Node& node, const Printeds& arguments) {
    TensorTypes results;
    for (int at = 0; at < node.custom->outputs; ++at)
      results.push_back({node.operands[at]->type, node.operands[at]->shape});
    if (const auto* own = dynamic_cast<const Printable*>(node.custom.get()))
      return own->print(printer_, arguments, results);
    return printer_.custom_call(node.custom->name, arguments, "", results);
  }

  Printer& printer_;
  const Printeds& parameters_;
  std::map<std::tuple<const Reducer*, std::uint32_t, std::string>, Printeds> reductions_;
};

PLAIT_API Printeds print_graph(Printer& printer, const Graph& graph, const Printeds& parameters, bool simplified) {
  for (const NodeRef& node : graph.nodes) {
    for (const Requirement& requirement : node->requirements) printer.assertion(requirement);
  }
  return NodePrinter(printer, parameters).print(simplified ? simplify(graph) : drop_gradient_rules(graph));
}

}  // namespace plait::detail::hlo::text
