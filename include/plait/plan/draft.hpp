// A plan while it is being made.
//
// The planner visits each node after all of its users. By then it knows every *use* of the node: a step that wants it,
// and at which index. It either computes the node at each use, which makes uses of its operands, or stores it, which
// turns the uses into loads. Steps are opened from the last to the first, so a later group runs earlier.
#pragma once

#include <plait/core/hash_index.hpp>
#include <plait/plan/plan.hpp>
#include <plait/plan/traits.hpp>

namespace plait::detail {

/// How something feeds the products of a kernel.
enum class Feeds : std::uint8_t {
  none,
  rows,    ///< through the chained operand of each, so that all of them can go by blocks of its rows
  others,  ///< in any other way
};

/// Where in a kernel something is wanted.
struct Site {
  int group = 0;
  /// The innermost piece of a concat that it is confined to, or -1.
  int piece = -1;
  /// The axes whose loops may be open there.
  Axes around;
  /// Different positions there may want the same element, as in a sliding window.
  bool repeats = false;
  /// It is inside a reduction, so it may be far larger than what the kernel stores.
  bool reduced = false;
  Feeds feeds = Feeds::none;
};

struct Use {
  Site site;
  Dims index;
  Axes axes;
  /// A layout op computes nothing: its use stands for this use of its operand.
  int alias = -1;
  /// Its operands and value variables name uses.
  Value value;
};

/// The part of a kernel's axis in which one operand of a concat is computed.
struct Piece {
  Axes axis;
  int parent = -1;
};

/// The loops over `outer` enclose those over `inner`.
struct Nesting {
  Axes outer, inner;

  bool operator==(const Nesting&) const = default;
};

/// A step in the making. The values of its stores name uses.
struct Group {
  Step step;
  int values = 0, reductions = 0;
  /// Loads, and uses that may yet become loads.
  int operands = 0;
  /// The Traits::inputs of what it stores.
  std::uint64_t inputs = 0;
  /// How its loops will nest, once the reductions behind what it stores have joined it.
  List<Nesting> wanted;
};

struct Draft {
  /// The use of `node` at `index`, made if it is new.
  int request(int node, Site site, Dims index);
  /// Computes the node of a use there, requesting its operands. It `is_copy` if another use computes it too.
  void compute(int use, bool is_copy);
  void load(int use, int slot);

  /// The finished kernel of a group: aliases resolved and values in order.
  Kernel kernel_of(int group) const;

  Plan plan;
  List<Traits> traits;
  List<Group> groups;
  List<Use> uses;
  List<Piece> pieces;
  /// For each node.
  List<List<int>> uses_of;
  HashIndex known_uses;
};

}  // namespace plait::detail
