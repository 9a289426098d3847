// What the executor runs: a tree of loops over tiles, whose leaves are calls to blocks.
#pragma once

#include <plait/cpu/chain.hpp>
#include <plait/cpu/move.hpp>
#include <plait/cpu/tiling.hpp>

namespace plait::detail::cpu {

/// Where the executor is along each axis: three numbers, which index one array.
struct Coordinate {
  /// The first position of the current range.
  static constexpr int position(int axis) { return axis; }
  /// How far into its tile that is. It is 0 except in a piece of a concat.
  static constexpr int in_tile(int axis) { return Axes::capacity + axis; }
  /// The number of the current chunk of a loop.
  static constexpr int chunk(int axis) { return 2 * Axes::capacity + axis; }
  static constexpr int count = 3 * Axes::capacity;
};

/// Where the current tile of a value lies.
struct Place {
  enum class Kind : std::uint8_t {
    slot,      ///< in slot `base`
    scratch,   ///< in working memory that belongs to scope `base`
    constant,  ///< in `constant`
    origin,    ///< nowhere: its address, counted from 0, is the affine part of a formula
  };

  struct Term {
    int coordinate = 0;
    int64_t stride = 0;
  };

  Kind kind = Kind::scratch;
  int base = 0;
  int element_bytes = 0;
  Axes axes;
  /// The address of the current range is the base, plus `address.offset`, plus the terms.
  Affine address;
  List<Term> terms;
  /// Scratch only.
  int64_t bytes = 0;
  Scalar constant;
};

/// What the executor needs of a place. An action's lie side by side, since each tile pushes them out of the cache.
struct Locator {
  /// From the base, at the start of each axis.
  int64_t offset = 0;
  /// All but its `data`.
  Rows rows;
  Place::Kind kind = Place::Kind::scratch;
  int base = 0;
  /// How many of the action's address terms are its own.
  int terms = 0;
  std::uint64_t constant = 0;
};

/// Memory that a block fetches for a later tile, from `offset` bytes past the current tile of `place`.
struct Prefetch {
  int place = -1;
  int64_t offset = 0;
  /// Its `end` is counted from where it starts.
  Fetch fetch;
  /// From this position on along `axis`, the next tile is the first of the next row, and `wrap` bytes farther.
  int axis = no_axis;
  int64_t last_position = 0, wrap = 0;
};

/// One step of a scope. A leaf covers `rows` by `columns` in a call, and is called for each position of `others`.
struct Action {
  enum class Kind : std::uint8_t {
    map,      ///< `block`, or else `chain`, on the places
    reduce,   ///< `block` on the places: the inputs and the accumulators
    product,  ///< adds the products of places 0 and 1 to place 2; it packs place 1 into place 3
    move,     ///< `mover` from place 0 to place 1
    gather,   ///< from place 0, shifted by `item.weights[0]` times place 1, to place 2
    formula,  ///< `item` from an origin and its operands to the last place
    scope,    ///< runs `scope`
  };

  static constexpr int max_places = 256;

  /// How many of the places it reads. It writes the others.
  int inputs() const { return places.size() - outputs; }
  /// The axes that a leaf runs over, unless it is a product.
  Axes box() const { return others | Axes::only(rows) | Axes::only(columns) | Axes::only(sheets) | Axes::only(layers); }

  Kind kind = Kind::map;
  /// A scope's actions run in the order of their stages.
  int stage = 0;
  List<int> places;
  /// One for each place, and then for what it prefetches.
  List<Locator> operands;
  /// Those of all its operands, end to end.
  List<Place::Term> address_terms;
  int outputs = 1;
  int rows = no_axis, columns = no_axis;
  /// A reduce across rows covers these too, as in BlockCall.
  int sheets = no_axis, layers = no_axis;
  Axes others;
  /// As in BlockCall.
  bool stream = false, stream_ends = false;
  Prefetch prefetch;
  /// When a row is this long, the rows of every operand lie end to end, and a map can take them as one.
  int64_t seamless_columns = 0;

  Block block = nullptr;
  Chain chain;
  Mover mover = nullptr;
  int item = 0, scope = 0;
  Axes reduced;
  /// The loop whose tiles a reduce accumulates, or no_axis.
  int carried = no_axis;
  /// How many partial results a reduce merges, along partial_axis.
  int64_t partials = 1;
  /// A product's other axes, each from the innermost. Place 0 varies along the rows, and place 1 along the columns.
  struct {
    List<int> rows, columns, terms;
  } product;
};

/// The whole kernel (scope 0), a loop over the tiles of an axis, or one piece of a concat.
struct Scope {
  bool is_loop() const { return tiles > 0; }

  int parent = -1;
  int axis = no_axis;
  /// The axes of this scope and of those around it.
  Axes open;
  List<Action> actions;

  Stretch piece;
  /// A loop goes by chunks: a chunk is a thread's task, and has its own partial result of each reduction.
  int64_t tiles = 0, tiles_per_chunk = 0, chunks = 0;
  /// An estimate of the vector instructions in one run of it.
  double work = 0;
};

struct Routine {
  const Program& program_of(const Action& map) const { return *nest.items[map.item].program; }
  /// Whether a place has one element for a whole row of the action.
  bool is_uniform(int place, const Action& action) const { return places[place].address.strides[action.columns] == 0; }

  Nest nest;
  Tiling tiling;
  List<Place> places;
  List<Scope> scopes;
  /// For each worker.
  int64_t scratch_bytes = 0;
  /// Whether anything is written past the cache, and so needs a fence.
  bool streams = false;
  /// How many of its maps are runs of ops, whose block was built ahead of time.
  int built_blocks = 0;
};

/// An action with the scope that it is in.
struct Line {
  int scope;
  Action* action;
};

/// The leaves, in the order of the program's text.
List<Line> lines_of(Routine& routine);

/// For each place, how many operands of actions it is.
List<int> count_reads(Routine& routine);

/// Whether `inner` is `outer` or lies inside it.
bool encloses(const Routine& routine, int outer, int inner);

/// Whether the place is in a slot, of which the routine covers at least so many bytes.
inline bool is_large(const Routine& routine, const Place& place, int64_t bytes) {
  return place.kind == Place::Kind::slot && routine.nest.extents.volume(place.axes) >= bytes / place.element_bytes;
}

/// The value of Action::seamless_columns for a map.
int64_t seamless_columns(const Routine& routine, const Action& map);

// The passes that make a routine, in order.

/// Fills the places and scopes. Each value goes to scratch, and each output is a move from there.
void emit(Routine& routine);
/// In a standalone build, has one block compute each run of maps that it was built for.
void use_built_blocks(Routine& routine);
/// Has a sum compute its own terms, where they are products or squared differences that nothing else reads.
void fold_terms(Routine& routine);
/// Lets an action write straight to where a move would take its result, unless that is one of the slots `spared`.
void forward_results(Routine& routine, const List<int>& spared);
/// Joins neighbouring maps of one op each, as loaded programs and gradients have, into chains.
void chain_maps(Routine& routine);
/// Whether no element of the argument is read after the result has been written over it.
bool is_safe(Routine& routine, Overwrite overwrite);
/// Sends large results that nothing reads again past the cache.
void plan_streaming(Routine& routine, const List<Overwrite>& overwrites);
/// Has the blocks of each loop share the prefetching of its next tile.
void plan_prefetches(Routine& routine);
/// Gives each scratch place an offset, sharing memory between those whose lives do not meet.
void assign_scratch(Routine& routine);
/// Fills in the operands and terms of each leaf.
void list_operands(Routine& routine);

struct Memory {
  std::byte* const* slots = nullptr;
  /// That of staged_slot.
  std::byte* staged = nullptr;
  std::byte* scratch = nullptr;
};

void execute(const Routine& routine, const Memory& memory, int workers, const Options& options);

/// Waking a thread pays only if it gets this many vector instructions: about 4 microseconds.
inline constexpr double work_per_worker = 16'000;

}  // namespace plait::detail::cpu
