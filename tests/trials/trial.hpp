// Random graphs against the oracle, and shrinking one that fails.
#pragma once

#include <cstdlib>
#include <functional>
#include <optional>
#include <string>

#include <plait/core/device.hpp>

#include "recipe.hpp"

namespace trials {

struct Outcome {
  /// Empty if it passed. Otherwise what went wrong, with the graph and its plan.
  std::string fault;
  int nodes = 0;
};

/// Runs a graph compiled, eagerly and with a constant bound; into awkward and overlapping destinations; at other sizes;
/// and with other threads and alignments.
Outcome run_trial(const Recipe& recipe, plait::Device device);

using Judge = std::function<Outcome(const Recipe&)>;

/// The outcome of the smallest recipe found that still fails.
Outcome shrunk(Recipe recipe, const Judge& judge);

/// The seeds that PLAIT_FIRST_SEED and PLAIT_SEED_COUNT choose.
struct Seeds {
  explicit Seeds(std::uint64_t usual_count)
      : first(setting("PLAIT_FIRST_SEED", 0)), count(setting("PLAIT_SEED_COUNT", usual_count)) {}

  static std::uint64_t setting(const char* name, std::uint64_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
  }

  std::uint64_t first, count;
};

inline Style usual_style(std::uint64_t seed) { return seed % 8 == 7 ? Style::smooth : Style::exact; }

/// Fails the doctest case for each seed that `judge` faults, up to a few, and shows it shrunk.
void try_seeds(Seeds seeds, std::optional<Style> style, const Judge& judge);

}  // namespace trials
