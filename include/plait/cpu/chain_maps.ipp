// Finds the runs of maps that can be a chain.
#pragma once

#include <plait/cpu/linker.hpp>

namespace plait::detail::cpu {

class Chainer {
 public:
  PLAIT_COLD explicit Chainer(Routine& routine) : routine_(routine), reads_(count_reads(routine)) {}

  PLAIT_COLD void run(List<Action>& actions) const {
    for (int at = actions.size() - 1; at >= 0; --at) postpone(actions, at);
    for (int first = 0; first < actions.size(); ++first) {
      const int count = run_length(actions, first);
      if (count < 2) continue;
      Action joined = Linker(routine_, reads_, {&actions[first], static_cast<std::size_t>(count)}).join();
      const PerAxis& tile = routine_.tiling.tile;
      const int64_t row = tile[joined.columns] * (joined.seamless_columns > 0 ? tile[joined.rows] : 1);
      if (!fills_strips(row, joined.chain.strip)) {
        first += count - 1;
        continue;
      }
      actions[first] = std::move(joined);
      for (int gone = 1; gone < count; ++gone) actions.erase(first + 1);
    }
  }

 private:
  /// A part of a strip costs as much as a whole one, so too many idle lanes undo what a chain gains.
  static constexpr int64_t least_elements_per_idle_lane = 3;

  static bool fills_strips(int64_t row, int64_t strip) {
    const int64_t idle_lanes = -row & (strip - 1);
    return row >= strip && row >= least_elements_per_idle_lane * idle_lanes;
  }

  const Links* links_of(const Action& map) const {
    return map.kind == Action::Kind::map ? routine_.program_of(map).links : nullptr;
  }

  PLAIT_COLD bool can_link(const Action& map) const {
    if (links_of(map) == nullptr || routine_.is_uniform(map.places.back(), map)) return false;
    return links_of(map)->from_memory == nullptr || !routine_.is_uniform(map.places[0], map);
  }

  PLAIT_COLD bool can_join(const Action& head, const Action& map) const {
    return can_link(head) && can_link(map) && links_of(map)->element_bytes == links_of(head)->element_bytes &&
           map.columns == head.columns && map.rows == head.rows && map.others == head.others;
  }

  PLAIT_COLD bool uses(const Action& action, int place) const {
    if (action.kind != Action::Kind::scope) return action.places.contains(place);
    for (const Action& inner : routine_.scopes[action.scope].actions) {
      if (uses(inner, place)) return true;
    }
    return false;
  }

  /// Its result does not fit a strip, and so cannot wait in one.
  bool ends_a_chain(const Action& map) const { return links_of(map) != nullptr && links_of(map)->to_memory != nullptr; }

  /// Moves a map past the actions that keep it from the run of its first reader.
  PLAIT_COLD void postpone(List<Action>& actions, int at) const {
    if (!can_link(actions[at]) || ends_a_chain(actions[at])) return;
    int last_obstacle = at;
    for (int next = at + 1; next < actions.size(); ++next) {
      if (!can_join(actions[at], actions[next])) last_obstacle = next;
      if (!uses(actions[next], actions[at].places.back())) {
        if (ends_a_chain(actions[next])) last_obstacle = next;
        continue;
      }
      for (; last_obstacle < next && at < last_obstacle; ++at) std::swap(actions[at], actions[at + 1]);
      return;
    }
  }

  PLAIT_COLD int run_length(const List<Action>& actions, int first) const {
    const Action& head = actions[first];
    List<int> places;
    int count = 0;
    for (; first + count < actions.size(); ++count) {
      const Action& map = actions[first + count];
      if (!can_join(head, map)) break;
      for (const int place : map.places) {
        if (!places.contains(place)) places.push_back(place);
      }
      // A result may need a strip to wait in as well.
      if (places.size() + count + 1 > Chain::max_operands) break;
      if (ends_a_chain(map)) return count + 1;
    }
    return count;
  }

  Routine& routine_;
  /// Of each place, in the whole routine.
  List<int> reads_;
};

PLAIT_API PLAIT_COLD void chain_maps(Routine& routine) {
  const Chainer chainer(routine);
  for (Scope& scope : routine.scopes) chainer.run(scope.actions);
}

}  // namespace plait::detail::cpu
