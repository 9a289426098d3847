// Random graphs, printed and read back. PLAIT_FIRST_SEED and PLAIT_SEED_COUNT choose the seeds.
#include "round_trip.hpp"
#include "trials/problem.hpp"
#include "trials/trial.hpp"

namespace trials {
namespace {

Outcome read_back(const Recipe& recipe) {
  Problem problem(recipe, Device::cpu(), 1'000);
  const std::string name = join({recipe.style == Style::portable ? "portable-" : "random-", recipe.seed});
  try {
    round_trip::check(name, problem.parameters, problem.body, problem.actuals(), round_trip::Against::oracle);
    return {};
  } catch (const Error& error) {
    return {join({error.what(), "\n", problem.describe()}), problem.node_count()};
  }
}

}  // namespace

TEST_CASE("a random graph that is printed and read back agrees with the oracle") {
  try_seeds(Seeds(300), Style::written, read_back);
}

TEST_CASE("so does one that is portable to XLA") { try_seeds(Seeds(100), Style::portable, read_back); }

}  // namespace trials
