// Replaces each run of maps that a built block computes by one call to that block. The tiles are already chosen, and
// the block has the same ops, so no result changes by a bit.
#pragma once

#include <plait/cpu/built_blocks.hpp>
#include <plait/cpu/routine.hpp>

namespace plait::detail::cpu {

class BlockFitter {
 public:
  PLAIT_COLD explicit BlockFitter(Routine& routine) : routine_(routine), reads_(count_reads(routine)) {}

  PLAIT_COLD void run(List<Action>& actions) {
    for (int last = actions.size() - 1; last >= 0; --last) {
      for (const BuiltBlock& block : BuiltBlocks::all) {
        Fit fit;
        if (op_of(actions[last]) != block.program->code.back().op || !fits(block, actions, last, fit)) continue;
        take_over(*block.program, fit, actions[last]);
        for (int at = last - 1; at >= 0; --at) {
          if (fit.maps.contains(at)) actions.erase(at);
        }
        last -= fit.maps.size() - 1;
        break;
      }
    }
  }

 private:
  struct Fit {
    /// For each register of the block's program.
    List<int> places;
    /// Positions among the actions.
    List<int> maps;
  };

  /// Null unless the action is a map of one op.
  const OpInfo* op_of(const Action& action) const {
    return action.kind == Action::Kind::map ? only_op(routine_.program_of(action)) : nullptr;
  }

  /// The map up to `last` that writes `place` and covers the same elements as that one, or -1.
  PLAIT_COLD int writer_of(int place, const List<Action>& actions, int last) const {
    const Axes axes = routine_.places[actions[last].places.back()].axes;
    for (int at = last; at >= 0 && routine_.places[place].axes == axes; --at) {
      if (actions[at].kind == Action::Kind::map && actions[at].places.back() == place) return at;
    }
    return -1;
  }

  /// Walks back from the result, so it meets each register after all of its readers.
  PLAIT_COLD bool fits(const BuiltBlock& block, const List<Action>& actions, int last, Fit& fit) const {
    const Program& program = *block.program;
    const int inputs = program.inputs.size(), result = register_count(program) - 1;
    List<int> reads_inside(result + 1);
    fit.places = List<int>(result, -1);
    fit.places.push_back(actions[last].places.back());
    for (int index = result; index >= inputs; --index) {
      const Instruction& instruction = program.code[index - inputs];
      const int at = writer_of(fit.places[index], actions, last);
      if (at < 0 || op_of(actions[at]) != instruction.op) return false;
      if (index != result && reads_inside[index] != reads_[fit.places[index]]) return false;
      fit.maps.push_back(at);
      for (int k = 0; k < instruction.op->arity; ++k) {
        const int operand = instruction.operands[k], place = actions[at].places[k];
        if (reads_inside[operand]++ > 0 && fit.places[operand] != place) return false;
        fit.places[operand] = place;
      }
    }
    for (int input = 0; input < inputs; ++input) {
      if (block.is_uniform[input] && !routine_.places[fit.places[input]].axes.empty()) return false;
    }
    return true;
  }

  /// Makes the last map of a run do all of it.
  PLAIT_COLD void take_over(const Program& program, const Fit& fit, Action& map) {
    Item whole = routine_.nest.items[map.item];
    whole.program = &program;
    whole.operands.clear();
    map.item = routine_.nest.items.push_back(std::move(whole));
    map.block = program.block;
    map.places = List<int>(fit.places.begin(), fit.places.begin() + program.inputs.size());
    map.places.push_back(fit.places.back());
    ++routine_.built_blocks;
  }

  Routine& routine_;
  List<int> reads_;
};

PLAIT_API PLAIT_COLD void use_built_blocks(Routine& routine) {
  if (BuiltBlocks::all.empty()) return;
  BlockFitter fitter(routine);
  for (Scope& scope : routine.scopes) fitter.run(scope.actions);
}

}  // namespace plait::detail::cpu
