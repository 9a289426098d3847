// Tracing a body into a program, and the loop of its block.
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <sys/mman.h>
#include <unistd.h>

#include "harness.hpp"

namespace plait::detail::harness {

TEST_CASE("a body is traced into a program") {
  using Body = decltype([](auto a, auto b) {
    auto total = a + b;
    total *= 2;
    return cast<int64_t>(total * total);
  });
  const Program& program = program_of<Body, int, Uniform<int>>();
  CHECK(&program == &program_of<Body, int, Uniform<int>>());
  CHECK(to_string(program, {"a", "b"}) == "r4 = mul(add(a, b), 2); cast<i64>(mul(r4, r4))");
  CHECK(result_type(program) == DType::i64);
  CHECK(cost_of(program) == 4);
  CHECK(gives(program, {Scalar::of(1), Scalar::of(2)}, Scalar::of(int64_t{36})));
  CHECK(gives<decltype([](auto /*a*/, auto b) { return b; })>(2.0, 1, 2.0));
}

TEST_CASE("a scalar adopts the type that it meets") {
  CHECK(adopt<std::int8_t>("add", -128) == -128);
  CHECK(adopt<bool>("add", 1));
  CHECK(adopt<float>("add", bf16(1.5)) == 1.5F);
  CHECK_THROWS_WITH_AS(adopt<std::uint8_t>("add", 256), "add: 256 does not fit in u8", Error);
  CHECK_THROWS_WITH_AS(adopt<std::uint64_t>("mul", -1), "mul: -1 does not fit in u64", Error);
  CHECK_THROWS_WITH_AS(adopt<int64_t>("or", UINT64_MAX), "or: 18446744073709551615 does not fit in i64", Error);
  CHECK_THROWS_AS(adopt<bool>("and", 2), Error);
  CHECK_THROWS_AS((program_of<decltype([](auto x) { return x + 300; }), std::uint8_t>()), Error);

  CHECK(gives<decltype([](auto c) { return where(c, 1, 0.5F); })>(0.5F, false));
  CHECK(gives<decltype([](auto c) { return where(c, 1LL, 0); })>(int64_t{1}, true));
}

TEST_CASE("the names leave C++ numbers to <cmath>") {
  using std::abs, std::pow, plait::abs, plait::pow;
  CHECK(abs(-2) == 2);
  CHECK(pow(2.0, 3) == 8);
  CHECK(f16(1) + f16(2) == 3.F);
}

TEST_CASE("a block follows steps and broadcasts, streams, and writes only its rows") {
  using Body = decltype([](auto a, auto b, auto scale) { return cast<float>(a) * scale + cast<float>(b); });
  const Program& program = program_of<Body, std::uint8_t, double, Uniform<float>>();
  constexpr int64_t rows = 3, pitch = 75;
  Column a(DType::u8, rows * pitch), b(DType::f64, pitch), scale(DType::f32, 1);
  for (int i = 0; i < rows * pitch; ++i) Scalar::of(static_cast<std::uint8_t>(i)).store(a.at(i));
  for (int i = 0; i < pitch; ++i) Scalar::of(i * 1000.0).store(b.at(i));
  Scalar::of(2.F).store(scale.at(0));

  int wrong = 0;
  for (int64_t columns = 1; columns <= pitch; ++columns) {
    for (int variant = 0; variant < 12; ++variant) {
      Column out(DType::f32, rows * pitch);
      Rows operands[] = {a.rows(2 * pitch, -pitch), b.rows(1 - variant % 2), scale.rows(0), out.rows(0, pitch)};
      operands[1].broadcast = variant % 2 == 0;
      operands[0].broadcast = (variant & 2) != 0;
      program.block({.operands = operands,
                     .rows = rows,
                     .columns = columns,
                     .stream = variant >= 4,
                     .stream_ends = variant >= 8});
      for (int64_t i = 0; i < rows * pitch; ++i) {
        const int64_t row = i / pitch, column = i % pitch;
        const int64_t expected = 2 * ((2 - row) * pitch + (operands[0].broadcast ? 0 : column)) +
                                 1000 * (operands[1].broadcast ? 1 : column);
        wrong += value_of(out.get(i)) != (column < columns ? expected : 0) ? 1 : 0;
      }
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a block touches nothing past the end of a row, at any alignment") {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* memory = mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  std::byte* const limit = static_cast<std::byte*>(memory) + page;
  REQUIRE(mprotect(limit, page, PROT_NONE) == 0);

  for_each_type([&]<class T>(T) {
    int wrong = 0;
    for (int64_t columns = 1; columns <= 130; ++columns) {
      const int64_t bytes = columns * int64_t{sizeof(T)};
      for (const int64_t gap : {0, 1}) {
        std::byte* const edge = limit - gap - bytes;
        Column ones(dtype_of<T>, columns), back(dtype_of<T>, columns);
        for (int64_t i = 0; i < columns; ++i) Scalar::of(T(i % 3 != 0)).store(ones.at(i));
        const Rows operands[] = {ones.rows(0), {.data = edge}, back.rows(0)};
        program_of<Identity, T>().block({.operands = operands, .columns = columns, .stream = true});
        program_of<Identity, T>().block({.operands = operands + 1, .columns = columns});
        for (int64_t i = 0; i < columns; ++i) wrong += back.get(i) == ones.get(i) ? 0 : 1;
      }
    }
    CHECK(wrong == 0);
  });
  munmap(memory, 2 * page);
}

template <std::size_t... K>
bool adds_up(std::index_sequence<K...> /*inputs*/) {
  return gives<decltype([](auto... terms) { return (... + terms); })>(static_cast<int>((... + K)),
                                                                      static_cast<int>(K)...);
}

TEST_CASE("a block takes 32 inputs") { CHECK(adds_up(std::make_index_sequence<32>{})); }

TEST_CASE("the values inside a body may be wider or narrower than its operands") {
  check_program(
      program_of<decltype([](auto x) { return cast<std::uint8_t>(sqrt(cast<double>(x)) * 16); }), std::uint8_t>());
  check_program(program_of<decltype([](auto x) { return cast<double>(floor(cast<f16>(x) / 3)); }), double>());
  check_program(program_of<decltype([](auto x) { return cast<float>(cast<std::int8_t>(x) / 3 + 1); }), float>());
  check_program(program_of<decltype([](auto x) { return cast<std::uint8_t>(x) * 3 < 9; }), int64_t>());
}

}  // namespace plait::detail::harness
