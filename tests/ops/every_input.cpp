// Each unary op of the table on every f16 and bf16, and on every PLAIT_SWEEP_STEP-th float. Where that is set, it
// prints the worst errors. A math function is compared with the C library in double, and any other op with its scalar
// form.
#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <vector>

#include <plait/cpu/team.hpp>
#include <plait/graph/build.hpp>
#include <plait/ops/table.hpp>
#include <plait/runtime/engine.hpp>

#include "simd/bounds.hpp"
#include "trials/compare.hpp"

namespace {

using namespace plait;
using namespace plait::detail;

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

struct Truth {
  double (*exact)(double);
  double bound;
};

#define TRUTH(name, bound) {#name, {[](double x) { return name(x); }, bound}},
const std::map<std::string_view, Truth> truths = {PLAIT_UNARY_BOUNDS(TRUTH)};

struct Worst {
  void note(const Worst& other) { *this = other.error > error ? other : *this; }

  double error = 0, at = 0;
};

/// In units of the last place of the exact result. A wrong sign or a wrong special value is infinitely far off.
template <class T>
double error_of(double found, double exact) {
  using Limits = std::numeric_limits<T>;
  static const double least = static_cast<double>(Limits::min()), epsilon = static_cast<double>(Limits::epsilon());
  if (std::isnan(exact) || std::isnan(found)) return std::isnan(exact) == std::isnan(found) ? 0 : INFINITY;
  if (std::signbit(exact) != std::signbit(found)) return INFINITY;
  if (std::isinf(exact) || std::isinf(found)) return static_cast<double>(static_cast<T>(exact)) == found ? 0 : INFINITY;
  const double binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(exact) & 0x7FF0000000000000U);
  return std::abs(found - exact) / (std::max(binade, least) * epsilon);
}

/// Of the inputs whose bits are `first`, `first + step` and so on.
template <class T>
Worst sweep_part(const Program& program, int64_t first, int64_t step, int64_t count) {
  const OpInfo& op = *program.code[0].op;
  const ElementsRef x = allocate(dtype_of<T>, {count});
  T* const inputs = reinterpret_cast<T*>(x->buffer.data);
  for (int64_t at = 0; at < count; ++at)
    inputs[at] = Scalar{.bits = static_cast<std::uint64_t>(first + at * step)}.as<T>();
  const ElementsRef y = evaluate_anywhere(map_node(program, {data_node(x)}), {}, {}, {.threads = 1});

  Worst worst;
  if (!op.exact) {
    const auto exact = truths.at(op.name).exact;
    for (int64_t at = 0; at < count; ++at) {
      const auto input = static_cast<double>(inputs[at]),
                 found = static_cast<double>(reinterpret_cast<T*>(y->buffer.data)[at]);
      worst.note({error_of<T>(found, std::isnan(input) ? input : exact(input)), input});
    }
    return worst;
  }
  visit(op.result, [&]<class R>(R) {
    for (int64_t at = 0; at < count; ++at) {
      const Scalar input = Scalar::of(inputs[at]), found = Scalar::of(reinterpret_cast<R*>(y->buffer.data)[at]);
      const Scalar wanted = op.scalar(&input);
      if (found == wanted || (std::isnan(trials::number_in(found)) && std::isnan(trials::number_in(wanted)))) continue;
      worst.note({INFINITY, trials::number_in(input)});
    }
  });
  return worst;
}

template <class T>
void sweep(int64_t step, bool prints) {
  constexpr int64_t part = 1 << 13;
  const int64_t count = ((int64_t{1} << 8 * sizeof(T)) - 1) / step + 1;
  const int workers = cpu::available_threads({});
  for (const Program& program : all_op_programs()) {
    if (program.inputs != List<DType>{dtype_of<T>}) continue;
    std::vector<Worst> each(static_cast<std::size_t>(workers));
    cpu::share_work({}, workers, (count - 1) / part + 1, [&](int worker, int64_t task) {
      each[static_cast<std::size_t>(worker)].note(
          sweep_part<T>(program, task * part * step, step, std::min(part, count - task * part)));
    });
    Worst worst;
    for (const Worst& one : each) worst.note(one);

    const OpInfo& op = *program.code[0].op;
    // A 16-bit result is a float's, rounded once more.
    const double ulps = op.exact ? 0 : truths.at(op.name).bound,
                 bound = Half<T> && !op.exact ? 0.5 + ulps / 8192 : ulps;
    const std::string name = join({op.name, " of ", name_of(dtype_of<T>), " to ", name_of(op.result)});
    if (prints) std::printf("%-28s %.4f ULP at %.9g\n", name.c_str(), worst.error, worst.at);
    std::fflush(stdout);
    CHECK_MESSAGE(worst.error <= bound, name, " at ", worst.at);
  }
}

const char* const chosen_step = std::getenv("PLAIT_SWEEP_STEP");

}  // namespace

TEST_CASE_TEMPLATE("every 16-bit input", T, f16, bf16) { sweep<T>(1, chosen_step != nullptr); }

TEST_CASE("floats from the whole range") {
  sweep<float>(chosen_step != nullptr ? std::stoll(chosen_step) : 4'099, chosen_step != nullptr);
}
