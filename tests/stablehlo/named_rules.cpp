// The verifier does not know the targets of custom calls or the names of composites, so their rules meet any signature.
#include <fmt/ranges.h>

#include <plait/stablehlo.hpp>
#include <plait/stablehlo/lower/op.hpp>

#include "text.hpp"
#include "trials/random.hpp"

namespace {

using Types = std::vector<std::string>;

Types random_types(trials::Random& random, int count, const std::string& usual) {
  Types types;
  while (std::ssize(types) < count) {
    const char* other = random.among({"tensor<i1>", "tensor<i32>", "tensor<0xi32>", "tensor<1xi64>", "tensor<2xui64>",
                                      "tensor<f32>", "tensor<?xf64>", "tensor<2x2xf32>", "tensor<2x2xcomplex<f32>>",
                                      "tensor<2xf8E5M2>", "tensor<2xi4>", "tuple<>", "!stablehlo.token"});
    types.emplace_back(!usual.empty() && random.one_in(2) ? usual : other);
  }
  return types;
}

/// It has every attribute that any of the rules asks for.
std::string program_with(std::string_view rule, const Types& operands, const Types& results) {
  std::vector<std::string> names, arguments, returned;
  for (const std::string& type : operands) {
    arguments.push_back(fmt::format("{}: {}", names.emplace_back(fmt::format("%x{}", names.size())), type));
  }
  while (returned.size() < results.size()) returned.push_back(fmt::format("%y{}", returned.size()));
  const std::string op = rule.starts_with("@") ? fmt::format("custom_call {}({})", rule, fmt::join(names, ", "))
                                               : fmt::format("composite \"{}\" {}", rule.substr(rule.find(' ') + 1),
                                                             fmt::join(names, ", "));
  return fmt::format(R"(
    func.func @main({arguments}) -> ({results}) {{
      {returned} {equals} stablehlo.{op} {{
        decomposition = @main, composite_attributes = {{k = 1}}, called_computations = [@above],
        rng_algorithm = #stablehlo<rng_algorithm DEFAULT>, mhlo.attributes = {{k = 1}},
        mhlo.backend_config = {{uplo = 76, side = 76, diag = 78, trans_x = 78, reduction_dim = 0, top_k = 1}}
      }} : ({operands}) -> ({results})
      "func.return"({returned}) : ({results}) -> ()
    }}
    func.func @above(%a: tensor<f32>, %b: tensor<f32>) -> tensor<i1> {{
      %c = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
      return %c : tensor<i1>
    }})",
                     fmt::arg("arguments", fmt::to_string(fmt::join(arguments, ", "))), fmt::arg("op", op),
                     fmt::arg("operands", fmt::to_string(fmt::join(operands, ", "))),
                     fmt::arg("results", fmt::to_string(fmt::join(results, ", "))),
                     fmt::arg("returned", fmt::to_string(fmt::join(returned, ", "))),
                     fmt::arg("equals", results.empty() ? "" : "="));
}

}  // namespace

TEST_CASE("a rule that goes by a name takes any operands and results, or refuses them") {
  std::vector<std::string> rules = {"@check.eq", "@check.expect_eq"};
  for (const auto& [name, entry] : plait::detail::hlo::lowering::all_rules().entries()) {
    if (name.starts_with("@") || name.starts_with("composite ")) rules.push_back(name);
  }
  trials::Random random(0);
  int loaded = 0;
  for (const std::string& rule : rules) {
    for (int trial = 0; trial < 400; ++trial) {
      const std::string usual = random_types(random, 1, "")[0];
      const Types operands = random_types(random, random.among({0, 1, 1, 2, 2, 3, 7}), usual);
      const std::string text = program_with(rule, operands, random_types(random, random.among({0, 1, 1, 2}), usual));
      INFO(text);
      REQUIRE_NOTHROW(plait::detail::hlo::read_verified(text, "text"));
      CHECK_NOTHROW(loaded += error_of([&] { plait::stablehlo::parse(text); }) == "" ? 1 : 0);
    }
  }
  CHECK(loaded > std::ssize(rules));
}

TEST_CASE("a missing operand is named") {
  const std::string text = program_with("composite chlo.mulhi", {"tensor<i32>"}, {"tensor<i32>"});
  CHECK(error_of([&] { plait::stablehlo::parse(text); }) == doctest::Contains("expected at least 2 operands, found 1"));
}
