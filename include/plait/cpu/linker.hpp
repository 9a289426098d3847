// Makes one chain of a run of maps.
#pragma once

#include <span>

#include <plait/cpu/routine.hpp>
#include <plait/ops/link_code.hpp>

namespace plait::detail::cpu {

class Linker {
 public:
  /// `reads` is what count_reads gives.
  PLAIT_COLD Linker(const Routine& routine, const List<int>& reads, std::span<const Action> maps)
      : routine_(routine),
        maps_(maps.data()),
        count_(static_cast<int>(maps.size())),
        joined_(maps[0]),
        reads_inside_(count_) {
    List<int> made;
    joined_.places.clear();
    for (const Action& map : maps) {
      for (int input = 0; input < map.inputs(); ++input) {
        const int place = map.places[input];
        if (made.contains(place)) {
          ++reads_inside_[made.find(place)];
        } else if (!joined_.places.contains(place)) {
          joined_.places.push_back(place);
        }
      }
      made.push_back(map.places.back());
    }
    chain().inputs = joined_.places.size();
    for (int at = 0; at < count_; ++at) {
      const bool is_kept = !is_scratch(made[at]) || at == count_ - 1;
      if (is_kept || reads[made[at]] > reads_inside_[at]) joined_.places.push_back(made[at]);
    }
  }

  PLAIT_COLD Action join() {
    joined_.block = nullptr;
    joined_.outputs = joined_.places.size() - chain().inputs;
    joined_.seamless_columns = seamless_columns(routine_, joined_);
    chain().strip = Link::strip_bytes / links_of(0).element_bytes;
    for (const int place : joined_.places) chain().sizes.push_back(routine_.places[place].element_bytes);
    for (int at = 0; at < count_; ++at) chain().cost += cost_of(routine_.program_of(maps_[at]));

    for (int at = 0, held = -1; at < count_; held = made_by(at++)) {
      if (is_term(at, held)) {
        link_term(at++, held);
      } else {
        link(at, held);
      }
      if (at + 1 < count_) keep(at);
    }
    finish();
    return std::move(joined_);
  }

 private:
  using Code = LinkCode<>;

  Chain& chain() { return joined_.chain; }
  const Links& links_of(int at) const { return *routine_.program_of(maps_[at]).links; }
  int made_by(int at) const { return maps_[at].places.back(); }
  bool is_scratch(int place) const { return routine_.places[place].kind == Place::Kind::scratch; }
  bool is_result(int place) const { return joined_.places.find(place) >= joined_.chain.inputs; }
  int uniform(int place) const { return routine_.is_uniform(place, joined_) ? 1 : 0; }

  PLAIT_COLD int reads_by(int at, int place) const {
    int reads = 0;
    for (int input = 0; input < maps_[at].inputs(); ++input) reads += maps_[at].places[input] == place ? 1 : 0;
    return reads;
  }

  PLAIT_COLD void add(Link::Run run, int place = -1, int second = -1) {
    const auto operand = [&](int id) {
      return waiting_.contains(id) ? joined_.places.size() + waiting_.find(id) : joined_.places.find(id);
    };
    chain().links.push_back({run, operand(place), operand(second)});
  }

  /// Whether the map is a product of two operands in memory, which the next one only adds to the strip or takes from
  /// it.
  PLAIT_COLD bool is_term(int at, int held) const {
    if (at + 1 >= count_ || !links_of(at).multiplies || links_of(at + 1).with_product[0][0] == nullptr) return false;
    const bool is_private = reads_inside_[at] == 1 && !is_result(made_by(at)) && reads_by(at + 1, made_by(at)) == 1;
    const bool varies = uniform(maps_[at].places[0]) + uniform(maps_[at].places[1]) < 2;
    return is_private && varies && reads_by(at, held) == 0 && reads_by(at + 1, held) == 1;
  }

  PLAIT_COLD void link_term(int at, int held) {
    int first = maps_[at].places[0], second = maps_[at].places[1];
    if (uniform(first) == 1) std::swap(first, second);
    add(links_of(at + 1).with_product[maps_[at + 1].places[0] == held ? 0 : 1][uniform(second)], first, second);
  }

  /// Adds the links of one map, when the strip has the value of the place `held`.
  PLAIT_COLD void link(int at, int held) {
    const Links& links = links_of(at);
    const int first = maps_[at].places[0], last = maps_[at].places[maps_[at].inputs() - 1];
    if (links.from_memory != nullptr) return add(links.from_memory, first);
    if (first != held && last != held) {
      if (first != last && links.from_two[0][0] != nullptr) {
        return add(links.from_two[uniform(first)][uniform(last)], first, last);
      }
      add(links.load[uniform(first)], held = first);
    }
    if (links.to_memory != nullptr) return add(links.to_memory, made_by(at));
    if (first == last) return add(links.alone);
    const int other = first == held ? last : first;
    add(links.with_other[first == held ? 0 : 1][uniform(other)], other);
  }

  /// Stores the strip if anything needs it but the next link. A result in a slot may be the very elements of an input,
  /// so it waits until all have been read.
  PLAIT_COLD void keep(int at) {
    const int place = made_by(at), next = is_term(at + 1, place) ? at + 2 : at + 1;
    if (reads_by(next, place) == reads_inside_[at] && !is_result(place)) return;
    if (!is_result(place) || !is_scratch(place)) waiting_.push_back(place);
    add(Code::store<false>, place);
  }

  PLAIT_COLD void finish() {
    if (links_of(count_ - 1).to_memory == nullptr) add(Code::store<false>, made_by(count_ - 1));
    for (const int place : waiting_) {
      if (!is_result(place)) continue;
      add(Code::load<float, false>, place);
      chain().links.push_back({Code::store<false>, joined_.places.find(place)});
    }
    if (chain().links.back().run == Code::store<false>) {
      chain().links.back().run = Code::store<true>;
    } else {
      add(Code::stop);
    }
    chain().waiting = waiting_.size();
  }

  const Routine& routine_;
  const Action* maps_;
  int count_;
  Action joined_;
  /// For each map, how many operands of the others its result is.
  List<int> reads_inside_;
  /// The places whose strips wait in spare ones.
  List<int> waiting_;
};

}  // namespace plait::detail::cpu
