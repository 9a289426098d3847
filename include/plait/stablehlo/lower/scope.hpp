// The walk over a module, which gives each op to its rule.
#pragma once

#include <vector>

#include <plait/stablehlo/lower/lower.hpp>
#include <plait/stablehlo/lower/op.hpp>

namespace plait::detail::hlo::lowering {

class Scope {
 public:
  struct Visit {
    std::string name;
    const Operation* op = nullptr;
    Types types;
    Values operands;
  };

  Scope(const Module& lowered, const LowerOptions& chosen) : module(lowered), options(chosen) {}

  Values call(const Func& function, const Values& arguments);
  /// Does `work` with `function` as the one that is being lowered.
  Values within(const Func& function, Callback<Values()> work);
  /// Of the function that is being lowered.
  Values run(const Region& region, const Values& arguments);
  Nested nest(const Region& region, const Values& arguments, const std::vector<bool>& is_fixed);
  Types types_of(const ValueIds& values) const { return frame_->function.types_of(values); }

  /// Runs a rule, and does what its entry asks for around it.
  Values apply(const Rules::Entry& entry, Op op);
  /// Notes a check, if they are kept.
  void visit_check(const std::string& name, const Op& op);

  const Module& module;
  const LowerOptions& options;
  Symbols symbols;
  std::vector<Visit> checks;

 private:
  struct Frame {
    const Func& function;
    Values values;
  };

  void lower(const Operation& syntax);
  /// Gives a value the element type, and requires the sizes, of the type that is declared for it.
  Value conform(Value value, const Type& type, const Operation& syntax);

  Frame* frame_ = nullptr;
  /// Of calls and regions; and of those regions that are functions of their own.
  int depth_ = 0, nesting_ = 0;
  int64_t op_count_ = 0, first_node_ = NodeCount::made;
};

}  // namespace plait::detail::hlo::lowering
