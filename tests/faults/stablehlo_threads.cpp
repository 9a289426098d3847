// The same as threads.cpp, for loaded programs.
#include "crowd.hpp"
#include "stablehlo_programs.hpp"

using namespace plait;

namespace {

bool loads(trials::Random& random) {
  return faults::is_right(stablehlo::parse(faults::every_step), 1 + random.below(300));
}

}  // namespace

TEST_CASE("a process may exit while programs load") { faults::check_exit_among(loads); }

TEST_CASE("16 threads load programs") { faults::check_in_a_crowd(5, loads); }

TEST_CASE("16 threads share a program while its sizes change") {
  set_threads(4);
  const stablehlo::Program program = stablehlo::parse(faults::every_step);
  faults::check_in_a_crowd(60, [&](trials::Random& random) {
    return faults::is_right(program, random.one_in(60) ? 100'000 : 1 + random.below(300));
  });
}
