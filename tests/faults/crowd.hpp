// Many threads at once, and a process that ends among them. `tools/dev test --threads` runs these under TSan.
#pragma once

#include <doctest/doctest.h>

#include <atomic>
#include <cstdlib>
#include <functional>
#include <thread>
#include <vector>

#include "processes.hpp"
#include "trials/random.hpp"

namespace faults {

/// It says whether its results were right.
using Turn = std::function<bool(trials::Random&)>;

inline void check_in_a_crowd(int turns, const Turn& turn) {
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads(16);
  for (std::uint64_t seed = 0; std::jthread & thread : threads) {
    thread = std::jthread([&, random = trials::Random(seed++)]() mutable {
      for (int count = 0; count < turns; ++count) wrong += turn(random) ? 0 : 1;
    });
  }
  threads.clear();
  CHECK(wrong == 0);
}

/// The process exits while threads take turns, and takes one more itself once its statics are gone. The program must
/// not have used Plait before.
inline void check_exit_among(bool (*turn)(trials::Random&)) {
  static bool (*last_turn)(trials::Random&) = nullptr;
  static std::atomic<int> taken;
  const auto exits = [&]() -> std::string {
    alarm(120);
    last_turn = turn;
    // It is registered first, and so runs last.
    std::atexit([] {
      for (const int before = taken; taken < before + 6;) std::this_thread::yield();
      trials::Random random(0);
      _exit(last_turn(random) ? 0 : 1);
    });
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      std::thread([random = trials::Random(seed)]() mutable {
        while (last_turn(random)) ++taken;
        _exit(1);
      }).detach();
    }
    trials::Random random(3);
    std::exit(turn(random) ? 0 : 1);
  };
  CHECK(processes::in_child(exits) == "");
}

}  // namespace faults
