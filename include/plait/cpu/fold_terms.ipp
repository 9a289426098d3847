// Dot products, norms, variances and distances are sums of products or of squared differences. Such a sum computes its
// terms in registers, which saves storing and loading each. It rounds and adds them as before, so no bit changes.
#pragma once

#include <plait/cpu/built_blocks.hpp>
#include <plait/cpu/routine.hpp>
#include <plait/ops/reducers.hpp>

namespace plait::detail::cpu {

/// A term must give the same when its two operands change places.
template <class Term>
struct SumOf : Sum {
  template <class State>
  static PLAIT_INLINE State step(const State& state, const auto& inputs) {
    return {{field<0>(state) + Term{}(field<0>(inputs), field<1>(inputs))}};
  }
};

class TermFolder {
 public:
  PLAIT_COLD explicit TermFolder(Routine& routine) : routine_(routine), reads_(count_reads(routine)) {}

  PLAIT_COLD void run(List<Action>& actions) const {
    for (int at = 0; at < actions.size(); ++at) {
      if (actions[at].kind != Action::Kind::reduce) continue;
      const DType type = routine_.nest.items[actions[at].item].type;
      if (type == DType::f32) at -= fold(actions, at, terms_of<float>);
      if (type == DType::f64) at -= fold(actions, at, terms_of<double>);
    }
  }

 private:
  /// By whether the second operand is one element for a whole row.
  struct Blocks {
    Block along[2], across[2];
  };
  struct Terms {
    Blocks product, squared_difference;
  };

  template <class Term, class T, class Second>
  using BlocksOf = ReduceBlocks<SumOf<Term>, Record<Field<0, T>>, Record<Field<0, T>, Field<1, Second>>>;
  template <class Term, class T>
  static constexpr Blocks blocks_of = {{BlocksOf<Term, T, T>::along, BlocksOf<Term, T, Uniform<T>>::along},
                                       {BlocksOf<Term, T, T>::across, BlocksOf<Term, T, Uniform<T>>::across}};
  template <class T>
  static constexpr Terms terms_of = {blocks_of<Mul, T>, blocks_of<SquaredDifference, T>};

  /// The map that writes the first operand of an action, and for it alone; or -1.
  PLAIT_COLD int feeder_of(const List<Action>& actions, int reader) const {
    const int place = actions[reader].places[0];
    int reads = 0;
    for (const int operand : actions[reader].places) reads += operand == place ? 1 : 0;
    for (int at = 0; at < reader && reads == reads_[place]; ++at) {
      const Action& map = actions[at];
      const bool fits = map.kind == Action::Kind::map && map.places.size() == 3 && map.places[2] == place;
      if (fits && map.outputs == 1 && map.columns == actions[reader].columns) return at;
    }
    return -1;
  }

  /// By name, since each shared library may have its own copy of an op.
  static PLAIT_COLD bool is(const OpInfo* op, std::string_view name) { return op != nullptr && op->name == name; }

  static PLAIT_COLD bool is_squared_difference(const Program& program) {
    const auto has = [&](int at, std::string_view name, int left, int right) {
      return is(program.code[at].op, name) && program.code[at].operands[0] == left &&
             program.code[at].operands[1] == right;
    };
    return program.code.size() == 2 && has(0, Sub::name, 0, 1) && has(1, Mul::name, 2, 2) && program.results[0] == 3;
  }

  /// Returns how many maps the sum has taken over.
  PLAIT_COLD int fold(List<Action>& actions, int at, const Terms& terms) const {
    Action& sum = actions[at];
    const Reducer& reducer = *routine_.nest.items[sum.item].reducer;
    if (!is(only_op(reducer.body), Add::name) || reducer.step != nullptr || reducer.identity[0].bits != 0) return 0;
    List<int> maps = {feeder_of(actions, at)};
    if (maps[0] < 0 || sum.columns == no_axis) return 0;

    const Action& last = actions[maps[0]];
    const bool is_product = is(only_op(routine_.program_of(last)), Mul::name);
    if (!is_product && !is_squared_difference(routine_.program_of(last))) return 0;
    const int before = is_product && last.places[0] == last.places[1] ? feeder_of(actions, maps[0]) : -1;
    if (before >= 0 && is(only_op(routine_.program_of(actions[before])), Sub::name)) maps.push_back(before);

    int first = actions[maps.back()].places[0], second = actions[maps.back()].places[1];
    if (routine_.is_uniform(first, sum)) std::swap(first, second);
    if (routine_.is_uniform(first, sum)) return 0;
    const Blocks& blocks = is_product && maps.size() == 1 ? terms.product : terms.squared_difference;
    const int variant = routine_.is_uniform(second, sum) ? 1 : 0;
    sum.block = sum.reduced.has(sum.columns) ? blocks.along[variant] : blocks.across[variant];
    sum.places = {first, second, sum.places.back()};
    for (const int map : maps) actions.erase(map);
    return maps.size();
  }

  Routine& routine_;
  List<int> reads_;
};

PLAIT_API PLAIT_COLD void fold_terms(Routine& routine) {
  const TermFolder folder(routine);
  for (Scope& scope : routine.scopes) folder.run(scope.actions);
}

}  // namespace plait::detail::cpu
