// The passes over a routine that decide where its values lie.
#pragma once

#include <plait/cpu/routine.hpp>

namespace plait::detail::cpu {
namespace passes {

inline PLAIT_COLD void list_lines(Routine& routine, int scope, List<Line>& lines) {
  for (Action& action : routine.scopes[scope].actions) {
    if (action.kind == Action::Kind::scope) {
      list_lines(routine, action.scope, lines);
    } else {
      lines.push_back({scope, &action});
    }
  }
}

inline PLAIT_COLD bool can_forward(const Routine& routine, int scope, const Action& move, const List<int>& spared) {
  const Place& from = routine.places[move.places[0]];
  const Place& to = routine.places[move.places[1]];
  if (from.kind != Place::Kind::scratch || from.base != scope || from.axes != to.axes) return false;
  if (to.kind == Place::Kind::slot && spared.contains(to.base)) return false;
  return to.axes.empty() || to.address.strides[routine.tiling.innermost(to.axes)] == to.element_bytes;
}

inline bool is_slot(const Place& place, int slot) { return place.kind == Place::Kind::slot && place.base == slot; }

inline PLAIT_COLD bool share_a_loop(const Routine& routine, int scope, int other) {
  for (; scope > 0; scope = routine.scopes[scope].parent) {
    if (routine.scopes[scope].is_loop() && encloses(routine, scope, other)) return true;
  }
  return false;
}

/// The lines during which a scratch place holds something.
struct Life {
  int first = INT32_MAX, last = -1;
};

inline PLAIT_COLD List<Life> lives_of(const Routine& routine, const List<Line>& lines) {
  List<Life> spans(routine.scopes.size());
  const auto stretch = [](Life& life, Life to) {
    if (to.first < life.first) life.first = to.first;
    if (to.last > life.last) life.last = to.last;
  };
  for (int line = 0; line < lines.size(); ++line) {
    for (int scope = lines[line].scope; scope > 0; scope = routine.scopes[scope].parent) {
      stretch(spans[scope], {line, line});
    }
  }
  List<Life> lives(routine.places.size());
  for (int line = 0; line < lines.size(); ++line) {
    for (const int place : lines[line].action->places) {
      if (routine.places[place].kind != Place::Kind::scratch) continue;
      stretch(lives[place], {line, line});
      // What a loop takes from outside, or leaves there, lives through all of it.
      for (int scope = lines[line].scope; scope != routine.places[place].base; scope = routine.scopes[scope].parent) {
        if (routine.scopes[scope].is_loop()) stretch(lives[place], spans[scope]);
      }
    }
  }
  return lives;
}

/// An input that a map reads for the last time and can write its result over, or -1.
inline PLAIT_COLD int dying_twin(const Routine& routine, const List<Life>& lives, int line, const Line& at) {
  if (at.action->kind != Action::Kind::map) return -1;
  const Place& result = routine.places[at.action->places.back()];
  for (int input = 0; input < at.action->inputs(); ++input) {
    const int id = at.action->places[input];
    const Place& place = routine.places[id];
    if (place.kind == Place::Kind::scratch && lives[id].last == line && place.base == at.scope &&
        result.base == at.scope && place.bytes == result.bytes && place.address.strides == result.address.strides) {
      return id;
    }
  }
  return -1;
}

}  // namespace passes

PLAIT_API PLAIT_COLD List<Line> lines_of(Routine& routine) {
  List<Line> lines;
  passes::list_lines(routine, 0, lines);
  return lines;
}

PLAIT_API PLAIT_COLD List<int> count_reads(Routine& routine) {
  List<int> reads(routine.places.size());
  for (const Line& line : lines_of(routine)) {
    for (int input = 0; input < line.action->inputs(); ++input) ++reads[line.action->places[input]];
  }
  return reads;
}

PLAIT_API PLAIT_COLD bool encloses(const Routine& routine, int outer, int inner) {
  while (inner > outer) inner = routine.scopes[inner].parent;
  return inner == outer;
}

PLAIT_API PLAIT_COLD int64_t seamless_columns(const Routine& routine, const Action& map) {
  const int64_t columns = routine.tiling.tile[map.columns];
  for (const int place : map.places) {
    const PerAxis& strides = routine.places[place].address.strides;
    if (strides[map.rows] != strides[map.columns] * columns) return 0;
  }
  return columns;
}

PLAIT_API PLAIT_COLD void forward_results(Routine& routine, const List<int>& spared) {
  // Outer scopes come first, so a piece of a concat finds that the concat has been forwarded already.
  List<int> forwarded;
  for (int place = 0; place < routine.places.size(); ++place) forwarded.push_back(place);
  for (int scope = 0; scope < routine.scopes.size(); ++scope) {
    List<Action>& actions = routine.scopes[scope].actions;
    for (int at = actions.size() - 1; at >= 0; --at) {
      if (actions[at].kind != Action::Kind::move) continue;
      for (int& place : actions[at].places) place = forwarded[place];
      if (!passes::can_forward(routine, scope, actions[at], spared)) continue;
      forwarded[actions[at].places[0]] = actions[at].places[1];
      actions.erase(at);
    }
  }
  for (const Line& line : lines_of(routine)) {
    Action& action = *line.action;
    for (int& place : action.places) {
      while (place != forwarded[place]) place = forwarded[place];
    }
    if (action.kind == Action::Kind::map) action.seamless_columns = seamless_columns(routine, action);
    if (action.kind != Action::Kind::move && action.kind != Action::Kind::gather) continue;
    const Place& from = routine.places[action.places[0]];
    const PerAxis& to = routine.places[action.places.back()].address.strides;
    action.mover =
        mover_for(from.element_bytes, {from.address.strides[action.rows], from.address.strides[action.columns]},
                  {to[action.rows], to[action.columns]});
  }
}

PLAIT_API PLAIT_COLD bool is_safe(Routine& routine, Overwrite overwrite) {
  const List<Line> lines = lines_of(routine);
  for (int write = 0; write < lines.size(); ++write) {
    const Action& writer = *lines[write].action;
    for (int output = writer.inputs(); output < writer.places.size(); ++output) {
      const Place& target = routine.places[writer.places[output]];
      if (!passes::is_slot(target, overwrite.result_slot)) continue;

      for (int read = 0; read < lines.size(); ++read) {
        const Action& reader = *lines[read].action;
        for (const int place : reader.places) {
          if (!passes::is_slot(routine.places[place], overwrite.argument_slot)) continue;
          const bool same_tile = reader.kind != Action::Kind::gather && routine.places[place].address == target.address;
          const bool in_place = read == write && same_tile && reader.kind == Action::Kind::map;
          const bool before =
              read < write && (same_tile || !passes::share_a_loop(routine, lines[read].scope, lines[write].scope));
          if (!in_place && !before) return false;
        }
      }
    }
  }
  return true;
}

PLAIT_API PLAIT_COLD void assign_scratch(Routine& routine) {
  constexpr int64_t alignment = Storage::alignment;
  const List<Line> lines = lines_of(routine);
  const List<passes::Life> lives = passes::lives_of(routine, lines);
  List<List<int>> born(lines.size());
  for (int place = 0; place < lives.size(); ++place) {
    if (lives[place].last >= 0) born[lives[place].first].push_back(place);
  }

  const auto end_of = [&](int id) {
    return (routine.places[id].address.offset + routine.places[id].bytes + alignment - 1) / alignment * alignment;
  };
  List<int> live;  // by offset
  for (int line = 0; line < lines.size(); ++line) {
    for (int at = live.size() - 1; at >= 0; --at) {
      if (lives[live[at]].last < line) live.erase(at);
    }
    for (const int id : born[line]) {
      Place& place = routine.places[id];
      const int twin =
          id == lines[line].action->places.back() ? passes::dying_twin(routine, lives, line, lines[line]) : -1;
      if (twin >= 0) {
        place.address.offset = routine.places[twin].address.offset;
        live[live.find(twin)] = id;
        continue;
      }
      int at = 0;
      for (; at < live.size() && end_of(id) > routine.places[live[at]].address.offset; ++at) {
        place.address.offset = end_of(live[at]);
      }
      live.insert(at, id);
      if (end_of(id) > routine.scratch_bytes) routine.scratch_bytes = end_of(id);
    }
  }
}

PLAIT_API PLAIT_COLD void list_operands(Routine& routine) {
  for (const Line& line : lines_of(routine)) {
    Action& action = *line.action;
    const auto add = [&](const Place& place, int64_t offset) {
      const PerAxis& strides = place.address.strides;
      const Rows rows = {nullptr, strides[action.rows],
                         strides[action.columns] == 0 && action.operands.size() < action.inputs(),
                         strides[action.sheets], strides[action.layers]};
      action.operands.push_back(
          {place.address.offset + offset, rows, place.kind, place.base, place.terms.size(), place.constant.bits});
      action.address_terms.extend(place.terms.begin(), place.terms.end());
    };
    for (const int place : action.places) add(routine.places[place], 0);
    if (action.prefetch.place >= 0) add(routine.places[action.prefetch.place], action.prefetch.offset);
  }
}

}  // namespace plait::detail::cpu
