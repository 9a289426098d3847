// Builds a random graph, one step at a time.
#pragma once

#include <limits>
#include <vector>

#include <plait/core/polynomial.hpp>
#include <plait/graph/build.hpp>
#include <plait/graph/explode.hpp>

#include "random.hpp"
#include "recipe.hpp"

namespace trials {

using namespace plait;
using namespace plait::detail;

struct Built {
  static constexpr double unknown = std::numeric_limits<double>::infinity();

  DType type() const { return node->type; }
  int rank() const { return node->rank(); }
  const Dims& shape() const { return node->shape; }

  NodeRef node;
  /// Its finite elements are integers no larger than this. In the smooth style they need not be integers.
  double bound = unknown;
};

DType any_type(Random& random);

/// It first builds on symbols called a, b, c and d, and chooses ops that are legal for the values that it is given for
/// them. It notes each choice that depended on a size, so that it can build the same graph again on other operands.
class Builder {
 public:
  /// No value gets more than `limit` elements. `input_bound` is that of a Built.
  Builder(const Recipe& recipe, const Shape& sizes, int64_t limit, double input_bound)
      : recipe_(recipe), sizes_(sizes), limit_(limit), input_bound_(input_bound) {}

  List<NodeRef> build(const List<NodeRef>& inputs);

  // What the steps work with.

  Style style() const { return recipe_.style; }
  int64_t limit() const { return limit_; }
  Built other();
  Dim any_size();
  DType any_type() { return style() == Style::smooth ? DType::f64 : trials::any_type(random); }
  List<int64_t> some_axes(int rank);

  bool at_least(const Dim& size, const Dim& least);
  /// An empty axis counts as 1, because a reduction makes it so. It stops a little above the limit.
  int count_of(const Dims& shape);

  /// Turns, cuts, pads and reduces `y` until it broadcasts to `shape`.
  Built fitted(Built y, const Dims& shape);
  /// Another value, of that type and just that shape.
  Built other_like(DType type, const Dims& shape);
  /// A float that is within 3, and is an integer unless the style is smooth. Any other type stays as it is.
  Built tamed(const Built& x) const;
  /// Integers that come from another value.
  Built indices();

  Random random{0};
  /// Within a gradient of a style that is not smooth: steps must be linear in their first operand.
  bool is_linear = false;

 private:
  Built step(const Built& x);
  List<NodeRef> results(const List<NodeRef>& inputs);
  List<NodeRef> loss_and_gradients(const List<NodeRef>& inputs);
  void take_steps(const List<NodeRef>& inputs);
  /// A fact about sizes, as it was in the first build.
  int notice(Callback<int()> fact);
  int64_t value_of(const Dim& size) const;

  Recipe recipe_;
  Shape sizes_;
  int64_t limit_;
  double input_bound_;
  std::vector<Built> built_;
  /// What `other` gives in a plain step.
  Built only_;
  std::vector<int> noted_;
  std::size_t recalled_ = 0;
  bool is_replaying_ = false;
};

NodeRef number(double value, DType type);
Built as(const Built& x, DType type);
Built moved(const Built& x, const Layout& layout);
Built sliced(const Built& x, int axis, std::optional<Dim> start, std::optional<Dim> stop, int64_t step = 1);
/// `add` and `mul`, which for bools are `or` and `and`.
Built plus(const Built& x, const Built& y);
Built times(const Built& x, const Built& y);
/// It stays in its type.
Built summed(Builder& b, const Built& x, const List<int64_t>& listed, bool keeps);
Built multiplied(Builder& b, const Built& x, const Built& y);
/// A math function, or else the same arithmetic many times, on a type that suits it.
Built dear_work(Builder& b, const Built& x);

// The steps. Those that take an axis need a rank of at least 1.

Built table_op(Builder& b, const Built& x);
Built arithmetic(Builder& b, const Built& x);
Built create(Builder& b, const Built& x);
Built statement(Builder& b, const Built& x);
Built custom_op(Builder& b, const Built& x);
Built reduce(Builder& b, const Built& x);
Built multiply(Builder& b, const Built& x);
Built convolve(Builder& b, const Built& x);
Built lay_out(Builder& b, const Built& x, int axis);
Built regroup(Builder& b, const Built& x, int axis);
Built join_up(Builder& b, const Built& x, int axis);
Built steer(Builder& b, const Built& x, int axis);
Built motif(Builder& b, const Built& x, int axis);

}  // namespace trials
