// Taking steps, results, strides and sizes away from a recipe for as long as it fails.
#include <doctest/doctest.h>

#include <algorithm>
#include <utility>

#include "trial.hpp"

namespace trials {

Outcome shrunk(Recipe recipe, const Judge& judge) {
  Outcome best = judge(recipe);
  bool has_shrunk = true;
  const auto attempt = [&](auto& setting, auto value) {
    if (setting == value) return;
    const auto before = std::exchange(setting, value);
    Outcome outcome = judge(recipe);
    if (outcome.fault.empty() || outcome.nodes > best.nodes) {
      setting = before;
    } else {
      best = std::move(outcome);
      has_shrunk = true;
    }
  };
  while (std::exchange(has_shrunk, false)) {
    attempt(recipe.has_one_result, true);
    for (auto step = recipe.steps.rbegin(); step != recipe.steps.rend(); ++step) {
      attempt(*step, Recipe::Step::skipped);
      if (*step == Recipe::Step::whole) attempt(*step, Recipe::Step::plain);
    }
    attempt(recipe.has_dense_inputs, true);
    for (std::int64_t& cap : recipe.caps) {
      for (const std::int64_t smaller : {1, 2, 3, 5, 17, 65, 257, 4097}) attempt(cap, std::min(cap, smaller));
    }
  }
  return best;
}

void try_seeds(Seeds seeds, std::optional<Style> style, const Judge& judge) {
  int passes = 0, faults = 0;
  for (std::uint64_t seed = seeds.first; seed < seeds.first + seeds.count && faults < 5; ++seed) {
    CAPTURE(seed);
    const Recipe recipe{.seed = seed, .style = style.value_or(usual_style(seed))};
    const Outcome outcome = judge(recipe);
    if (outcome.fault.empty()) {
      ++passes;
      continue;
    }
    ++faults;
    const std::string smallest = shrunk(recipe, judge).fault;
    FAIL_CHECK((smallest.empty() ? "it fails only now and then: " + outcome.fault : smallest));
  }
  MESSAGE("seeds: ", passes, " passed, ", faults, " failed");
  CHECK(faults == 0);
}

}  // namespace trials
