// The sizes of a program: its symbols, what is known of them, and which integer arrays are formulas in them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <plait/core/hash_index.hpp>
#include <plait/stablehlo/lower/array.hpp>

namespace plait::detail::hlo::lowering {

/// Where a call finds the value of a symbol.
struct Symbol {
  enum class Source : std::uint8_t {
    axis,           ///< The size of axis `position` of `argument`.
    element,        ///< Its element `position`, which must not be negative.
    positive_part,  ///< That element, or 0 if it is negative.
    negative_part,  ///< Its negation, or 0 if it is positive.
    formula,        ///< In earlier symbols.
  };

  Source source = Source::axis;
  int argument = 0;
  int64_t position = 0;
  Dim formula = {};
};

/// What each call is checked against. If there are `values`, they replace {0}, {1}... in the complaint.
struct Assertion {
  Requirement requirement;
  Dims values = {};
};

/// The complaint, with the values as far as `sizes` tells them.
std::string complaint_of(const Assertion& assertion, const Sizes* sizes = nullptr);
/// Throws if it does not hold.
void check(const Assertion& assertion, const Sizes& sizes);
/// The same array, on a node that has the assertions as its requirements.
Array guarded(const Array& x, std::span<const Assertion> assertions);

/// What the assertions so far imply.
struct Facts {
  /// By symbol: a formula in others that have none, and the least value.
  std::map<int, Dim> solutions;
  std::map<int, int64_t> least;
  /// The symbols that some solution may hold.
  std::set<int> mentioned;
  /// The latest other formulas that are not negative.
  Dims not_negative;
  std::vector<Assertion> assertions;
};

class Symbols {
 public:
  Dim add(const Symbol& source);
  const std::vector<Symbol>& sources() const { return sources_; }
  /// Each symbol, in the order of its id.
  Dims all() const;

  // Facts.

  /// Each throws if the fact is disproven, and otherwise has every call checked for it, whether or not any result
  /// depends on the op. Later ops rely on it. `equate` returns the plainest formula for both.
  Dim equate(const Dim& left, const Dim& right, Complaint complaint, const Dims& values = {});
  void require_at_most(const Dim& left, const Dim& right, Complaint complaint, const Dims& values = {});
  /// These are as the functions on Dims, but know the facts.
  bool proves_at_most(const Dim& left, const Dim& right) const;
  Dim min(const Dim& left, const Dim& right) const;
  Dim max(const Dim& left, const Dim& right) const;
  /// In the symbols that are not solved. An op's operands come like this.
  Dim plain(const Dim& size) const;
  Array plain(const Array& x) const;

  const Facts& facts() const { return facts_; }
  /// For leaving a region that may not run.
  void restore(Facts facts);

  // Integer arrays as formulas. Arithmetic on sizes is taken not to overflow 32 bits.

  /// The element of an integer or bool array at `index`, which may hold axis variables: so an affine iota gives an
  /// affine formula. What only running the program can tell is a value variable, the same one each time.
  Dim formula(const Array& x, const Dims& index);
  /// Of each element of a small array of a constant shape, in row-major order. Otherwise it throws.
  Dims formulas(const Array& x);
  /// Whether a formula is free of value variables.
  static bool is_known(const Dim& formula);
  /// The elements of `x`, if it is small and they are all known.
  std::optional<Dims> known(const Array& x);
  /// For what must be known. If it rests on elements of small integer arguments, each call reads those as sizes, which
  /// must not be negative unless `is_signed`. Throws if it rests on other data.
  Dims sizes(Callback<Dims()> formulas, bool is_signed = false);
  Dims sizes(const Array& x, bool is_signed = false);
  /// Lets `sizes` read from a parameter of the entry function.
  void offer(const Array& argument);
  /// Says that a parameter of a nested function always has the elements of `original`.
  void alias(const Array& parameter, const Array& original);

 private:
  class Reader;

  /// Formulas for elements of nodes.
  class Findings {
   public:
    struct Finding {
      NodeRef node;
      Dims index;
      Dim formula;
    };

    const Dim* find(const Node& node, const Dims& index) const;
    void add(const Node& node, const Dims& index, const Dim& formula);

    List<Finding> all;

   private:
    HashIndex index_;
  };

  void state(Assertion assertion);
  void learn_zero(const Dim& difference);
  void learn_not_negative(const Dim& difference);
  void read_arguments_behind(const NodeRef& node, bool is_signed);

  std::vector<Symbol> sources_;
  Facts facts_;
  /// The offered arguments, and the formulas of their elements once calls read them.
  std::map<const Node*, Dims> arguments_;
  /// Each keeps its key alive.
  std::map<const Node*, std::pair<NodeRef, NodeRef>> aliases_;
  /// An unknown's place is the id of its value variable.
  Findings findings_, unknowns_;
  bool met_long_formula_ = false;
};

}  // namespace plait::detail::hlo::lowering
