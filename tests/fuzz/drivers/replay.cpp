// A target as a quick test: its seeds, what libFuzzer has found, and seeded mutations.
#include <doctest/doctest.h>

#include "fuzz/target.hpp"
#include "mutator.hpp"

namespace fuzz {

TEST_CASE("each seed is accepted") {
  const std::vector<std::string> all = seeds();
  REQUIRE(!all.empty());
  for (const std::string& seed : all) {
    INFO(seed);
    CHECK(feed(seed));
  }
}

TEST_CASE("what was once a finding is none") {
  // The program is named after its target.
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").filename();
  std::error_code none;
  for (const auto& file : std::filesystem::directory_iterator(PLAIT_TESTS "/fuzz/findings/" + program, none)) {
    INFO(file.path().string());
    CHECK_NOTHROW(feed(contents_of(file.path())));
  }
}

TEST_CASE("a mutated seed is accepted or refused") {
  const std::vector<std::string> all = seeds();
  const Mutator mutator(all);
  int accepted = 0;
  constexpr int count = 4'000;
  for (std::uint64_t trial = 0; trial < count; ++trial) {
    trials::Random random(trial);
    std::string input = all[static_cast<std::size_t>(random.below(std::ssize(all)))];
    for (int changes = random.among({1, 1, 2, 3}); changes > 0; --changes) input = mutator(input, random);
    INFO(input);
    CHECK_NOTHROW(accepted += feed(input) ? 1 : 0);
  }
  CHECK(accepted > 0);
  CHECK(accepted < count);
}

}  // namespace fuzz
