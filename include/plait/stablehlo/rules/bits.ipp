// Ops that see an element's bits.
#pragma once

#include <cmath>

#include <plait/stablehlo/rules/shared.hpp>

namespace plait::detail::hlo::lowering {
namespace bit_rules {

/// Of an element, or of each part of a complex one.
inline int width_of(const ElementType& element) { return facts_of(real_part(element.primitive)).bits; }

inline DType unsigned_for(int width) { return integer_type(std::max(width, 8), false); }

inline Array population(Array x) {
  const auto every = [](std::uint64_t byte) { return byte * 0x0101010101010101; };
  x = x - ((x >> 1) & every(0x55));
  x = (x & every(0x33)) + ((x >> 2) & every(0x33));
  x = (x + (x >> 4)) & every(0x0F);
  return (x * every(1)) >> (bits_of(x.type()) - 8);
}

inline Values count_leading_zeros(const Op& op) {
  const int width = width_of(op[0].element);
  Array smeared = raw_bits(op[0]);
  for (int distance = 1; distance < width; distance *= 2) smeared = smeared | (smeared >> distance);
  return {width - population(smeared)};
}

/// Whatever its type is, the operand is shifted as a signed or an unsigned integer of its width.
inline Values shift_right(const Op& op, Family family) {
  const Values both = op.aligned(op.operands);
  const int width = width_of(both[0].element);
  const Primitive type = *primitive_named(join({family == Family::signed_integer ? "i" : "ui", width}));
  return {convert(both[0], type).real() >> convert(both[1], type).real()};
}

/// The low bits of a wide element come first among the narrow ones.
inline Values bitcast_convert(const Op& op) {
  const ElementType &from = op[0].element, &to = op.result_type().element();
  const int whole_from = facts_of(from.primitive).bits, whole_to = facts_of(to.primitive).bits;
  if (whole_from == whole_to && is_complex(from.primitive) == is_complex(to.primitive)) {
    if (op[0].is_complex() || from.primitive == to.primitive) return {Value(to, op[0].parts)};
    if (whole_to >= 16) return {Value(to, {bitcast(op[0].real(), carrier_of(to.primitive))})};
  }
  Dims shape = op[0].shape();
  if (whole_from > whole_to) shape.push_back(whole_from / whole_to);
  if (whole_from < whole_to) {
    op.equate(shape.back(), whole_to / whole_from, {"the last axis must fill one element, but"});
    shape.pop_back();
  }
  if (is_complex(to.primitive)) shape.push_back(2);

  const Array bits = op.symbols.plain(raw_bits(op[0]));
  const int source = width_of(from), target = width_of(to);
  const DType type = unsigned_for(target);
  if (source > target) {
    const Array shifts = cast(iota({source / target}, 0) * target, bits.type());
    const Array pieces = (stack({bits}, bits.rank()) >> shifts) & ((std::uint64_t{1} << target) - 1);
    return {from_bits(reshape(cast(pieces, type), shape), to)};
  }
  const int last = shape.push_back(target / source);
  const Array pieces = cast(reshape(bits, shape), type);
  Array joined = pick(pieces, last, 0);
  for (int piece = 1; piece < target / source; ++piece)
    joined = joined | (pick(pieces, last, piece) << (piece * source));
  return {from_bits(joined, to)};
}

/// Rounds the mantissa on its bits, and then sends what the exponent cannot hold to infinity or to zero.
inline Values reduce_precision(const Op& op) {
  const Array& x = op[0].real();
  const FloatFormat& format = facts_of(primitive_of(x.type())).format;
  const int64_t exponent_bits = op.attributes.integer("exponent_bits"), kept = op.attributes.integer("mantissa_bits");
  Array result = x;
  if (kept < format.mantissa_bits) {
    const int64_t dropped = format.mantissa_bits - kept, last = int64_t{1} << dropped;
    const Array bits = bitcast(x, unsigned_for(format.width()));
    result = bitcast((bits + (last / 2 - 1) + ((bits >> dropped) & 1)) & -last, x.type());
  }
  if (exponent_bits < facts_of(op[0].element.primitive).format.exponent_bits) {
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const Array size = abs(result);
    result = copysign(where(size >= std::ldexp(2, bias), INFINITY, where(size < std::ldexp(2, -bias), 0, size)), x);
  }
  // With no mantissa there is no NaN.
  return {where(isnan(x), kept > 0 ? x : scalar(x.type(), INFINITY), result)};
}

/// The neighbour of x on the side of y.
inline Values next_after(const Op& op) {
  const Values both = op.aligned({op[0], op[1]});
  const ElementType& element = both[0].element;
  const Array &x = both[0].real(), &y = both[1].real(), bits = raw_bits(both[0]);
  const Array size = from_bits(where(x == 0, 1, where((x < y) == (x > 0), bits + 1, bits - 1)), element).real();
  const Array moved = where(x == 0, copysign(size, y), copysign(size, x));
  return {where(isnan(x) | isnan(y), NAN, where(x == y, y, moved))};
}

/// The high half of the whole product.
inline Values multiply_high(const Op& op) {
  const Values both = op.aligned({op[0], op[1]});
  const Array &a = both[0].real(), &b = both[1].real();
  const int width = width_of(both[0].element);
  const bool is_signed = is_signed_integer(a.type());
  if (width < 64) {
    const DType wide = integer_type(std::max(2 * width, 8), is_signed);
    return {(cast(a, wide) * cast(b, wide)) >> width};
  }
  constexpr int64_t half = 0xFFFFFFFF;
  const Array x = cast(a, DType::u64), y = cast(b, DType::u64);
  const Array first = (x >> 32) * (y & half) + (((x & half) * (y & half)) >> 32);
  const Array second = (x & half) * (y >> 32) + (first & half);
  const Array high = (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
  return {is_signed ? high - where(a < 0, y, 0) - where(b < 0, x, 0) : high};
}

}  // namespace bit_rules

PLAIT_API Array raw_bits(const Value& value) {
  return bitcast(to_stored(value), bit_rules::unsigned_for(bit_rules::width_of(value.element)));
}

PLAIT_API Value from_bits(const Array& bits, const ElementType& element) {
  return from_stored(bitcast(bits, stored_type(element.primitive)), element);
}

PLAIT_API void add_bit_rules(Rules& rules) {
  using namespace bit_rules;
  rules.add("stablehlo.popcnt", Sees::numbers, [](const Op& op) { return Values{population(raw_bits(op[0]))}; });
  rules.add("stablehlo.count_leading_zeros", Sees::numbers, count_leading_zeros);
  rules.add("stablehlo.shift_right_arithmetic", Sees::numbers,
            [](const Op& op) { return shift_right(op, Family::signed_integer); });
  rules.add("stablehlo.shift_right_logical", Sees::numbers,
            [](const Op& op) { return shift_right(op, Family::unsigned_integer); });
  rules.add("stablehlo.bitcast_convert", Sees::storage, bitcast_convert);
  rules.add("stablehlo.reduce_precision", Sees::numbers, reduce_precision);
  for (const char* prefix : {"chlo.", "composite chlo."}) {
    rules.add(join({prefix, "next_after"}), Sees::numbers, next_after);
    rules.add(join({prefix, "mulhi"}), Sees::numbers, multiply_high);
  }
}

}  // namespace plait::detail::hlo::lowering
