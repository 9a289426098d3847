// Random graphs on the CPU. PLAIT_FIRST_SEED and PLAIT_SEED_COUNT choose the seeds.
#include <doctest/doctest.h>

#include <algorithm>
#include <fstream>
#include <set>

#include <plait/runtime/report.hpp>

#include "trials/problem.hpp"
#include "trials/trial.hpp"

namespace trials {
namespace {

/// The sentences in a source of the planner, which are its reasons. So a new rule must be reached too.
std::vector<std::string> reasons_in(const std::string& file) {
  std::ifstream source(PLAIT_TESTS "/../include/plait/plan/" + file);
  std::vector<std::string> reasons;
  for (std::string code, quoted; std::getline(source, code, '"') && std::getline(source, quoted, '"');) {
    reasons.push_back(quoted);
  }
  REQUIRE(reasons.size() > 3);
  return reasons;
}

void note_plan(const Recipe& recipe, std::set<std::string>& seen) {
  Problem problem(recipe, Device::cpu(), INT64_MAX);
  const Explanation explanation = compile_body(problem.parameters, problem.body)->explain(problem.actuals(), {});
  const Report& report = report_of(explanation);
  for (const auto& decision : report.decisions) seen.insert(decision.decision.reason);
  for (const auto& kernel : report.kernels) seen.insert(kernel.schedule);
  for (const NodeRef& node : report.executable->plan().graph.nodes) {
    if (node->kind == NodeKind::map)
      seen.insert(join({"op ", name_at(*node->program, node->program->results[0]), "."}));
    if (node->reducer != nullptr) seen.insert(join({"op ", node->reducer->name, "."}));
    seen.insert(join({name_of(node->kind), " of ", name_of(node->type)}));
  }
}

Outcome on_cpu(const Recipe& recipe) { return run_trial(recipe, Device::cpu()); }

}  // namespace

TEST_CASE("random graphs agree with the oracle") { try_seeds(Seeds(3'000), {}, on_cpu); }

TEST_CASE("the usual seeds reach every op, type, rule and schedule") {
  std::set<std::string> seen;
  for (std::uint64_t seed = 0; seed < 3'000; ++seed) {
    if (usual_style(seed) == Style::exact) note_plan({.seed = seed}, seen);
  }
  std::vector<std::string> wanted = {"no elements",   "one element", "in tiles of", "; then",         "scan along",
                                     "scan in order", "each in",     "scatter of",  "its own kernel", "with copies"};
  for (const char* file : {"rules.ipp", "plan.ipp"}) std::ranges::copy(reasons_in(file), std::back_inserter(wanted));
  for (const Program& op : all_op_programs()) {
    if (std::string_view(op.code[0].op->name) != "copy") wanted.push_back(join({"op ", op.code[0].op->name, "."}));
    for (const char* kind : {"map", "reduce", "concat", "take"})
      wanted.push_back(join({kind, " of ", name_of(op.inputs[0])}));
  }
  for (const char* name : {"sum", "prod", "min", "max", "any", "all", "argmin", "argmax", "matmul", "peak", "three"}) {
    wanted.push_back(join({"op ", name, "."}));
  }
  for (const std::string& words : std::set(wanted.begin(), wanted.end())) {
    const auto has_them = [&](const std::string& text) { return text.find(words) != std::string::npos; };
    CHECK_MESSAGE(std::ranges::any_of(seen, has_them), words);
  }
}

TEST_CASE("a failure shrinks to a few nodes") {
  // It stands for a fault in scans.
  const auto judge = [](const Recipe& recipe) {
    Problem problem(recipe, Device::cpu(), 1'000);
    compile_body(problem.parameters, problem.body);
    const Graph graph = graph_of(problem.traced);
    const bool has_scan = std::ranges::any_of(graph.nodes, [](const NodeRef& x) { return x->kind == NodeKind::scan; });
    return Outcome{has_scan ? "a scan" : "", problem.node_count()};
  };
  std::vector<int> sizes;
  for (std::uint64_t seed = 0; sizes.size() < 9; ++seed) {
    const Outcome first = judge({.seed = seed});
    if (!first.fault.empty() && first.nodes >= 30) sizes.push_back(shrunk({.seed = seed}, judge).nodes);
  }
  std::ranges::sort(sizes);
  CHECK(sizes[sizes.size() / 2] <= 8);
}

TEST_SUITE("slow") {
  TEST_CASE("many more random graphs agree with the oracle") {
    Seeds seeds(10'000);
    seeds.first += 2'000'000;
    try_seeds(seeds, {}, on_cpu);
  }
}

}  // namespace trials
