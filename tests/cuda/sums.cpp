// Scans and scatters in each of their schedules. The terms are small whole numbers, so any order gives the same sums.
#include <cstdint>
#include <cstring>
#include <string>

#include <doctest/doctest.h>

#include <plait/cuda.hpp>
#include <plait/testing.hpp>

using namespace plait;
using std::int64_t;

namespace {

template <class T>
Tensor<T> terms(const Shape& shape) {
  Tensor<T> host(shape);
  for (int64_t at = 0; at < host.size(); ++at) host.data()[at] = static_cast<T>(at * at % 23 - 9);
  return to(host, Device::cuda());
}

/// A scrambled id for each row, from a little below 0 to a little past `segments`. With `skewed`, most are one id.
Tensor<int64_t> ids(int64_t rows, int64_t segments, bool skewed = false) {
  Tensor<int64_t> host({rows});
  for (int64_t row = 0; row < rows; ++row) {
    host.data()[row] = skewed && row % 11 != 0 ? segments / 2 : row * 2654435761 / 64 % (segments + 4) - 2;
  }
  if (rows > 2) host.data()[2] = (int64_t{1} << 32) + 1;
  return to(host, Device::cuda());
}

template <class T>
bool same_bits(const Tensor<T>& left, const Tensor<T>& right) {
  return left.shape() == right.shape() &&
         (left.size() == 0 ||
          std::memcmp(left.data(), right.data(), static_cast<std::size_t>(left.size()) * sizeof(T)) == 0);
}

template <class T>
void check(const Expr<T>& sums, const std::string& schedule) {
  const std::string source = cuda_source(explain(sums));
  INFO(source.substr(0, source.find('\n')));
  CHECK(source.find(schedule) != std::string::npos);
  CHECK(same_bits(to(sums, Device::cpu()), reference(sums)));
}

}  // namespace

TEST_CASE("a warp scans a contiguous line") {
  for (const int64_t length : {32, 255, 256, 257, 2048}) check(cumsum(terms<float>({5, length}), 1), "by a warp");
  check(cumsum(terms<float>({300, 3}), 0), "by a warp");
}

TEST_CASE("a thread scans a column or a short line") {
  for (const int64_t length : {1, 7, 8, 9, 128}) check(cumsum(terms<float>({length, 131}), 0), "by a thread");
  check(cumsum(terms<float>({200, 3}), 1), "by a thread");
}

TEST_CASE("few long lines are cut into parts") {
  check(cumsum(terms<float>({2, 2049}), 1), "by 2 warps");
  check(cumsum(terms<float>({600'001}), 0), "by 293 warps");
  check(cumsum(terms<float>({1000, 17}), 0), "by 8 threads");
  check(cumsum(terms<std::int32_t>({5000}), 0), "by 3 warps");
}

TEST_CASE("a scan takes any strides") {
  const Tensor<double> x = terms<double>({4, 300, 5, 6});
  check(cumsum(flip(x, 1)(range(), range(), range(0, 5, 2), range(1, 5)), 1), "by 3 threads");

  Tensor<double> out = terms<double>({6, 5, 300, 4});
  into(transpose(out))(cumsum(x, 1));
  CHECK(same_bits(to(transpose(out), Device::cpu()), reference(cumsum(x, 1))));
}

TEST_CASE("a scan does not drift") {
  // A float cannot add 1 to 2^24.
  Tensor<float> x = full<float>({10'001}, 1);
  x(0) = 0x1p24F;
  CHECK(to(cumsum(to(x, Device::cuda()), 0), Device::cpu())(10'000) == 0x1p24F + 10'000);
}

TEST_CASE("a scatter into few segments") {
  for (const int64_t rows : {0, 1, 33, 1024, 1025, 5000}) {
    check(segment_sum(terms<float>({rows, 3}), ids(rows, 7), 7), "by 8 bits");
  }
  check(segment_sum(terms<float>({2000}), ids(2000, 255), 255), "by 8 bits");
}

TEST_CASE("a scatter into many segments") {
  check(segment_sum(terms<float>({3000, 2}), ids(3000, 256), 256), "by 16 bits");
  check(segment_sum(terms<float>({3000}), ids(3000, 66'000), 66'000), "by 24 bits");
}

TEST_CASE("one segment may have most of the rows") {
  check(segment_sum(terms<float>({20'000, 2}), ids(20'000, 9, true), 9), "runs of 16");
  check(segment_sum(terms<float>({70'001}), ids(70'001, 1000, true), 1000), "runs of 17");
}

TEST_CASE("a scatter takes any strides") {
  const Tensor<int64_t> x = terms<int64_t>({5, 700, 4});
  const Tensor<int64_t> all_ids = ids(1400, 6);
  check(segment_sum(flip(swapaxes(x, 0, 1), 0), flip(all_ids, 0)(range(0, 1400, 2)), 6), "by 8 bits");
}

TEST_CASE("a scatter adds in the same order every time") {
  const auto x = to(1 / (iota<double>(6000) + 1), Device::cuda());
  const auto sums = segment_sum(x, ids(6000, 5), 5);
  const Tensor<double> first = to(sums, Device::cpu());
  CHECK(allclose(first, reference(sums)));
  for (int run = 0; run < 3; ++run) CHECK(same_bits(to(sums, Device::cpu()), first));
}

TEST_CASE("ids keep their type") {
  check(segment_sum(terms<float>({2000}), cast<std::int8_t>(ids(2000, 255)), 255), "by 8 bits");
  check(segment_sum(terms<float>({2000}), cast<std::uint64_t>(ids(2000, 7)), 7), "by 8 bits");
}

TEST_CASE("an empty result launches nothing") {
  check(cumsum(terms<float>({3, 0}), 0), "nothing to write");
  check(segment_sum(terms<float>({4}), ids(4, 0), 0), "nothing to write");
}

TEST_CASE("sizes are arguments, and offsets widen when they must") {
  // Nothing reads these elements.
  static float element;
  static int64_t id;
  const auto scan = [](int64_t length) { return cuda_source(explain(cumsum(view(&element, {length}), 0)), 0); };
  const auto scatter = [](int64_t rows) {
    return cuda_source(explain(segment_sum(view(&element, {rows}), view(&id, {rows}), 100)), 0);
  };
  CHECK(scan(10'000) == scan(77'777'777));
  CHECK(scatter(10) == scatter(77'777'777));
  CHECK(scan(10'000).find("using Index = i32") != std::string::npos);
  CHECK(scan(5'000'000'000).find("using Index = i64") != std::string::npos);
  CHECK(scatter(5'000'000'000).find("using Index = i64") != std::string::npos);
}

TEST_SUITE("slow") {
  TEST_CASE("20 million ones add up") {
    constexpr int64_t count = 20'000'000;
    const Tensor<float> ones = to(full<float>({count}, 1), Device::cuda());
    const Tensor<float> sums = to(cumsum(ones, 0), Device::cpu());
    CHECK(same_bits(sums, Tensor<float>(cast<float>(iota<int64_t>(count) + 1))));
  }

  TEST_CASE("a scatter with more shares than one tile of a scan") {
    check(segment_sum(terms<float>({300'000}), ids(300'000, 300), 300), "by 16 bits");
  }
}
