// The functions behind the links of each op.
#pragma once

#include <utility>

#include <plait/ops/arithmetic.hpp>
#include <plait/ops/link.hpp>

namespace plait::detail {

template <class Positions = std::make_index_sequence<Link::vectors>>
struct LinkCode;

template <std::size_t... K>
struct LinkCode<std::index_sequence<K...>> {
  template <std::size_t>
  using V = Link::V;
  using Operands = const Link::Operand*;

  template <class T>
  static PLAIT_INLINE auto as(Link::V bits) {
    return simd::Pack<T, simd::register_lanes<T>>{simd::as<T>(bits.lanes)};
  }
  static PLAIT_INLINE Link::V bits(auto pack) { return {simd::as<float>(pack.lanes)}; }

  /// As many elements as a vector of `Held` has.
  template <class T, bool Uniform, class Held = T>
  static PLAIT_INLINE auto read(const std::byte* strip, std::size_t vector) {
    constexpr int lanes = simd::register_lanes<Held>;
    return Uniform ? splat_from<T, lanes>(strip) : simd::load<T, lanes>(strip + vector * lanes * sizeof(T));
  }

  template <class T, int N>
  static PLAIT_INLINE void write(const Link::Operand& operand, int64_t column,
                                 const simd::Pack<T, N> (&strip)[Link::vectors]) {
    std::byte* to = operand.at(column);
    if (operand.stream) {
      (simd::stream(to + K * N * sizeof(T), strip[K]), ...);
    } else {
      (simd::store(to + K * N * sizeof(T), strip[K]), ...);
    }
  }

  template <class T, bool Uniform>
  static void load(const Link* link, Operands operands, int64_t column, V<K>... /*strip*/) {
    const std::byte* from = operands[link->operand].at(column);
    link[1].run(link + 1, operands, column, bits(read<T, Uniform>(from, K))...);
  }

  template <bool IsLast>
  static void store(const Link* link, Operands operands, int64_t column, V<K>... strip) {
    write(operands[link->operand], column, {strip...});
    if constexpr (!IsLast) link[1].run(link + 1, operands, column, strip...);
  }

  static void stop(const Link* /*link*/, Operands /*operands*/, int64_t /*column*/, V<K>... /*strip*/) {}

  template <class Op, class T>
  static void from_memory(const Link* link, Operands operands, int64_t column, V<K>... /*strip*/) {
    const std::byte* from = operands[link->operand].at(column);
    link[1].run(link + 1, operands, column, bits(Op::on_packs(read<T, false, ResultOf<Op, T>>(from, K)))...);
  }

  template <class Op, class T>
  static void to_memory(const Link* link, Operands operands, int64_t column, V<K>... strip) {
    write(operands[link->operand], column, {Op::on_packs(as<T>(strip))...});
    link[1].run(link + 1, operands, column, strip...);
  }

  template <class Op, class... Ts>
  __attribute__((flatten)) static void alone(const Link* link, Operands operands, int64_t column, V<K>... strip) {
    const auto apply = [](Link::V x) { return bits(Op::on_packs(as<Ts>(x)...)); };
    link[1].run(link + 1, operands, column, apply(strip)...);
  }

  template <class Op, class T, bool StripIsFirst>
  static PLAIT_INLINE Link::V combine(Link::V strip, auto other) {
    return bits(StripIsFirst ? Op::on_packs(as<T>(strip), other) : Op::on_packs(other, as<T>(strip)));
  }

  template <class Op, class T, bool StripIsFirst, bool Uniform>
  static void with_other(const Link* link, Operands operands, int64_t column, V<K>... strip) {
    const std::byte* from = operands[link->operand].at(column);
    link[1].run(link + 1, operands, column, combine<Op, T, StripIsFirst>(strip, read<T, Uniform>(from, K))...);
  }

  template <class Op, class T, bool StripIsFirst, bool Uniform>
  static void with_product(const Link* link, Operands operands, int64_t column, V<K>... strip) {
    const std::byte *first = operands[link->operand].at(column), *second = operands[link->second].at(column);
    link[1].run(link + 1, operands, column,
                combine<Op, T, StripIsFirst>(
                    strip, simd::sealed(Mul::on_packs(read<T, false>(first, K), read<T, Uniform>(second, K))))...);
  }

  template <class Op, class T, bool FirstIsUniform, bool SecondIsUniform>
  static void from_two(const Link* link, Operands operands, int64_t column, V<K>... /*strip*/) {
    const std::byte *first = operands[link->operand].at(column), *second = operands[link->second].at(column);
    link[1].run(link + 1, operands, column,
                bits(Op::on_packs(read<T, FirstIsUniform>(first, K), read<T, SecondIsUniform>(second, K)))...);
  }

  /// The types that most arithmetic is done in. Each one more would add a second or two to compiling the table.
  template <class T>
  static constexpr bool is_held = OneOf<T, float, double, std::int32_t, std::int16_t>;

  /// A dearer op is faster in a loop of its own, where the long wait for one vector overlaps the work on many.
  template <class T>
  static constexpr int cheap = Floating<T> ? 12 : 3;

  template <class Op, class T, class... Ts>
  static constexpr Links links_of() {
    using R = ResultOf<Op, T, Ts...>;
    constexpr bool is_dear_cast = (Half<T> || Half<R>) && !OneOf<float, T, R>;
    constexpr bool suits = Op::cost <= cheap<R> && sizeof...(Ts) <= 1 && !std::is_same_v<R, bool> && !is_dear_cast;
    if constexpr (suits && is_held<T> && sizeof(R) <= sizeof(T)) {
      Links links{.element_bytes = sizeof(T), .load = {load<T, false>, load<T, true>}};
      if constexpr (sizeof...(Ts) == 1) {
        add_binary<Op, T>(links);
      } else if constexpr (sizeof(R) == sizeof(T) && is_held<R>) {
        links.alone = alone<Op, T>;
      } else {
        links.to_memory = to_memory<Op, T>;
      }
      return links;
    } else if constexpr (suits && is_held<R> && sizeof(T) <= sizeof(R)) {
      return {.element_bytes = sizeof(R), .from_memory = from_memory<Op, T>};
    } else {
      return {};
    }
  }

  template <class Op, class T>
  static constexpr void add_binary(Links& links) {
    links.alone = alone<Op, T, T>;
    links.multiplies = std::is_same_v<Op, Mul>;
    add_variant<Op, T, false, false>(links);
    add_variant<Op, T, false, true>(links);
    add_variant<Op, T, true, false>(links);
    add_variant<Op, T, true, true>(links);
  }

  /// One entry of each table that has two indices. Only `float` is worth the code for `from_two`.
  template <class Op, class T, bool I, bool J>
  static constexpr void add_variant(Links& links) {
    links.with_other[I][J] = with_other<Op, T, !I, J>;
    if constexpr (OneOf<Op, Add, Sub>) links.with_product[I][J] = with_product<Op, T, !I, J>;
    if constexpr (std::is_same_v<T, float>) links.from_two[I][J] = from_two<Op, T, I, J>;
  }
};

}  // namespace plait::detail
