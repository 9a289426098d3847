#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <plait/core/ref.hpp>
#include <plait/stablehlo/verify/chlo.hpp>
#include <plait/stablehlo/verify/collectives.hpp>
#include <plait/stablehlo/verify/contraction.hpp>
#include <plait/stablehlo/verify/control.hpp>
#include <plait/stablehlo/verify/custom_call.hpp>
#include <plait/stablehlo/verify/elementwise.hpp>
#include <plait/stablehlo/verify/indexing.hpp>
#include <plait/stablehlo/verify/layout.hpp>
#include <plait/stablehlo/verify/numerical.hpp>
#include <plait/stablehlo/verify/other_dialects.hpp>
#include <plait/stablehlo/verify/reduction.hpp>
#include <plait/stablehlo/verify/typing.hpp>
#include <plait/stablehlo/verify/verify.hpp>

namespace plait::detail::hlo {
namespace verifying {

inline constexpr std::span<const Rule> families[] = {
    elementwise_rules, layout_rules,      indexing_rules,   reduction_rules, contraction_rules,  numerical_rules,
    control_rules,     custom_call_rules, collective_rules, chlo_rules,      other_dialect_rules};

struct KnownOp {
  const Rule* rule;
  Typing typing;
};

inline const KnownOp& known_op(const Operation& op) {
  static const auto& by_name = *forever([] {
    std::unordered_map<std::string, KnownOp> table;
    for (const std::span<const Rule> family : families) {
      for (const Rule& rule : family) {
        const KnownOp known{&rule, Typing(rule.typing)};
        for (const std::string_view name : words_in(rule.ops)) table.emplace(join({rule.dialect, ".", name}), known);
      }
    }
    return table;
  }());
  const auto found = by_name.find(op.name);
  if (found == by_name.end()) fail_at(op.position, {"expected an op of StableHLO or CHLO, found ", in_quotes(op.name)});
  return found->second;
}

inline bool is_return(const Operation& op) { return op.name.ends_with(".return") || op.name == "shape.assuming_yield"; }

inline void check_ending(const Region& region, const Position& owner) {
  if (region.operations.empty()) fail_at(owner, {"expected a region that ends with a return, found an empty one"});
  for (const Operation& op : region.operations) {
    const bool is_last = &op == &region.operations.back();
    if (is_last && !is_return(op)) fail_at(op, {"expected a return after it, found the end of the region"});
    if (!is_last && is_return(op)) fail_at(op, {"expected the end of the region after it, found another op"});
  }
}

class FunctionVerifier {
 public:
  FunctionVerifier(const Module& module, const Func& function)
      : module_(module), function_(function), constants_(function.types.size()) {}

  void run() {
    const Region& body = function_.body;
    if (const Types taken = function_.types_of(body.arguments); taken != function_.argument_types) {
      fail_at(function_.position,
              {"expected a body that takes ", to_string(function_.argument_types), ", found ", to_string(taken)});
    }
    check_ending(body, function_.position);
    visit(body);
    const Operation& last = body.operations.back();
    const Types returned = function_.types_of(last.operands);
    // Some exports end a function with stablehlo.return, which is as lenient about sizes as it is in a region.
    if (last.name == "func.return" ? returned != function_.result_types
                                   : !compatible(returned, function_.result_types)) {
      fail_at(last, {"expected the results of @", function_.name, ", ", to_string(function_.result_types), ", found ",
                     to_string(returned)});
    }
  }

 private:
  void visit(const Region& region) {
    for (const Operation& op : region.operations) {
      if (op.name == "func.return" && &region != &function_.body) {
        fail_at(op, {"expected stablehlo.return in a region, found the return of a function"});
      }
      infer_results(module_, op, function_.types, constants_);
      for (const Region& inner : op.regions) visit(inner);
      const Attribute& value = op.attributes.find("value");
      if (op.name.ends_with(".constant") && value.kind() == Attribute::Kind::dense &&
          value.type() == function_.types[op.results.front()]) {
        constants_[op.results.front()] = &value.dense();
      }
    }
  }

  const Module& module_;
  const Func& function_;
  std::vector<const Dense*> constants_;
};

}  // namespace verifying

PLAIT_API Types infer_results(const Module& module, const Operation& op, const Types& types,
                              std::span<const Dense* const> constants) {
  using namespace verifying;
  const auto& [rule, typing] = known_op(op);
  const verifying::Check c{module, op, types, constants};
  typing.check(c);
  c.expect(rule->regions == Rule::any_number || rule->regions == std::ssize(op.regions), {rule->regions, " regions"},
           {op.regions.size()});
  for (const Region& region : op.regions) check_ending(region, op.position);

  TypeRow results = rule->infer(c);
  c.expect(compatible(results, c.out), {"results of ", results}, {c.out});
  for (std::int64_t i = 0; i < results.count(); ++i) results[i] = merge(c.out[i], results[i], meet);
  return results;
}

PLAIT_API void verify(const Module& module) {
  for (const Func& function : module.functions()) {
    if (!function.is_declaration()) verifying::FunctionVerifier(module, function).run();
  }
}

}  // namespace plait::detail::hlo
