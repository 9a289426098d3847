// All the ways in which one random graph is run.
#include "trial.hpp"

#include <algorithm>

#include "problem.hpp"

namespace trials {
namespace {

using Results = std::vector<ElementsRef>;

bool refuses(Callback<void()> action) {
  try {
    action();
    return false;
  } catch (const Error&) {
    return true;
  }
}

std::vector<double> numbers_in(const Elements& elements) {
  const ElementsRef near = on_host(elements);
  std::vector<double> numbers;
  for (const int64_t offset : offsets_of(near->buffer)) {
    numbers.push_back(number_in(Scalar::load(near->buffer.type, near->buffer.data + offset)));
  }
  return numbers;
}

void expect_same(const Results& found, const Results& expected) {
  for (std::size_t at = 0; at < found.size(); ++at) {
    const std::string difference = first_difference(*found[at], *expected[at]);
    if (!difference.empty()) fail({"in result ", at, ", ", difference});
  }
}

/// With respect to each element of the input's memory. Where an input repeats an element, two sums of it may tie but
/// for their order, which then decides only which of the repeats gets the gradient.
std::vector<double> gradient_in_memory(const Elements& gradient, const Memory& input) {
  std::vector<double> totals(input.original.size() / sizeof(double));
  const std::vector<double> parts = numbers_in(gradient);
  for (std::size_t at = 0; const int64_t offset : offsets_of(input.buffer)) {
    const auto place = static_cast<std::size_t>(input.buffer.data - input.block->buffer.data + offset);
    totals[place / sizeof(double)] += parts[at++];
  }
  return totals;
}

/// For a loss and its gradients, whose sums and math functions have rounded differently.
void expect_close(const Results& found, const Results& expected, const std::vector<Memory>& inputs) {
  const auto numbers = [&](const Results& results, std::size_t at) {
    return at == 0 ? numbers_in(*results[0]) : gradient_in_memory(*results[at], inputs[at - 1]);
  };
  double scale = 1;
  for (const ElementsRef& result : expected) {
    for (const double value : numbers_in(*result))
      scale = std::isfinite(value) ? std::max(scale, std::abs(value)) : scale;
  }
  const auto is_close = [&](double one, double other) { return one == other || std::abs(one - other) <= 1e-9 * scale; };
  for (std::size_t at = 0; at < found.size(); ++at) {
    if (!std::ranges::equal(numbers(found, at), numbers(expected, at), is_close)) {
      fail({"result ", at, " is not close: ", first_difference(*found[at], *expected[at])});
    }
  }
}

class Trial {
 public:
  Trial(const Recipe& recipe, Device device)
      : problem_(recipe, device, recipe.style == Style::smooth ? 1'000 : INT64_MAX), random_(problem_.random) {}

  void run() {
    stage_ = "compile";
    function_ = compile_body(problem_.parameters, problem_.body);
    verify(graph_of(problem_.traced));
    Results expected = ask_oracle();
    check_compiled(expected);
    if (random_.one_in(2)) check_eager(expected);
    if (random_.one_in(4)) check_bound(expected);
    if (is_smooth()) check_gradients(expected);
    if (problem_.limit > 1'000 || random_.one_in(4)) check_repeatable();

    // The same plan must serve other sizes, or refuse them just as the oracle does.
    for (int at = 0; at < Recipe::symbol_count; ++at) {
      // The maximum of nothing is not smooth.
      const int64_t least = is_smooth() ? std::min<int64_t>(problem_.sizes[at], 7) : 0;
      problem_.sizes[at] = std::max<int64_t>(least, random_.below(std::min<int64_t>(problem_.sizes[at], 20) + 1));
    }
    problem_.fill(problem_.usual_fill);
    if (!refuses([&] { expected = ask_oracle(); })) return check_compiled(expected);
    if (!refuses([&] { call({}); })) fail({"the call accepts sizes that the oracle refuses"});
  }

  Outcome blame(const std::string& fault) const {
    std::string text = join({stage_, ": ", fault, "\n"});
    for (const Memory& output : outputs_) text += "destination " + describe(output.buffer);
    text += problem_.describe();
    refuses([&] {
      if (!eager_.empty()) text += explain_nodes(eager_).text();
      if (eager_.empty() && function_) text += function_->explain(problem_.actuals(), {}).text();
    });
    return {text, problem_.node_count()};
  }

 private:
  bool is_smooth() const { return problem_.recipe.style == Style::smooth; }
  Results no_results() const { return Results(static_cast<std::size_t>(problem_.traced.size())); }

  Results ask_oracle() {
    stage_ = "oracle";
    Results results = no_results();
    function_->call_reference(problem_.actuals(), results, {});
    return results;
  }

  Results call(const Options& options) const {
    Results results = no_results();
    function_->call(problem_.actuals(), results, options);
    return results;
  }

  /// An input that is like `result`, in place or moved so as to overlap itself; or else new memory.
  Memory choose_destination(const Buffer& result) {
    for (Memory memory : problem_.inputs) {
      Buffer& buffer = memory.buffer;
      const auto is_taken = [&](const Memory& other) { return other.block == memory.block; };
      if (buffer.device != problem_.device || buffer.type != result.type || buffer.shape != result.shape) continue;
      if (std::ranges::any_of(outputs_, is_taken) || may_overlap_itself(buffer)) continue;
      const int kind = random_.below(5), last = buffer.shape.size() - 1;
      if (kind == 0 && memory.has_slack) buffer.data += size_of(buffer.type);
      if (kind == 1 && last >= 0 && buffer.shape[0] > 0) {
        buffer.data += (buffer.shape[0] - 1) * buffer.strides[0] * size_of(buffer.type);
        buffer.strides[0] = -buffer.strides[0];
      }
      if (kind == 2 && last > 0 && buffer.shape[0] == buffer.shape[last])
        std::swap(buffer.strides[0], buffer.strides[last]);
      return memory;
    }
    return {random_, problem_.device, result.type, result.shape, Strides::any, Fill::integers};
  }

  void check(const char* stage, const Results& expected, Callback<void(Destinations)> run) {
    stage_ = stage;
    Results results;
    for (const ElementsRef& result : expected) {
      const bool is_given = !random_.one_in(3);
      if (is_given) outputs_.push_back(choose_destination(result->buffer));
      results.push_back(is_given ? outputs_.back().elements() : ElementsRef());
    }
    run(results);
    is_smooth() ? expect_close(results, expected, problem_.inputs) : expect_same(results, expected);
    for (const Memory& output : outputs_) output.restore();
    if (!std::ranges::all_of(outputs_, &Memory::is_intact) ||
        !std::ranges::all_of(problem_.inputs, &Memory::is_intact)) {
      fail({"something was written outside the destinations"});
    }
    outputs_.clear();
  }

  void check_compiled(const Results& expected) {
    const Options options{.threads = random_.among({1, 3})};
    check("compiled", expected, [&](Destinations results) { function_->call(problem_.actuals(), results, options); });
  }

  void check_eager(const Results& expected) {
    stage_ = "eager build";
    eager_ = problem_.eager();
    check("eager", expected, [&](Destinations results) { evaluate(eager_, results); });
    eager_.clear();
  }

  /// With its last input as a constant, which folds work and packs weights.
  void check_bound(const Results& expected) {
    stage_ = "bind";
    const auto bound = bind_constants(function_, {problem_.inputs.back().elements()}, {}, [] {});
    std::vector<Actual> actuals = problem_.actuals();
    actuals.pop_back();
    check("bound", expected, [&](Destinations results) { bound->call(actuals, results, {}); });
  }

  /// Along one random direction, against central differences of the oracle's loss. A step may cross a kink, and a
  /// smaller one drown in rounding, so one of three has to agree.
  void check_gradients(const Results& expected) {
    // The maximum of nothing is infinite, and has no slope.
    if (!problem_.device.is_cpu() || std::isinf(numbers_in(*expected[0])[0])) return;
    std::vector<std::vector<double>> directions;
    double slope = 0, scale = 1;
    for (const Memory& input : problem_.inputs) {
      std::vector<double>& direction = directions.emplace_back(input.original.size() / sizeof(double));
      for (double& part : direction) part = element_for<double>(random_, Fill::fractions) / 4;
      for (std::size_t at = 0; const double gradient : gradient_in_memory(*expected[directions.size()], input)) {
        const double part = gradient * direction[at++];
        slope += part;
        scale += std::abs(part);
      }
    }
    const auto loss_at = [&](double step) {
      for (std::size_t number = 0; number < directions.size(); ++number) {
        const Memory& input = problem_.inputs[number];
        const auto* start = reinterpret_cast<const double*>(input.original.data());
        auto* moved = reinterpret_cast<double*>(input.block->buffer.data);
        for (const double part : directions[number]) *moved++ = *start++ + step * part;
      }
      return numbers_in(*ask_oracle()[0])[0];
    };
    const bool agrees = std::ranges::any_of(std::array{1e-6, 1e-8, 1e-4}, [&](double step) {
      return std::abs((loss_at(step) - loss_at(-step)) / (2 * step) - slope) <= 1e-5 * scale;
    });
    stage_ = "finite differences";
    if (!agrees) fail({"the gradient's slope, ", std::to_string(slope), ", is not the loss's"});
    problem_.fill(Fill::fractions);
  }

  /// A GPU ignores the threads, and must repeat itself.
  void check_repeatable() {
    stage_ = "other threads";
    problem_.fill(Fill::fractions);
    const Results alone = call({.threads = 1});
    expect_same(call({}), alone);
    const ParallelFor backwards = [](int64_t count, const auto& task) {
      while (count-- > 0) task(count);
    };
    expect_same(call({.parallel_for = backwards, .threads = 2 + random_.below(15)}), alone);
    stage_ = "other alignments";
    for (Memory& input : problem_.inputs) input = input.shifted(1 + random_.below(15));
    expect_same(call({}), alone);
  }

  Problem problem_;
  Random& random_;
  const char* stage_ = "";
  Ref<const Compiled> function_;
  List<NodeRef> eager_;
  std::vector<Memory> outputs_;
};

}  // namespace

Outcome run_trial(const Recipe& recipe, Device device) {
  Trial trial(recipe, device);
  try {
    trial.run();
    return {};
  } catch (const Error& error) {
    return trial.blame(error.what());
  }
}

}  // namespace trials
