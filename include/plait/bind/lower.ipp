// Puts the sizes and strides of a call into a kernel's formulas.
#pragma once

#include <cmath>

#include <plait/bind/nest.hpp>

namespace plait::detail {

class Lowering {
 public:
  PLAIT_COLD Lowering(const Kernel& kernel, const Binding& binding)
      : kernel_(kernel), binding_(binding), axis_count_(kernel.extents.size()) {
    nest_.order = kernel.order;
    for (int axis = 0; axis < Axes::capacity; ++axis) {
      const int64_t extent = axis < axis_count_ ? evaluate(kernel.extents[axis], binding.sizes) : 1;
      if (extent == 0) empty_.add(axis);
      nest_.extents[axis] = extent > 1 ? extent : 1;
      if (axis < axis_count_) positions_.push_back(variable(axis));
    }
    unsplittable_ = kernel.order.in_order;
    for (const Value& value : kernel.values) {
      if (value.kind == Value::Kind::concat) unsplittable_ |= axes_of(value.index[0]);
    }
  }

  PLAIT_COLD Nest run() {
    do {
      lower_stores();
    } while (split_an_axis());

    for (const Output& output : nest_.outputs) nest_.axes |= output.address.strides.axes();
    for (const Item& item : nest_.items) nest_.axes |= item.box();
    for (const int axis : Axes::first(Axes::capacity) - nest_.axes) nest_.extents[axis] = 1;
    for (Axes& outside : nest_.order.outside) outside = outside & nest_.axes;
    for (const Item& item : nest_.items) {
      if (item.kind == Item::Kind::load || item.kind == Item::Kind::gather) check_reach(item.affine);
    }
    return std::move(nest_);
  }

 private:
  /// A padded operand's address runs on beyond its memory. Back ends may do arithmetic on all of that range.
  PLAIT_COLD void check_reach(const Affine& address) const {
    double reach = std::abs(static_cast<double>(address.offset));
    for (const int axis : address.strides.axes()) {
      reach += std::abs(static_cast<double>(address.strides[axis])) * static_cast<double>(nest_.extents[axis]);
    }
    if (reach >= 0x1p63) fail({"a padded tensor would span more than 2^63 bytes: the size overflows"});
  }

  PLAIT_COLD Dim variable(int axis) const {
    return nest_.extents[axis] == 1 ? Dim(0) : axis_variable(axis, nest_.extents[axis]);
  }

  PLAIT_COLD void lower_stores() {
    nest_.items.clear();
    nest_.outputs.clear();
    item_of_ = List<int>(kernel_.values.size(), -1);
    for (int axis = 0; axis < Axes::capacity; ++axis) live_[axis] = {0, nest_.extents[axis]};

    for (const Store& store : kernel_.stores) {
      Dims index;
      for (const int axis : store.axes) index.push_back(axis < 0 ? Dim(0) : axis_variable(axis));
      if (element_count(binding_.buffers[store.slot].shape) == 0) continue;
      const Affine address = linear(address_of(store.slot, index)).affine;
      nest_.outputs.push_back({lower(store.value), store.slot, address});
    }
  }

  // The depth of this recursion is bounded by the planner's limit on a kernel's values.
  PLAIT_COLD int lower(int id) {
    if (item_of_[id] >= 0) return item_of_[id];
    const Value& value = kernel_.values[id];
    Item item;
    switch (value.kind) {
      case Value::Kind::load:
        item = load(value);
        break;
      case Value::Kind::formula:
        item = linear(concrete(value.index[0]));
        break;
      case Value::Kind::concat:
        item = concat(value);
        if (item.operands.size() == 1) return item_of_[id] = item.operands[0];
        nest_.cut.add(item.axis);
        break;
      default:
        item = computed(value);
    }
    item.type = value.type;
    return item_of_[id] = add(item);
  }

  PLAIT_COLD int add(Item& item) {
    item.axes |= item.affine.strides.axes();
    for (const int operand : item.operands) item.axes |= nest_.items[operand].axes - item.reduced;
    for (const int axis : item.axes) item.in_piece |= live_[axis].end - live_[axis].begin < nest_.extents[axis];
    return nest_.items.push_back(item);
  }

  PLAIT_COLD Item computed(const Value& value) {
    Item item;
    item.kind = Item::Kind::constant;
    item.constant = value.reduced.meets(empty_) ? value.reducer->identity[value.number] : value.constant;
    if (value.kind == Value::Kind::constant || value.reduced.meets(empty_)) return item;

    item.kind = value.kind == Value::Kind::map ? Item::Kind::map : Item::Kind::reduce;
    item.program = value.program;
    item.reducer = value.reducer;
    item.number = value.number;
    // A reduction runs outside of any piece that uses it, from end to end of its axes.
    const List<Stretch> around = live_;
    for (const int axis : value.reduced) {
      item.reduced |= axes_of(positions_[axis]);
      live_[axis] = {0, nest_.extents[axis]};
    }
    for (const int operand : value.operands) item.operands.push_back(lower(operand));
    live_ = around;
    item.twin = twin_of(item);
    return item;
  }

  PLAIT_COLD int twin_of(const Item& item) const {
    if ((item.program != nullptr ? item.program : &item.reducer->body)->results.size() == 1) return -1;
    for (int id = 0; id < nest_.items.size(); ++id) {
      const Item& other = nest_.items[id];
      const bool alike = other.program == item.program && other.reducer == item.reducer;
      if (alike && other.reduced == item.reduced && other.operands == item.operands) return id;
    }
    return -1;
  }

  PLAIT_COLD Item load(const Value& value) {
    Item item = linear(address_of(value.slot, value.index));
    if (item.operands.size() > 1) {
      Item offsets = item;
      offsets.affine = {};
      item.operands = {add(offsets)};
      item.weights = {1};
    }
    item.kind = item.operands.empty() ? Item::Kind::load : Item::Kind::gather;
    item.slot = value.slot;
    return item;
  }

  /// Only the pieces that some position reaches are lowered: the indices of the others mean nothing.
  PLAIT_COLD Item concat(const Value& value) {
    const Affine position = linear(concrete(value.index[0])).affine;
    Item item;
    item.kind = Item::Kind::concat;
    item.axis = (position.strides.axes() | Axes::only(no_axis)).lowest();
    item.axes = position.strides.axes();
    const Stretch all = live_[item.axis];
    for (int piece = 0; piece < value.operands.size(); ++piece) {
      const Stretch bounds{evaluate(value.bounds[piece], binding_.sizes) - position.offset,
                           evaluate(value.bounds[piece + 1], binding_.sizes) - position.offset};
      const Stretch range = solve(position.strides[item.axis], bounds, all);
      if (range.begin >= range.end) continue;
      live_[item.axis] = range;
      item.operands.push_back(lower(value.operands[piece]));
      item.pieces.push_back(range);
    }
    live_[item.axis] = all;
    return item;
  }

  /// The i in `within` for which `slope * i` is in `bounds`.
  static PLAIT_COLD Stretch solve(int64_t slope, Stretch bounds, Stretch within) {
    if (slope == 0) return bounds.begin <= 0 && 0 < bounds.end ? within : Stretch();
    if (slope < 0) return solve(-slope, {1 - bounds.end, 1 - bounds.begin}, within);
    const auto first_from = [&](int64_t bound) { return bound <= 0 ? 0 : (bound - 1) / slope + 1; };
    const Stretch range{first_from(bounds.begin), first_from(bounds.end)};
    return {range.begin > within.begin ? range.begin : within.begin, range.end < within.end ? range.end : within.end};
  }

  PLAIT_COLD Dim concrete(const Dim& dim) const {
    return substitute(dim, [&](const Atom& atom) {
      if (atom.kind == Atom::Kind::symbol) return Dim(binding_.sizes[atom.id]);
      return atom.kind == Atom::Kind::axis ? positions_[atom.id] : to_dim(atom);
    });
  }

  /// Where a reshape's source is contiguous, the quotients of its index cancel in this sum.
  PLAIT_COLD Dim address_of(int slot, const Dims& index) const {
    const Buffer& buffer = binding_.buffers[slot];
    Dim address;
    for (int axis = 0; axis < index.size(); ++axis) {
      if (buffer.shape[axis] == 1) continue;
      address = address + concrete(index[axis]) * buffer.strides[axis] * size_of(buffer.type);
    }
    return address;
  }

  /// With no symbols left, each term of an index is a multiple of one axis, one value or one quotient by a constant.
  PLAIT_COLD Item linear(const Dim& dim) {
    Item item;
    item.kind = Item::Kind::formula;
    item.affine.offset = Polynomial::constant_of(dim);
    for (const Term& term : Polynomial::terms_of(dim)) {
      const Atom& atom = *term.factors[0];
      if (atom.kind == Atom::Kind::axis) {
        item.affine.strides[atom.id] = term.coefficient;
      } else {
        item.operands.push_back(atom.kind == Atom::Kind::value ? lower(atom.id) : quotient(atom));
        item.weights.push_back(term.coefficient);
      }
    }
    return item;
  }

  PLAIT_COLD int quotient(const Atom& atom) {
    Item item = linear(atom.left);
    item.divisor = atom.right.value();
    return add(item);
  }

  /// Looks for an axis whose every `period` steps add a multiple of a divisor, and makes two axes of it.
  PLAIT_COLD bool split_an_axis() {
    if (axis_count_ == partial_axis) return false;
    for (const Item& item : nest_.items) {
      for (const int axis : item.affine.strides.axes() - unsplittable_) {
        int64_t common = item.divisor;
        for (int64_t other = item.affine.strides[axis]; other != 0; std::swap(common, other)) common %= other;
        const int64_t period = item.divisor / (common < 0 ? -common : common);
        if (period == 1 || period >= nest_.extents[axis] || nest_.extents[axis] % period != 0) continue;
        split(axis, period);
        return true;
      }
    }
    return false;
  }

  PLAIT_COLD void split(int outer, int64_t period) {
    const int inner = axis_count_++;
    nest_.extents[outer] /= period;
    nest_.extents[inner] = period;
    for (Dim& position : positions_) {
      position = substitute(position, [&](const Atom& atom) {
        return atom.id == outer ? variable(outer) * period + variable(inner) : to_dim(atom);
      });
    }
    LoopOrder& order = nest_.order;
    order.outside[inner] = order.outside[outer];
    if (order.whole.has(outer)) order.whole.add(inner);
    for (Axes& outside : order.outside) {
      if (outside.has(outer)) outside.add(inner);
    }
  }

  const Kernel& kernel_;
  const Binding& binding_;
  Nest nest_;
  int axis_count_;
  /// For each axis of the kernel, its position in the axes of the nest.
  Dims positions_;
  Axes empty_, unsplittable_;
  List<int> item_of_;
  /// The part of each axis that the concats on the way to the current value leave.
  List<Stretch> live_ = List<Stretch>(Axes::capacity);
};

PLAIT_API PLAIT_COLD Nest lower(const Kernel& kernel, const Binding& binding) {
  return Lowering(kernel, binding).run();
}

}  // namespace plait::detail
