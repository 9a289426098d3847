// Reads the elements of integer arrays as formulas. It looks at the graph, so no rule needs to know of it.
#pragma once

#include <plait/core/polynomial.hpp>
#include <plait/graph/graph.hpp>
#include <plait/ops/table.hpp>
#include <plait/stablehlo/lower/symbols.hpp>

namespace plait::detail::hlo::lowering {
namespace reading_sizes {

inline constexpr int most_elements = 256;

/// Its number of elements if they are integers and few enough to read one by one; otherwise -1.
inline int64_t small_count(const Node& node) {
  const Dim count = product(node.shape);
  return !is_floating(node.type) && count.is_constant() && count.value() <= most_elements ? count.value() : -1;
}

inline Dim offset_of(const Dims& index, const Dims& shape) {
  Dim offset;
  for (int axis = 0; axis < shape.size(); ++axis) offset = offset * shape[axis] + index[axis];
  return offset;
}

inline Dims index_of(Dim offset, const Dims& shape) {
  Dims index(shape.size());
  for (int axis = shape.size() - 1; axis > 0 && shape[axis] != 0; --axis) {
    index[axis] = offset % shape[axis];
    offset = offset / shape[axis];
  }
  if (!index.empty()) index[0] = offset;
  return index;
}

inline std::uint64_t hash_of(const Node& node, const Dims& index) {
  std::uint64_t key = mix(0, &node);
  for (const Dim& position : index) key = mix(key, hash(position));
  return key;
}

inline Scalar converted(Scalar value, DType type) { return scalar(type, value).node()->constant; }

/// Whether the node is a map of just this op.
inline bool is(const Node& node, std::string_view op) {
  return node.kind == NodeKind::map && node.program == find_op(op, node.program->inputs, node.type);
}

}  // namespace reading_sizes

PLAIT_API const Dim* Symbols::Findings::find(const Node& node, const Dims& index) const {
  const int at = index_.find(reading_sizes::hash_of(node, index),
                             [&](int known) { return all[known].node.get() == &node && all[known].index == index; });
  return at < 0 ? nullptr : &all[at].formula;
}

PLAIT_API void Symbols::Findings::add(const Node& node, const Dims& index, const Dim& formula) {
  index_.insert(reading_sizes::hash_of(node, index), all.push_back({NodeRef(&node), index, formula}));
}

/// Reads nodes at one index. A truth is 0 or 1.
class Symbols::Reader {
 public:
  Reader(Symbols& symbols, Dims index, int depth = 0) : symbols_(symbols), index_(std::move(index)), depth_(depth) {}

  Dim at(const Node& node) {
    if (const Dim* known = symbols_.findings_.find(node, index_)) return symbols_.plain(*known);
    Found found;
    if (!is_floating(node.type) && ++depth_ < deepest) found = read(node);
    symbols_.met_long_formula_ |= depth_ >= deepest || (found && complexity(*found) > longest);
    if (!is_floating(node.type)) --depth_;
    const Dim formula = found && complexity(*found) <= longest ? *found : unknown(node);
    symbols_.findings_.add(node, index_, formula);
    return formula;
  }

  static constexpr int deepest = 200, longest = 400;

 private:
  using Found = std::optional<Dim>;

  Dim at(const NodeRef& node, Dims index) const { return Reader(symbols_, std::move(index), depth_).at(*node); }
  Dim operand(const Node& map, int position) { return at(*map.operands[position]); }

  Dim unknown(const Node& node) {
    Findings& unknowns = symbols_.unknowns_;
    if (unknowns.find(node, index_) == nullptr) {
      Axes axes;
      for (const Dim& position : index_) axes |= axes_of(position);
      unknowns.add(node, index_, value_variable(unknowns.all.size(), axes));
    }
    return *unknowns.find(node, index_);
  }

  static Found number(Scalar value) {
    const auto wide = reading_sizes::converted(value, DType::i64).as<int64_t>();
    return value.type == DType::u64 && wide < 0 ? Found() : wide;
  }

  Found read(const Node& node) {
    // clang-format off
    switch (node.kind) {
      case NodeKind::constant: return number(node.constant);
      case NodeKind::size: return symbols_.plain(node.size);
      case NodeKind::iota: return index_[0];
      case NodeKind::data: return read_data(node.elements->buffer);
      case NodeKind::parameter: return read_parameter(node);
      case NodeKind::reindex: return at(node.operands[0], source_index(node.reindex, index_));
      case NodeKind::reshape: return read_reshape(node);
      case NodeKind::concat: return read_concat(node);
      case NodeKind::take: return read_take(node);
      case NodeKind::reduce: return read_reduce(node);
      case NodeKind::map: return read_map(node);
      default: return {};
    }
    // clang-format on
  }

  Found read_data(const Buffer& buffer) const {
    if (!buffer.device.is_cpu()) return {};
    int64_t offset = 0;
    for (int axis = 0; axis < index_.size(); ++axis) {
      const Dim& position = index_[axis];
      if (!position.is_constant() || position.value() < 0 || position.value() >= buffer.shape[axis]) return {};
      offset += position.value() * buffer.strides[axis];
    }
    return number(Scalar::load(buffer.type, buffer.data + offset * size_of(buffer.type)));
  }

  Found read_parameter(const Node& node) {
    if (const auto alias = symbols_.aliases_.find(&node); alias != symbols_.aliases_.end()) {
      return at(*alias->second.second);
    }
    const auto read = symbols_.arguments_.find(&node);
    if (read == symbols_.arguments_.end()) return {};
    const Dim offset = reading_sizes::offset_of(index_, node.shape);
    if (!offset.is_constant() || offset.value() < 0 || offset.value() >= read->second.size()) return {};
    return symbols_.plain(read->second[static_cast<int>(offset.value())]);
  }

  Found read_reshape(const Node& node) const {
    const NodeRef& source = node.operands[0];
    return at(source, reading_sizes::index_of(reading_sizes::offset_of(index_, node.shape), source->shape));
  }

  Found read_concat(const Node& node) const {
    Dims index = index_;
    Dim& position = index[node.axis];
    for (const NodeRef& piece : node.operands) {
      const Dim& size = piece->shape[node.axis];
      if (symbols_.proves_at_most(position + 1, size)) return at(piece, index);
      if (!symbols_.proves_at_most(size, position)) break;
      position = position - size;
    }
    return {};
  }

  Found read_take(const Node& node) const {
    const Dim *first = index_.begin() + node.axis, *last = first + node.operands[1]->rank();
    Dims index(index_.begin(), first);
    index.push_back(at(node.operands[1], Dims(first, last)));
    index.extend(last, index_.end());
    return at(node.operands[0], index);
  }

  /// The sum or product of a list of sizes.
  Found read_reduce(const Node& node) const {
    const NodeRef& source = node.operands[0];
    const std::string_view name = node.reducer->name;
    const int64_t count = reading_sizes::small_count(*source);
    if (node.rank() > 0 || count < 0 || bits_of(node.type) < 32 || (name != "sum" && name != "prod")) return {};
    Dim total = name == "sum" ? 0 : 1;
    for (int64_t offset = 0; offset < count && complexity(total) <= longest; ++offset) {
      const Dim element = at(source, reading_sizes::index_of(offset, source->shape));
      if (!is_modest(total) || !is_modest(element)) return {};
      total = name == "sum" ? total + element : total * element;
    }
    return is_modest(total) ? total : Found();
  }

  Found read_map(const Node& node) {
    if (node.program->code.size() != 1 || node.program->code[0].op == nullptr) return {};
    const std::string_view op = node.program->code[0].op->name;
    if (!reading_sizes::is(node, op) || is_floating(node.operands.back()->type)) return {};
    if (op == "where") {
      if (Found floored = read_floored(node)) return floored;
      if (const Dim choice = operand(node, 0); choice.is_constant()) return operand(node, choice == 1 ? 1 : 2);
    }
    Dims inputs;
    List<Scalar> constants;
    for (const NodeRef& source : node.operands) {
      const Dim& input = inputs[inputs.push_back(at(*source))];
      if (input.is_constant()) constants.push_back(reading_sizes::converted(Scalar::of(input.value()), source->type));
    }
    if (constants.size() == inputs.size()) return number(node.program->code[0].op->scalar(constants.data()));
    for (const Dim& input : inputs) {
      if (!is_modest(input)) return {};
    }
    const Found result = op == "cast" && node.type == DType::boolean ? compute("not_equal", {inputs[0], 0}, node.type)
                                                                     : compute(op, inputs, node.type);
    return result && fits(*result, node.type) ? result : Found();
  }

  /// Larger numbers belong to a hash, which counts on wrapping, and not to a size.
  static bool is_modest(const Dim& dim) {
    const auto modest = [](int64_t number) { return number > -(1 << 28) && number < 1 << 28; };
    for (const Term& term : Polynomial::terms_of(dim)) {
      if (!modest(term.coefficient)) return false;
    }
    return modest(Polynomial::constant_of(dim));
  }

  bool fits(const Dim& value, DType type) const {
    if (type == DType::boolean) return true;
    const bool is_signed = is_signed_integer(type);
    if (bits_of(type) >= 32) return is_modest(value) && (is_signed || !is_known(value) || at_least(value, 0));
    const int64_t span = int64_t{1} << bits_of(type), lowest = is_signed ? -span / 2 : 0;
    return at_least(value, lowest) && at_least(lowest + span - 1, value);
  }

  bool at_least(const Dim& left, const Dim& right) const { return symbols_.proves_at_most(right, left); }
  Dim clamp(const Dim& x, const Dim& low, const Dim& high) const { return symbols_.min(symbols_.max(x, low), high); }
  Dim is_less(const Dim& a, const Dim& b) const { return clamp(b - a, 0, 1); }
  Dim differs(const Dim& a, const Dim& b) const { return symbols_.max(is_less(a, b), is_less(b, a)); }

  Found compute(std::string_view op, const Dims& inputs, DType type) const {
    const Dim &a = inputs[0], &b = inputs[inputs.size() > 1 ? 1 : 0], &c = inputs.back();
    // Sums let what is unknown cancel, as it does between the start and the limit of a slice.
    if (op == "cast") return a;
    if (op == "add") return a + b;
    if (op == "sub") return a - b;
    if (op == "neg") return -a;
    if (op == "mul") return a * b;
    if (!is_known(a) || !is_known(b) || !is_known(c)) return {};
    if (op == "minimum" || (op == "and" && type == DType::boolean)) return symbols_.min(a, b);
    if (op == "maximum" || (op == "or" && type == DType::boolean)) return symbols_.max(a, b);
    if (op == "not_equal" || (op == "xor" && type == DType::boolean)) return differs(a, b);
    if (op == "not" && type == DType::boolean) return 1 - a;
    if (op == "equal") return 1 - differs(a, b);
    if (op == "less") return is_less(a, b);
    if (op == "greater") return is_less(b, a);
    if (op == "less_equal") return is_less(a, b + 1);
    if (op == "greater_equal") return is_less(b, a + 1);
    if (op == "where") return c + a * (b - c);
    if (op == "clip") return clamp(a, b, c);
    if (op == "sign") return clamp(a, -1, 1);
    if (op == "abs") return symbols_.max(a, -a);
    if ((op != "div" && op != "rem") || !is_divisor(b)) return {};
    const Dim truncated = symbols_.max(a, 0) / b - symbols_.max(-a, 0) / b;
    return op == "div" ? truncated : a - truncated * b;
  }

  /// A symbol will do: if it is 0 at a call, that call fails.
  bool is_divisor(const Dim& b) const { return b != 0 && is_known(b) && at_least(b, 0); }

  /// Exporters write a floored quotient or remainder as a truncated one, and a choice that corrects it.
  Found read_floored(const Node& choice) {
    using reading_sizes::is;
    const Node &test = *choice.operands[0], &corrected = *choice.operands[1], &plain = *choice.operands[2];
    const bool divides = is(plain, "div");
    if (!divides && !is(plain, "rem")) return {};
    if (!is(corrected, divides ? "sub" : "add") || corrected.operands[0].get() != &plain || !is(test, "and")) return {};
    const Node &signs = *test.operands[0], &inexact = *test.operands[1];
    if (!is(signs, "not_equal") || !is(inexact, "not_equal") || operand(inexact, 1) != 0) return {};

    const Dim a = operand(plain, 0), b = operand(plain, 1);
    const auto is_sign_of = [&](const Node& node, const Dim& x) { return is(node, "sign") && operand(node, 0) == x; };
    const auto is_remainder = [&](const Node& node) {
      return is(node, "rem") && operand(node, 0) == a && operand(node, 1) == b;
    };
    const auto tests_negative = [&](const Node& node) { return is(node, "less") && operand(node, 1) == 0; };
    const Node &first = *signs.operands[0], &second = *signs.operands[1];
    const bool compares_signs =
        (is_sign_of(first, a) && is_sign_of(second, b)) || (tests_negative(first) && is_remainder(*first.operands[0]) &&
                                                            tests_negative(second) && operand(second, 0) == b);
    if (!compares_signs || !is_remainder(*inexact.operands[0]) || operand(corrected, 1) != (divides ? 1 : b)) return {};
    if (!is_known(a) || !is_divisor(b) || !is_modest(a) || !is_modest(b)) return {};
    return divides ? a / b : a % b;
  }

  Symbols& symbols_;
  Dims index_;
  int depth_;
};

PLAIT_API Dim Symbols::formula(const Array& x, const Dims& index) { return Reader(*this, index).at(*x.node()); }

PLAIT_API Dims Symbols::formulas(const Array& x) {
  const int64_t count = reading_sizes::small_count(*x.node());
  if (count < 0) fail({"expected a few integers, found ", name_of(x.type()), detail::to_string(x.shape())});
  Dims elements;
  while (elements.size() < count) elements.push_back(formula(x, reading_sizes::index_of(elements.size(), x.shape())));
  return elements;
}

PLAIT_API bool Symbols::is_known(const Dim& formula) {
  bool known = true;
  for_each_variable(formula, [&](const Atom& atom) { known = known && atom.kind != Atom::Kind::value; });
  return known;
}

PLAIT_API std::optional<Dims> Symbols::known(const Array& x) {
  if (reading_sizes::small_count(*x.node()) < 0) return {};
  Dims elements = formulas(x);
  for (const Dim& element : elements) {
    if (!is_known(element)) return {};
  }
  return elements;
}

PLAIT_API void Symbols::offer(const Array& argument) {
  if (reading_sizes::small_count(*argument.node()) > 0) arguments_[argument.node().get()] = {};
}

PLAIT_API void Symbols::alias(const Array& parameter, const Array& original) {
  aliases_[parameter.node().get()] = {parameter.node(), original.node()};
}

PLAIT_API void Symbols::read_arguments_behind(const NodeRef& node, bool is_signed) {
  using enum Symbol::Source;
  const Graph graph = graph_of({node});
  for (const NodeRef& source : graph.nodes) {
    if (const auto alias = aliases_.find(source.get()); alias != aliases_.end()) {
      read_arguments_behind(alias->second.second, is_signed);
    }
    const auto offered = arguments_.find(source.get());
    if (offered == arguments_.end()) continue;
    for (Dims& elements = offered->second; elements.size() < reading_sizes::small_count(*source);) {
      const Dim positive = add({is_signed ? positive_part : element, source->number, elements.size()});
      elements.push_back(is_signed ? positive - add({negative_part, source->number, elements.size()}) : positive);
    }
  }
}

PLAIT_API Dims Symbols::sizes(Callback<Dims()> formulas, bool is_signed) {
  for (std::size_t symbol_count = sources_.size();; symbol_count = sources_.size()) {
    met_long_formula_ = false;
    Dims found = formulas();
    List<int> unknown;
    for (const Dim& size : found) {
      for_each_variable(size, [&](const Atom& atom) {
        if (atom.kind == Atom::Kind::value && !unknown.contains(atom.id)) unknown.push_back(atom.id);
      });
    }
    if (unknown.empty()) return found;
    for (const int id : unknown) read_arguments_behind(unknowns_.all[id].node, is_signed);
    if (sources_.size() == symbol_count) {
      if (met_long_formula_) {
        fail({"the formula of a size is too long: it may be ", Reader::deepest, " ops deep, and have ", Reader::longest,
              " parts"});
      }
      fail(
          {"expected sizes that follow from shapes, constants and small integer arguments, found one that depends on "
           "other data"});
    }
    findings_ = {};
  }
}

PLAIT_API Dims Symbols::sizes(const Array& x, bool is_signed) {
  return sizes([&] { return formulas(x); }, is_signed);
}

}  // namespace plait::detail::hlo::lowering
