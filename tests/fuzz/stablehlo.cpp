// StableHLO's reader and all that follows it. What the verifier accepts is planned, explained, written and run.
#include <algorithm>

#include <plait/cuda.hpp>
#include <plait/graph/custom.hpp>
#include <plait/runtime/report.hpp>
#include <plait/stablehlo/load/loaded.hpp>
#include <plait/stablehlo/write/write.hpp>

#include "stablehlo_seeds.hpp"
#include "trials/compare.hpp"
#include "trials/random.hpp"

namespace fuzz {
namespace {

using namespace plait;
using namespace plait::detail;

/// The oracle stores every node, so these bound its work too.
constexpr int64_t most_elements = 1 << 12, most_bytes = 1 << 15, most_steps = 3'000;

/// Small integers. An argument that is too large to fill is one element, repeated.
ElementsRef argument_for(const hlo::Port& port, const Sizes& symbols, trials::Random& random) {
  Shape shape;
  for (const Dim& size : port.shape) {
    shape.push_back(std::max<int64_t>(evaluate(size, symbols), 0));
  }
  const bool is_large = element_count(shape) > most_elements;
  ElementsRef elements = allocate(port.stored, is_large ? Shape{} : shape);
  visit(port.stored, [&]<class T>(T) {
    for (T& value : std::span(reinterpret_cast<T*>(elements->buffer.data), static_cast<std::size_t>(elements->count))) {
      value = static_cast<T>(random.one_in(8) ? -random.below(3) : random.below(5));
    }
  });
  if (!is_large) return elements;
  Buffer repeated{port.stored, elements->buffer.data, shape, shape};
  for (int axis = 0; axis < shape.size(); ++axis) repeated.strides[axis] = 0;
  return make<const Elements>(repeated, elements);
}

/// Whether it has only one right answer. A float's sum has many, and so has a sort with a comparator that lies.
bool is_exact(const Graph& graph) {
  return std::ranges::all_of(graph.nodes, [](const NodeRef& node) {
    if (node->reducer != nullptr) return !is_floating(node->type) && !node->reducer->keeps_order;
    if (node->kind == NodeKind::call) {
      const Opaque& step = *node->custom->as_opaque();
      const auto has_exact_plan = [](const Subplan& part) { return is_exact(part.executable->plan().graph); };
      if (step.as_update() != nullptr) return is_exact(step.as_update()->body) && !step.as_update()->is_disjoint;
      return !step.subplans().empty() && std::ranges::all_of(step.subplans(), has_exact_plan);
    }
    if (node->kind != NodeKind::map) return true;
    // The sign and the payload of a NaN are not specified, and these show them.
    const std::string_view op = node->program->code.back().op != nullptr ? node->program->code.back().op->name : "";
    return is_exact(*node->program) && op != "bitcast" && op != "signbit" && op != "copysign";
  });
}

void run(const hlo::Loaded& program, const std::vector<Actual>& actuals) {
  int64_t steps = 0;
  Options options{.threads = 1, .max_bytes = most_bytes, .cancelled = [&] { return ++steps > most_steps; }};
  std::vector<ElementsRef> expected(program.lowered().results.size()), found = expected;
  if (!accepts([&] { program.call_reference(actuals, expected, options); })) return;

  options.max_bytes = 1 << 26;
  steps = 0;
  const bool is_known = is_exact(program.lowered().graph);
  if (!accepts([&] { program.call(actuals, found, options); })) return require(!is_known, "only the oracle runs it");
  for (std::size_t at = 0; is_known && at < found.size(); ++at) {
    const std::string difference = trials::first_difference(*found[at], *expected[at]);
    require(difference.empty(), join({"in result ", at, ", ", difference}));
  }
}

}  // namespace

std::vector<std::string> seeds() {
  is_promising = [](std::string_view input) { return accepts([&] { hlo::read_verified(input, "input"); }); };
  std::vector<std::string> all = sliced_programs();
  for (const std::string& slice : sliced_programs()) {
    if (const std::string open = with_open_sizes(slice); open != slice && is_promising(open)) all.push_back(open);
  }
  for (const char* file : {"/command/stored.mlir", "/command/standalone.mlir", "/fuzz/every_form.mlir"}) {
    all.push_back(contents_of(PLAIT_TESTS + std::string(file)));
  }
  return all;
}

bool feed(std::string_view input) {
  std::shared_ptr<const hlo::Module> module;
  if (!accepts([&] { module = hlo::read_verified(input, "input"); })) return false;
  accepts([&] {
    const hlo::Loaded program(module, {.keeps_checks = true});
    trials::Random random(input.size());
    std::string written;
    if (accepts([&] { written = hlo::write(program.lowered(), {.simplify = random.one_in(2)}); })) {
      try {
        hlo::read_verified(written, "written");
      } catch (const Error& error) {
        require(false, join({"what was written cannot be read: ", error.what(), "\n", written}));
      }
    }
    Sizes symbols = {random.among({0, 1, 2, 3, 4, 6, 20})};
    while (symbols.size() < std::ssize(program.lowered().symbols)) {
      symbols.push_back(random.one_in(4) ? random.among<int64_t>({0, 1, 2, 3, 5, 17, int64_t{1} << 31}) : symbols[0]);
    }
    std::vector<ElementsRef> arguments;
    std::vector<Actual> actuals;
    for (const hlo::Port& port : program.lowered().arguments) {
      actuals.push_back({.buffer = &arguments.emplace_back(argument_for(port, symbols, random))->buffer});
    }
    const Explanation explanation = program.explain(actuals, {});
    if (random.one_in(4)) accepts([&] { return explanation.json() + explanation.dot() + cuda_source(explanation); });
    if (std::ranges::all_of(arguments, [](const ElementsRef& given) { return given->count <= most_elements; })) {
      run(program, actuals);
    }
  });
  return true;
}

}  // namespace fuzz
