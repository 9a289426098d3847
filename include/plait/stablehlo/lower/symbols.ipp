// The symbols, and learning from assertions about them.
#pragma once

#include <plait/core/polynomial.hpp>
#include <plait/stablehlo/lower/layout.hpp>
#include <plait/stablehlo/lower/symbols.hpp>

namespace plait::detail::hlo::lowering {
namespace learning {

inline Dim symbol_numbered(int id) { return symbol(id, join({"n", id})); }

inline bool mentions(const Dim& dim, int id) {
  bool found = false;
  for_each_variable(dim,
                    [&](const Atom& atom) { found = found || (atom.kind == Atom::Kind::symbol && atom.id == id); });
  return found;
}

/// The atom of that kind that `term` is a multiple of, or null.
inline const Atom* lone(const Term& term, Atom::Kind kind) {
  return term.factors.size() == 1 && term.factors[0]->kind == kind ? term.factors[0].get() : nullptr;
}

/// The term of the latest symbol that `difference == 0` can be solved for, or null.
inline const Term* solvable_term(const Dim& difference) {
  constexpr int longest_solution = 16;
  if (complexity(difference) > longest_solution) return nullptr;
  const Term* best = nullptr;
  for (const Term& term : Polynomial::terms_of(difference)) {
    const Atom* atom = lone(term, Atom::Kind::symbol);
    if (atom == nullptr || (term.coefficient != 1 && term.coefficient != -1)) continue;
    const Dim solution = (to_dim(term) - difference) * term.coefficient;
    // Rules take a symbol not to be negative, and would lose that fact with it.
    const bool keeps_sign = Polynomial::terms_of(solution).size() <= 1 || proves_at_most(0, solution);
    if (mentions(solution, atom->id) || !keeps_sign) continue;
    if (best == nullptr || best->factors[0]->id < atom->id) best = &term;
  }
  return best;
}

}  // namespace learning

PLAIT_API std::string complaint_of(const Assertion& assertion, const Sizes* sizes) {
  std::string text = assertion.requirement.complaint;
  for (int at = 0; at < assertion.values.size(); ++at) {
    const Dim& value = assertion.values[at];
    const std::string mark = join({"{", at, "}"}), shown = detail::to_string(sizes ? evaluate(value, *sizes) : value);
    for (std::size_t place = 0; (place = text.find(mark, place)) != std::string::npos; place += shown.size()) {
      text.replace(place, mark.size(), shown);
    }
  }
  return text;
}

PLAIT_API void check(const Assertion& assertion, const Sizes& sizes) {
  const Requirement& fact = assertion.requirement;
  if (assertion.values.empty()) return detail::check(fact, sizes);
  const int64_t left = evaluate(fact.left, sizes), right = evaluate(fact.right, sizes);
  if (fact.relation == Requirement::Relation::equal ? left != right : left > right)
    fail({complaint_of(assertion, &sizes)});
}

PLAIT_API Array guarded(const Array& x, std::span<const Assertion> assertions) {
  if (assertions.empty()) return x;
  const Ref<Node> node = make<Node>(*reindex(x, x.shape(), identity_map(x.rank())).node());
  for (const Assertion& assertion : assertions) {
    node->requirements.push_back(assertion.requirement);
    node->requirements.back().complaint = complaint_of(assertion);
  }
  return Array(node);
}

PLAIT_API Dim Symbols::add(const Symbol& source) {
  sources_.push_back(source);
  return learning::symbol_numbered(static_cast<int>(sources_.size()) - 1);
}

PLAIT_API Dims Symbols::all() const {
  Dims symbols;
  while (symbols.size() < std::ssize(sources_)) symbols.push_back(learning::symbol_numbered(symbols.size()));
  return symbols;
}

PLAIT_API Dim Symbols::plain(const Dim& size) const {
  if (size.is_constant() || facts_.solutions.empty()) return size;
  const auto is_solved = [&](const Atom& atom) {
    return atom.kind == Atom::Kind::symbol && facts_.solutions.contains(atom.id);
  };
  bool changes = false;
  for_each_variable(size, [&](const Atom& atom) { changes = changes || is_solved(atom); });
  if (!changes) return size;
  return substitute(size,
                    [&](const Atom& atom) { return is_solved(atom) ? facts_.solutions.at(atom.id) : to_dim(atom); });
}

PLAIT_API Array Symbols::plain(const Array& x) const {
  if (facts_.solutions.empty()) return x;
  Dims shape = x.shape();
  for (Dim& size : shape) size = plain(size);
  return with_shape(x, shape);
}

PLAIT_API bool Symbols::proves_at_most(const Dim& left, const Dim& right) const {
  const Dim room = plain(right) - plain(left);
  if (room.is_constant()) return room.value() >= 0;
  const auto is_never_negative = [&](const Dim& dim) {
    // Each symbol is counted from its least value.
    return detail::proves_at_most(0, substitute(dim, [&](const Atom& atom) {
                                    const auto least = facts_.least.find(atom.id);
                                    const bool is_raised =
                                        atom.kind == Atom::Kind::symbol && least != facts_.least.end();
                                    return to_dim(atom) + (is_raised ? least->second : 0);
                                  }));
  };
  if (is_never_negative(room)) return true;
  for (const Dim& known : facts_.not_negative) {
    if (detail::proves_at_most(plain(known), room)) return true;
  }
  return false;
}

PLAIT_API Dim Symbols::min(const Dim& left, const Dim& right) const {
  if (proves_at_most(left, right)) return plain(left);
  return proves_at_most(right, left) ? plain(right) : plait::min(plain(left), plain(right));
}

PLAIT_API Dim Symbols::max(const Dim& left, const Dim& right) const {
  if (proves_at_most(left, right)) return plain(right);
  return proves_at_most(right, left) ? plain(left) : plait::max(plain(left), plain(right));
}

PLAIT_API void Symbols::state(Assertion assertion) {
  const Requirement& fact = assertion.requirement;
  const bool is_equality = fact.relation == Requirement::Relation::equal;
  if (proves_at_most(fact.right + 1, fact.left) || (is_equality && proves_at_most(fact.left + 1, fact.right))) {
    if (!is_equality || !assertion.values.empty()) fail({complaint_of(assertion)});
    fail({fact.complaint, " is ", detail::to_string(fact.left), " and ", detail::to_string(fact.right)});
  }
  const Dim difference = fact.right - fact.left;
  facts_.assertions.push_back(std::move(assertion));
  is_equality ? learn_zero(difference) : learn_not_negative(difference);
}

PLAIT_API Dim Symbols::equate(const Dim& left, const Dim& right, Complaint complaint, const Dims& values) {
  Dim one = plain(left);
  const Dim other = plain(right);
  if (one == other) return one;
  state({{one, Requirement::Relation::equal, other, complaint()}, values});
  return complexity(plain(other)) < complexity(plain(one)) ? plain(other) : plain(one);
}

PLAIT_API void Symbols::require_at_most(const Dim& left, const Dim& right, Complaint complaint, const Dims& values) {
  if (proves_at_most(left, right)) return;
  state({{plain(left), Requirement::Relation::at_most, plain(right), complaint()}, values});
}

PLAIT_API void Symbols::learn_zero(const Dim& difference) {
  if (const Term* term = learning::solvable_term(difference)) {
    const int id = term->factors[0]->id;
    const Dim solution = (to_dim(*term) - difference) * term->coefficient;
    facts_.solutions[id] = solution;
    for_each_variable(solution, [&](const Atom& atom) { facts_.mentioned.insert(atom.id); });
    if (facts_.mentioned.contains(id)) {
      for (auto& [other, formula] : facts_.solutions) formula = plain(formula);
    }
    return learn_not_negative(solution - facts_.least[id]);
  }
  // From n == 2*(n/2), a new symbol for the quotient makes n twice that.
  for (const Term& term : Polynomial::terms_of(difference)) {
    const Atom* quotient = learning::lone(term, Atom::Kind::quotient);
    if (quotient == nullptr || !quotient->right.is_constant() || !proves_at_most(0, quotient->left)) continue;
    const Dim next = learning::symbol_numbered(static_cast<int>(sources_.size()));
    const Dim renamed = difference - to_dim(term) + term.coefficient * next;
    const Term* solved = learning::solvable_term(renamed);
    if (solved == nullptr || term.coefficient == 1 || term.coefficient == -1) continue;
    add({.source = Symbol::Source::formula, .formula = to_dim(*quotient)});
    return learn_zero(renamed);
  }
}

PLAIT_API void Symbols::learn_not_negative(const Dim& difference) {
  if (proves_at_most(0, difference)) return;
  const List<Term>& terms = Polynomial::terms_of(difference);
  if (terms.size() == 1 && terms[0].coefficient > 0 && learning::lone(terms[0], Atom::Kind::symbol) != nullptr) {
    const Dim least = -(Dim(Polynomial::constant_of(difference)) / terms[0].coefficient);
    facts_.least[terms[0].factors[0]->id] = least.value();
    return;
  }
  // Every proof that fails looks at them all.
  constexpr int most_kept = 8;
  if (facts_.not_negative.push_back(difference) == most_kept) facts_.not_negative.erase(0);
}

PLAIT_API void Symbols::restore(Facts facts) {
  if (facts.assertions.size() != facts_.assertions.size()) findings_ = {};
  facts_ = std::move(facts);
}

}  // namespace plait::detail::hlo::lowering
