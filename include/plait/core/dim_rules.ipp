// What the ring cannot do for a Dim: proving inequalities, and simplifying quotients, minima and maxima with them.
#pragma once

#include <utility>

#include <plait/core/polynomial.hpp>

namespace plait {
namespace detail::dim_rules {

/// Whether its numbers are so small that a rule may multiply them without overflow.
inline PLAIT_COLD bool is_modest(const Dim& dim) {
  const auto modest = [](int64_t number) { return number > -(1 << 30) && number < 1 << 30; };
  for (const Term& term : Polynomial::terms_of(dim)) {
    if (!modest(term.coefficient)) return false;
  }
  return modest(Polynomial::constant_of(dim));
}

/// The operation that `term` is a multiple of, if the rules can open it up; otherwise null.
inline PLAIT_COLD const Atom* operation_in(const Term& term) {
  const Atom& atom = *term.factors[0];
  if (term.factors.size() > 1 || atom.is_variable() || !is_modest(atom.left) || !is_modest(atom.right)) return nullptr;
  return atom.kind != Atom::Kind::quotient || atom.right.is_constant() ? &atom : nullptr;
}

/// Ranges lose the link between `n` and `n / 2`, so this replaces up to `depth` operations by bounds on them.
inline PLAIT_COLD bool is_never_negative(const Dim& dim, int depth) {
  const Interval range = range_of(dim);
  if (range.low >= 0) return true;
  if (range.high < 0 || depth == 0 || !is_modest(dim)) return false;
  const List<Term>& terms = Polynomial::terms_of(dim);
  for (int at = terms.size() - 1; at >= 0; --at) {
    const Atom* atom = operation_in(terms[at]);
    if (atom == nullptr) continue;
    const int64_t factor = terms[at].coefficient;
    const Dim rest = dim - to_dim(terms[at]);
    if (atom->kind == Atom::Kind::quotient) {
      // a - slack <= c * (a / c) <= a; and an integer is not negative if c times it is at least -slack.
      const Dim slack = atom->right - 1;
      return is_never_negative(atom->right * rest + factor * (factor > 0 ? atom->left - slack : atom->left) + slack,
                               depth - 1);
    }
    const bool either_will_do = (atom->kind == Atom::Kind::larger) == (factor > 0);
    if (is_never_negative(rest + factor * atom->left, depth - 1) == either_will_do) return either_will_do;
    return is_never_negative(rest + factor * atom->right, depth - 1);
  }
  return false;
}

/// A dividend as `whole * divisor + rest`.
struct Division {
  Dim whole, rest;
};

/// Pulls out the terms that `divisor` divides. Its coefficient is positive, and it may have no factors.
inline PLAIT_COLD Division split(const Dim& dividend, const Term& divisor) {
  const int64_t constant = Polynomial::constant_of(dividend);
  Dim whole = divisor.factors.empty() ? checked_divide(constant, divisor.coefficient) : 0;
  for (const Term& term : Polynomial::terms_of(dividend)) {
    if (term.coefficient % divisor.coefficient != 0) continue;
    Term share{term.coefficient / divisor.coefficient, {}};
    int cancelled = 0;
    for (const Ref<const Atom>& atom : term.factors) {
      if (cancelled < divisor.factors.size() && to_dim(*atom) == to_dim(*divisor.factors[cancelled])) {
        ++cancelled;
      } else {
        share.factors.push_back(atom);
      }
    }
    if (cancelled == divisor.factors.size()) whole = whole + to_dim(share);
  }
  return {.whole = whole, .rest = dividend - whole * to_dim(divisor)};
}

/// The quotient as a range of one value, if it has just one; otherwise as a wider range.
inline PLAIT_COLD Interval quotient_range(const Dim& left, const Dim& right) {
  if (proves_at_most(0, left) && proves_at_most(left, right - 1)) return {.low = 0, .high = 0};
  return range_of(left) / range_of(right);
}

/// The greatest common divisor of `divisor` and the coefficients that are no smaller than that of `least`.
inline PLAIT_COLD int64_t common_factor(const Dim& dim, const Term& least, int64_t divisor) {
  for (const Term& term : Polynomial::terms_of(dim)) {
    if (least.coefficient != -1 && term.coefficient / least.coefficient == 0) continue;
    for (int64_t other = term.coefficient; other != 0; std::swap(divisor, other)) divisor %= other;
    if (divisor < 0) divisor = -divisor;
  }
  return divisor;
}

/// No term of `left` is a multiple of `divisor`, which is above 1.
inline PLAIT_COLD Dim divide_by_constant(const Dim& left, int64_t divisor) {
  for (const Term& term : Polynomial::terms_of(left)) {
    // (8*i + j) / 24 is i / 3 when j < 8.
    const int64_t factor = common_factor(left, term, divisor);
    if (factor == 1) continue;
    const auto [whole, rest] = split(left, {factor, {}});
    const Interval carry = quotient_range(rest, factor);
    if (carry.low == carry.high) return (whole + carry.low) / (divisor / factor);
  }
  for (const Term& term : Polynomial::terms_of(left)) {
    // (a / b + r) / c is (a + b*r) / (b*c).
    const Atom* inner = operation_in(term);
    if (inner == nullptr || inner->kind != Atom::Kind::quotient || term.coefficient != 1) continue;
    if (!is_modest(left) || !is_modest(divisor)) break;
    return (inner->left + inner->right * (left - to_dim(term))) / (inner->right * divisor);
  }
  return operation(Atom::Kind::quotient, left, divisor);
}

inline PLAIT_COLD Dim divide(const Dim& left, const Dim& right) {
  if (right == 0) fail({"size arithmetic divides by zero: ", to_string(left), " / 0"});
  if (right == 1) return left;
  if (left == right) return 1;
  const List<Term>& terms = Polynomial::terms_of(right);
  const Term leading = terms.empty() ? Term{right.value(), {}} : terms[0];
  if (leading.coefficient < 0) return divide(-left, -right);

  const auto [whole, rest] = to_dim(leading) == right ? split(left, leading) : Division{.whole = 0, .rest = left};
  if (rest == 0) return whole;
  if (const Interval range = quotient_range(rest, right); range.low == range.high) return whole + range.low;
  return whole +
         (terms.empty() ? divide_by_constant(rest, right.value()) : operation(Atom::Kind::quotient, rest, right));
}

inline PLAIT_COLD Dim extreme(Atom::Kind kind, const Dim& left, const Dim& right) {
  if (proves_at_most(left, right)) return kind == Atom::Kind::smaller ? left : right;
  if (proves_at_most(right, left)) return kind == Atom::Kind::smaller ? right : left;
  if (left.is_constant()) return extreme(kind, right, left);
  // max(max(n, 0) - 2, 0) is max(n - 2, 0), so a chain of windows stays one level deep.
  const List<Term>& terms = Polynomial::terms_of(left);
  const Atom* inner = terms.size() == 1 && terms[0].coefficient == 1 ? operation_in(terms[0]) : nullptr;
  if (right.is_constant() && inner != nullptr && inner->kind == kind && is_modest(left)) {
    const int64_t shift = Polynomial::constant_of(left);
    const auto [bound, rest] =
        inner->left.is_constant() ? std::pair(inner->left, inner->right) : std::pair(inner->right, inner->left);
    if (bound.is_constant()) return extreme(kind, rest + shift, extreme(kind, bound + shift, right));
  }
  return Polynomial::compare(left, right) > 0 ? operation(kind, right, left) : operation(kind, left, right);
}

}  // namespace detail::dim_rules

PLAIT_API Dim operator/(const Dim& left, const Dim& right) {
  if (left.is_constant() && right.is_constant()) return detail::checked_divide(left.value(), right.value());
  return detail::dim_rules::divide(left, right);
}

PLAIT_API Dim operator%(const Dim& left, const Dim& right) { return left - left / right * right; }

PLAIT_API Dim min(const Dim& left, const Dim& right) {
  if (left.is_constant() && right.is_constant()) return detail::lesser(left.value(), right.value());
  return detail::dim_rules::extreme(detail::Atom::Kind::smaller, left, right);
}

PLAIT_API Dim max(const Dim& left, const Dim& right) {
  if (left.is_constant() && right.is_constant()) return detail::greater(left.value(), right.value());
  return detail::dim_rules::extreme(detail::Atom::Kind::larger, left, right);
}

PLAIT_API bool detail::proves_at_most(const Dim& left, const Dim& right) {
  if (left.is_constant() && right.is_constant()) return left.value() <= right.value();
  const int64_t high = range_of(left).high, low = range_of(right).low;
  if ((high <= low && high != Interval::unbounded && low > -Interval::unbounded) || left == right) return true;
  return dim_rules::is_modest(left) && dim_rules::is_modest(right) && dim_rules::is_never_negative(right - left, 4);
}

PLAIT_API bool detail::proves_different(const Dim& left, const Dim& right) {
  if (left == right) return false;
  if (left.is_constant() && right.is_constant()) return true;
  return proves_at_most(left + 1, right) || proves_at_most(right + 1, left);
}

}  // namespace plait
