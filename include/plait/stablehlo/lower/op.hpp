// An op as its rule sees it, and the table of rules.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <plait/graph/graph.hpp>
#include <plait/stablehlo/lower/layout.hpp>
#include <plait/stablehlo/lower/symbols.hpp>
#include <plait/stablehlo/lower/value.hpp>
#include <plait/stablehlo/syntax/module.hpp>

namespace plait::detail::hlo::lowering {

class Scope;

/// A region as a function of its own, for a loop or a branch to plan and run.
struct Nested {
  /// It has no data nodes, and its results are `flatten(results)`. Its parameters are the parts of the arguments that
  /// vary, and then `captured`. What the region requires of sizes is among its requirements, and not the caller's.
  Graph graph;
  int parameter_count = 0;
  /// What it reads from around it, constants in memory included.
  Arrays captured;
  /// Models for `unflatten`, and for the shapes.
  Values results;
  /// The graph shares the caller's symbols: evaluated, these are the Sizes to run it with.
  Dims symbols;
};

/// The program has been verified, though a custom call or a composite may have any operands and results. Whatever Error
/// a rule throws gains the file, line, column and name of its op, so `fail({...})` is all that it needs.
struct Op {
  /// These throw if there are too few.
  const Value& operator[](std::size_t operand) const;
  const Type& result_type(std::size_t result = 0) const;
  /// An element of an operand that holds sizes.
  Dim size(std::size_t operand, int element = 0) const;
  /// The declared types of a region's arguments.
  Types argument_types(const Region& region) const;

  /// Symbols::equate and require_at_most, with a complaint that names the op and then `what`.
  Dim equate(const Dim& left, const Dim& right, Words what) const;
  void require_at_most(const Dim& left, const Dim& right, Words what) const;
  /// Requires that the tensors have one shape, apart from those of rank 0, and gives them one formula for it.
  Values aligned(Values tensors) const;

  /// Lowers a region in place, on arguments of its declared types.
  Values run(const Region& region, const Values& arguments) const;
  /// Lowers a region over scalars in place, for each element of arguments that have one shape or rank 0. The results
  /// have that shape. Arguments are converted to the declared element types. Throws if it has a loop or the like.
  Values run_on_elements(const Region& region, const Values& arguments) const;
  /// Lowers a region apart. Only the element types and shapes of the arguments matter, unless `is_fixed` says that one
  /// always has the value that is given: then it is no parameter, and is captured if it must be. Sizes stay known so.
  Nested nest(const Region& region, const Values& arguments, const std::vector<bool>& is_fixed = {}) const;
  /// Lowers a function of the module in place.
  Values call(std::string_view function, const Values& arguments) const;

  const Operation& syntax;
  /// Of the op; but for the rule of a composite, its `composite_attributes`.
  const Dictionary& attributes;
  Values operands;
  Types result_types;
  Symbols& symbols;
  Scope& scope;
};

/// What is done around a rule. Either way, each result's shape is then checked against its declared type.
enum class Sees : std::uint8_t {
  /// Quantized operands come dequantized, and each result is converted to its declared element type. So a rule may
  /// answer in a wider type, and need not know of small floats, small integers or quantization.
  numbers,
  /// Operands come as they are, and a result's parts must already be in the declared type's carrier: for ops that move
  /// elements or run regions.
  storage,
};

using Rule = std::function<Values(const Op&)>;

/// A name is that of an op, "stablehlo.add"; of a custom call's target, "@shape_assertion"; or of a composite that has
/// a better lowering than its decomposition, "composite chlo.erf".
class Rules {
 public:
  struct Entry {
    Rule rule;
    Sees sees = Sees::numbers;
  };

  void add(std::string name, Sees sees, Rule rule);
  /// Null if there is none.
  const Entry* find(std::string_view name) const;
  const auto& entries() const { return entries_; }

 private:
  std::map<std::string, Entry, std::less<>> entries_;
};

/// Every family's rules. It is defined in rules/families.ipp.
const Rules& all_rules();

}  // namespace plait::detail::hlo::lowering
