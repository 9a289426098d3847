// The inside of a Dim: a constant plus a sum of terms, each a coefficient times a product of atoms.
#pragma once

#include <plait/core/axes.hpp>
#include <plait/core/callback.hpp>
#include <plait/core/dim.hpp>
#include <plait/core/interval.hpp>

namespace plait::detail {

/// What is worked out once about a formula, when it is made.
struct Summary {
  std::uint64_t hash = 0;
  Interval range;
  int complexity = 0;
  /// Of operations inside one another.
  int depth = 0;
};

/// What a polynomial cannot take apart: a variable, or an operation that is not a ring's.
/// Variables of one kind and id are the same variable.
struct Atom : Counted {
  enum class Kind : std::uint8_t {
    symbol,    ///< the size `id`, called `name`
    axis,      ///< the position along axis `id`: at least 0, and below `limit` if that is not 0
    value,     ///< the integer that value `id` of a kernel computes; it varies along `axes`
    quotient,  ///< floor(left / right)
    smaller,   ///< min(left, right)
    larger,    ///< max(left, right)
  };

  bool is_variable() const { return kind <= Kind::value; }

  Kind kind = Kind::symbol;
  int id = 0;
  int64_t limit = 0;
  /// The axes that it varies along.
  Axes axes;
  std::string name;
  Dim left, right;
  Summary summary;
};

struct Term {
  int64_t coefficient = 1;
  /// Sorted; a power repeats its atom.
  List<Ref<const Atom>> factors;
};

struct Polynomial : Counted {
  /// Sorted, with no two alike and none zero. Empty for a constant.
  static const List<Term>& terms_of(const Dim& dim);
  static int64_t constant_of(const Dim& dim) { return dim.constant_; }
  /// `terms` must be in normal form.
  static Dim make_dim(int64_t constant, List<Term> terms);
  /// Null for a constant.
  static const Polynomial* of(const Dim& dim) { return static_cast<const Polynomial*>(dim.terms_.get()); }
  /// `left + factor * right`
  static Dim add(const Dim& left, int64_t factor, const Dim& right);
  static Dim multiply(const Dim& left, const Dim& right);
  static int compare(const Dim& left, const Dim& right);

  List<Term> terms;
  /// Of the terms and the constant.
  Summary summary;
  Axes axes;
};

/// A quotient, smaller or larger, just as it is written.
Dim operation(Atom::Kind kind, const Dim& left, const Dim& right);

/// With a `limit`, a quotient can be resolved by its range: (8*i + j) / 8 is i when j < 8.
Dim axis_variable(int axis, int64_t limit = 0);
Dim value_variable(int value, Axes axes);

/// The Dim that is just this atom, or just this term.
Dim to_dim(const Atom& atom);
Dim to_dim(const Term& term);

/// The atom that `dim` is, if it is just one; otherwise null.
const Atom* as_atom(const Dim& dim);

Axes axes_of(const Dim& dim);

/// Bounds on its value, whatever the variables are. Constant time.
Interval range_of(const Dim& dim);

/// How many atoms it takes to write, with repeats; it saturates. Constant time.
int complexity(const Dim& dim);

/// Visits each variable, at any depth, perhaps more than once.
void for_each_variable(const Dim& dim, Callback<void(const Atom&)> visit);

/// Replaces every variable at once, at any depth, and simplifies.
Dim substitute(const Dim& dim, Callback<Dim(const Atom&)> replacement);

/// Replaces axis variable k by `index[k]`.
Dim substitute_axes(const Dim& dim, const Dims& index);

/// Allocates nothing.
int64_t evaluate(const Dim& dim, Callback<int64_t(const Atom&)> value_of_variable);

}  // namespace plait::detail
