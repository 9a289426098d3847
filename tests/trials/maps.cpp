// Steps that work on each element, with ops of the op table.
#include <cmath>
#include <map>

#include "builder.hpp"

namespace trials {
namespace {

/// The table's programs, by the type of their last operand and then by name. So `cast` is no likelier than `add`.
const std::vector<std::vector<const Program*>>& ops_on(DType type) {
  static const auto by_type = [] {
    std::map<DType, std::map<std::string_view, std::vector<const Program*>>> named;
    for (const Program& op : all_op_programs()) named[op.inputs.back()][op.code[0].op->name].push_back(&op);
    std::map<DType, std::vector<std::vector<const Program*>>> listed;
    for (const auto& [operand, ops] : named) {
      for (const auto& entry : ops) listed[operand].push_back(entry.second);
    }
    return listed;
  }();
  return by_type.at(type);
}

NodeRef unless(const char* test, const NodeRef& x, double otherwise) {
  return op_node("where", {op_node(test, {x}), number(otherwise, x->type), x});
}

/// A math function's last bits are its own. Of a few small integers, none has a result so near a step that they show.
Built snapped(const NodeRef& y) {
  const NodeRef scaled = op_node("mul", {unless("isnan", y, 1), number(1.7391, y->type)});
  return {op_node("round", {op_node("clip", {scaled, number(-40, y->type), number(40, y->type)})}), 40};
}

/// Inside every function's domain, and unlike the other operands even if it is made of the same values.
NodeRef in_domain(Builder& b, const Built& x, std::string_view op, int position) {
  const double middle = (op == "acosh" ? 1.5 : 0.5) + 0.0171 * position;
  return op_node("fma", {b.tamed(x).node, number(0.1, DType::f64), number(middle, DType::f64)});
}

NodeRef operand_for(Builder& b, const OpInfo& op, const Built& x, int position) {
  const std::string_view name = op.name;
  if (!is_floating(x.type())) return x.node;
  if (b.style() == Style::smooth) return in_domain(b, x, name, position);
  if (b.style() == Style::portable) {
    // XLA does not keep the sign of a zero.
    const NodeRef small = b.tamed(x).node;
    return op_node("where",
                   {op_node("greater", {op_node("abs", {small}), number(0, x.type())}), small, number(0.5, x.type())});
  }
  // These would show a NaN's sign and payload, which are not specified.
  if (name == "bitcast" || name == "signbit" || name == "copysign") return unless("isnan", x.node, -2);
  return op.exact ? x.node : b.tamed(x).node;
}

Built applied(Builder& b, const Program& program, const Built& x) {
  const OpInfo& op = *program.code[0].op;
  List<NodeRef> operands;
  const int own = op.arity == 1 || b.random.one_in(2) ? op.arity - 1 : op.arity - 2;
  for (int at = 0; at < op.arity; ++at) {
    const DType type = program.inputs[at];
    Built operand = x;
    if (at != own && b.random.one_in(4)) {
      operand = {number(b.random.among({-1, 0, 1, 2, 3}), type), 3};
    } else if (at != own) {
      operand =
          b.fitted(as(type == DType::boolean && b.style() == Style::smooth ? b.indices() : b.other(), type), x.shape());
    }
    operands.push_back(operand_for(b, op, operand, at));
  }
  const NodeRef y = map_node(program, operands);
  if (!is_floating(y->type)) return {y};
  if (b.style() == Style::smooth) return {y, 20};
  if (!op.exact || b.style() == Style::portable) return snapped(y);
  // A NaN spreads, and then hides every fault.
  return {b.random.one_in(2) ? y : unless("isnan", y, 2)};
}

}  // namespace

NodeRef number(double value, DType type) {
  return visit(type, [&]<class T>(T) {
    return constant_node(Scalar::of(Floating<T> ? static_cast<T>(value) : static_cast<T>(static_cast<int>(value))));
  });
}

Built as(const Built& x, DType type) {
  if (x.type() == type) return x;
  const double bound = is_floating(x.type())        ? x.bound
                       : x.type() == DType::boolean ? 1
                                                    : std::ldexp(1, 8 * size_of(x.type()));
  // 16 bits may round it up.
  return {cast_node(x.node, type), is_floating(type) ? bound * (bound > 256 ? 1.01 : 1) : Built::unknown};
}

Built plus(const Built& x, const Built& y) {
  return {op_node(x.type() == DType::boolean ? "or" : "add", {x.node, y.node}), x.bound + y.bound};
}

Built times(const Built& x, const Built& y) {
  return {op_node(x.type() == DType::boolean ? "and" : "mul", {x.node, y.node}), (x.bound + 1) * (y.bound + 1)};
}

Built dear_work(Builder& b, const Built& x) {
  Built y = as(x, is_floating(x.type()) ? x.type() : DType::f32);
  for (const char* name : {"erf", "tan"}) y = applied(b, op_program(name, {y.type()}), y);
  return y;
}

Built table_op(Builder& b, const Built& x) {
  for (;;) {
    const Program& program = *b.random.item_of(b.random.item_of(ops_on(x.type())));
    const DType result = result_type(program);
    if (b.style() == Style::smooth && result != DType::f64) continue;
    // Any bits at all would be a subnormal or a signalling NaN too often.
    if (b.style() == Style::portable && program.code[0].op->name == std::string_view("bitcast") && is_floating(result))
      continue;
    return applied(b, program, x);
  }
}

Built arithmetic(Builder& b, const Built& x) {
  const int kind = b.random.below(8);
  if (kind == 0) return b.is_linear ? plus(x, x) : as(x, b.any_type());
  // Products of these stay exact, whether or not XLA contracts them.
  const bool must_be_small = b.is_linear || b.style() == Style::portable || b.style() == Style::smooth;
  const auto other = [&](const Dims& shape) {
    const Built y = b.fitted(as(b.other(), x.type()), shape);
    return must_be_small ? b.tamed(y) : y;
  };
  const Built own = must_be_small && !b.is_linear ? b.tamed(x) : x;
  if (kind == 1 && x.rank() > 0) {
    // All pairs along the last axes.
    Dims shape = x.shape();
    shape.back() = b.any_size();
    Built row = other(shape);
    row = moved(row, broadcast_layout(row.shape(), shape));
    return plus(moved(own, expand_dims_layout(x.shape(), -1)), moved(row, expand_dims_layout(shape, -2)));
  }
  const Built y = other(x.shape());
  if (kind < 5) return b.random.one_in(2) ? plus(own, y) : plus(y, own);
  if (kind < 7) return plus(times(own, y), own);
  const NodeRef mask = op_node("greater", {b.fitted(b.indices(), x.shape()).node, number(0, DType::i64)});
  return {op_node("where", {mask, own.node, y.node}), own.bound + y.bound};
}

Built create(Builder& b, const Built& x) {
  const Dim size = b.any_size();
  const int kind = b.random.below(4);
  if (kind == 0) return moved({number(2, x.type()), 2}, broadcast_layout({}, {size, b.any_size()}));
  const Built counted = as({kind == 1 ? size_node(size - 2) : iota_node(size)}, x.type());
  return {counted.node, is_floating(x.type()) ? 1e8 : Built::unknown};
}

}  // namespace trials
