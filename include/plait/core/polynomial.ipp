// The normal form of a Dim: making it, ordering it, and walking over it.
#pragma once

#include <plait/core/hash_index.hpp>
#include <plait/core/polynomial.hpp>

namespace plait::detail {
namespace normal_form {

using Factors = List<Ref<const Atom>>;

inline int order(int64_t left, int64_t right) { return left < right ? -1 : static_cast<int>(left > right); }

/// A formula could otherwise double with each op, and every walk over one recurses.
inline constexpr int max_complexity = 1 << 16, max_depth = 500;

inline int checked_complexity(int64_t complexity) {
  if (complexity > max_complexity) fail({"the formula of a size has more than ", max_complexity, " parts"});
  return static_cast<int>(complexity);
}

inline int depth_of(const Dim& dim) { return dim.is_constant() ? 0 : Polynomial::of(dim)->summary.depth; }

inline int compare(const Atom& left, const Atom& right) {
  if (&left == &right) return 0;
  if (left.kind != right.kind) return left.kind < right.kind ? -1 : 1;
  if (left.is_variable()) return order(left.id, right.id);
  const int by_left = Polynomial::compare(left.left, right.left);
  return by_left != 0 ? by_left : Polynomial::compare(left.right, right.right);
}

/// Higher degrees come first.
inline int compare(const Factors& left, const Factors& right) {
  int result = order(right.size(), left.size());
  for (int at = 0; result == 0 && at < left.size(); ++at) result = compare(*left[at], *right[at]);
  return result;
}

inline PLAIT_COLD void add_term(List<Term>& terms, Term term) {
  int at = terms.size();
  while (at > 0 && compare(terms[at - 1].factors, term.factors) > 0) --at;
  if (at > 0 && compare(terms[at - 1].factors, term.factors) == 0) {
    terms[at - 1].coefficient = checked_add(terms[at - 1].coefficient, term.coefficient);
    if (terms[at - 1].coefficient == 0) terms.erase(at - 1);
  } else {
    terms.insert(at, std::move(term));
  }
}

inline PLAIT_COLD void add_terms(List<Term>& terms, int64_t factor, const Dim& dim) {
  if (factor == 0) return;
  for (const Term& term : Polynomial::terms_of(dim)) {
    add_term(terms, {checked_multiply(factor, term.coefficient), term.factors});
  }
}

inline PLAIT_COLD Dim variable(Atom::Kind kind, int id, int64_t limit, Axes axes, std::string_view name) {
  const Ref<Atom> atom = make<Atom>();
  atom->kind = kind;
  atom->id = id;
  atom->limit = limit;
  atom->axes = axes;
  atom->name = name;
  atom->summary = {.hash = mix(static_cast<std::uint64_t>(kind), id), .range = {}, .complexity = 1};
  if (kind != Atom::Kind::value) atom->summary.range.low = 0;
  if (limit > 0) atom->summary.range.high = limit - 1;
  return to_dim(*atom);
}

inline PLAIT_COLD Dim substitute(const Atom& atom, Callback<Dim(const Atom&)> replacement) {
  if (atom.is_variable()) return replacement(atom);
  const Dim left = detail::substitute(atom.left, replacement), right = detail::substitute(atom.right, replacement);
  if (atom.kind == Atom::Kind::quotient) return left / right;
  return atom.kind == Atom::Kind::smaller ? min(left, right) : max(left, right);
}

inline int64_t evaluate(const Atom& atom, Callback<int64_t(const Atom&)> value_of_variable) {
  if (atom.is_variable()) return value_of_variable(atom);
  const int64_t left = detail::evaluate(atom.left, value_of_variable);
  const int64_t right = detail::evaluate(atom.right, value_of_variable);
  if (atom.kind == Atom::Kind::quotient) return checked_divide(left, right);
  return atom.kind == Atom::Kind::smaller ? lesser(left, right) : greater(left, right);
}

}  // namespace normal_form

PLAIT_API const List<Term>& Polynomial::terms_of(const Dim& dim) {
  static const List<Term> none;
  return dim.is_constant() ? none : of(dim)->terms;
}

PLAIT_API PLAIT_COLD Dim Polynomial::make_dim(int64_t constant, List<Term> terms) {
  Dim dim = constant;
  if (terms.empty()) return dim;
  const Ref<Polynomial> polynomial = make<Polynomial>();
  Summary& summary = polynomial->summary;
  summary = {.hash = mix(0, constant), .range = {constant, constant}};
  for (const Term& term : terms) {
    Interval range{term.coefficient, term.coefficient};
    summary.hash = mix(summary.hash, term.coefficient);
    for (const Ref<const Atom>& atom : term.factors) {
      range = range * atom->summary.range;
      summary.hash = mix(summary.hash, atom->summary.hash);
      summary.complexity = normal_form::checked_complexity(summary.complexity + atom->summary.complexity);
      if (atom->summary.depth > summary.depth) summary.depth = atom->summary.depth;
      polynomial->axes |= atom->axes;
    }
    summary.range = summary.range + range;
  }
  polynomial->terms = std::move(terms);
  dim.terms_ = polynomial;
  return dim;
}

PLAIT_API PLAIT_COLD Dim Polynomial::add(const Dim& left, int64_t factor, const Dim& right) {
  if (right == 0) return left;
  if (left == 0 && factor == 1) return right;
  List<Term> terms = terms_of(left);
  normal_form::add_terms(terms, factor, right);
  return make_dim(checked_add(left.constant_, checked_multiply(factor, right.constant_)), std::move(terms));
}

PLAIT_API PLAIT_COLD Dim Polynomial::multiply(const Dim& left, const Dim& right) {
  if (left == 1) return right;
  if (right == 1) return left;
  normal_form::checked_complexity(int64_t{complexity(left)} * terms_of(right).size() +
                                  int64_t{complexity(right)} * terms_of(left).size());
  List<Term> terms;
  for (const Term& first : terms_of(left)) {
    for (const Term& second : terms_of(right)) {
      Term term{checked_multiply(first.coefficient, second.coefficient), first.factors};
      for (const Ref<const Atom>& atom : second.factors) {
        int at = term.factors.size();
        while (at > 0 && normal_form::compare(*term.factors[at - 1], *atom) > 0) --at;
        term.factors.insert(at, atom);
      }
      normal_form::add_term(terms, std::move(term));
    }
  }
  normal_form::add_terms(terms, left.constant_, right);
  normal_form::add_terms(terms, right.constant_, left);
  return make_dim(checked_multiply(left.constant_, right.constant_), std::move(terms));
}

PLAIT_API PLAIT_COLD int Polynomial::compare(const Dim& left, const Dim& right) {
  using normal_form::order;
  int result = order(left.constant_, right.constant_);
  if (result != 0 || left.terms_ == right.terms_) return result;
  const List<Term>&first = terms_of(left), &second = terms_of(right);
  result = order(first.size(), second.size());
  for (int at = 0; result == 0 && at < first.size(); ++at) {
    result = order(first[at].coefficient, second[at].coefficient);
    if (result == 0) result = normal_form::compare(first[at].factors, second[at].factors);
  }
  return result;
}

PLAIT_API PLAIT_COLD Dim operation(Atom::Kind kind, const Dim& left, const Dim& right) {
  const Ref<Atom> atom = make<Atom>();
  atom->kind = kind;
  atom->axes = axes_of(left) | axes_of(right);
  atom->left = left;
  atom->right = right;
  const Interval first = range_of(left), second = range_of(right);
  const auto pick = kind == Atom::Kind::smaller ? lesser : greater;
  atom->summary = {.hash = mix(mix(static_cast<std::uint64_t>(kind), hash(left)), hash(right)),
                   .range = kind == Atom::Kind::quotient
                                ? first / second
                                : Interval{pick(first.low, second.low), pick(first.high, second.high)},
                   .complexity = normal_form::checked_complexity(complexity(left) + 1 + complexity(right)),
                   .depth = 1 + static_cast<int>(greater(normal_form::depth_of(left), normal_form::depth_of(right)))};
  if (atom->summary.depth > normal_form::max_depth) {
    fail({"the formula of a size nests more than ", normal_form::max_depth, " quotients, minima and maxima"});
  }
  return to_dim(*atom);
}

PLAIT_API Dim symbol(int id, std::string_view name) {
  return normal_form::variable(Atom::Kind::symbol, id, 0, {}, name);
}

PLAIT_API Dim axis_variable(int axis, int64_t limit) {
  return normal_form::variable(Atom::Kind::axis, axis, limit, Axes::only(axis), "");
}

PLAIT_API Dim value_variable(int value, Axes axes) {
  return normal_form::variable(Atom::Kind::value, value, 0, axes, "");
}

PLAIT_API PLAIT_COLD Dim to_dim(const Atom& atom) { return to_dim(Term{1, {Ref<const Atom>(&atom)}}); }

PLAIT_API PLAIT_COLD Dim to_dim(const Term& term) {
  if (term.factors.empty() || term.coefficient == 0) return term.coefficient;
  return Polynomial::make_dim(0, List<Term>(&term, &term + 1));
}

PLAIT_API const Atom* as_atom(const Dim& dim) {
  const List<Term>& terms = Polynomial::terms_of(dim);
  if (Polynomial::constant_of(dim) != 0 || terms.size() != 1) return nullptr;
  return terms[0].coefficient == 1 && terms[0].factors.size() == 1 ? terms[0].factors[0].get() : nullptr;
}

PLAIT_API Axes axes_of(const Dim& dim) { return dim.is_constant() ? Axes() : Polynomial::of(dim)->axes; }

PLAIT_API Interval range_of(const Dim& dim) {
  const int64_t constant = Polynomial::constant_of(dim);
  return dim.is_constant() ? Interval{constant, constant} : Polynomial::of(dim)->summary.range;
}

PLAIT_API int complexity(const Dim& dim) { return dim.is_constant() ? 0 : Polynomial::of(dim)->summary.complexity; }

PLAIT_API std::uint64_t hash(const Dim& dim) {
  return dim.is_constant() ? mix(0, Polynomial::constant_of(dim)) : Polynomial::of(dim)->summary.hash;
}

PLAIT_API PLAIT_COLD void for_each_variable(const Dim& dim, Callback<void(const Atom&)> visit) {
  for (const Term& term : Polynomial::terms_of(dim)) {
    for (const Ref<const Atom>& atom : term.factors) {
      if (atom->is_variable()) visit(*atom);
      for_each_variable(atom->left, visit);
      for_each_variable(atom->right, visit);
    }
  }
}

PLAIT_API PLAIT_COLD Dim substitute(const Dim& dim, Callback<Dim(const Atom&)> replacement) {
  if (const Atom* atom = as_atom(dim)) return normal_form::substitute(*atom, replacement);
  int64_t constant = Polynomial::constant_of(dim);
  List<Term> terms;
  for (const Term& term : Polynomial::terms_of(dim)) {
    Dim monomial = 1;
    for (const Ref<const Atom>& atom : term.factors) monomial = monomial * normal_form::substitute(*atom, replacement);
    constant = checked_add(constant, checked_multiply(term.coefficient, Polynomial::constant_of(monomial)));
    normal_form::add_terms(terms, term.coefficient, monomial);
  }
  return Polynomial::make_dim(constant, std::move(terms));
}

PLAIT_API PLAIT_COLD Dim substitute_axes(const Dim& dim, const Dims& index) {
  if (axes_of(dim).empty()) return dim;
  return substitute(dim,
                    [&](const Atom& atom) { return atom.kind == Atom::Kind::axis ? index[atom.id] : to_dim(atom); });
}

PLAIT_API int64_t evaluate(const Dim& dim, Callback<int64_t(const Atom&)> value_of_variable) {
  int64_t sum = Polynomial::constant_of(dim);
  for (const Term& term : Polynomial::terms_of(dim)) {
    int64_t monomial = term.coefficient;
    for (const Ref<const Atom>& atom : term.factors) {
      monomial = checked_multiply(monomial, normal_form::evaluate(*atom, value_of_variable));
    }
    sum = checked_add(sum, monomial);
  }
  return sum;
}

}  // namespace plait::detail
