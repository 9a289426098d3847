// `cholesky` and `triangular_solve`, and the calls to LAPACK that JAX writes for them when it exports for a CPU.
// Every variant is copied into one form, a lower triangle on the left, so that little of Eigen is instantiated.
#pragma once

#include <algorithm>
#include <complex>
#include <limits>

#include <plait/cpu/team.hpp>
#include <plait/graph/build.hpp>
#include <plait/ops/reducer_table.hpp>
#include <plait/stablehlo/numerical/step.hpp>
#include <plait/stablehlo/rules/families.hpp>
#include <plait/stablehlo/solvers/solvers.hpp>

namespace plait::detail::hlo {
namespace triangular {

/// One matrix of a batch, whose parts are of type T, seen as `Number`s at any strides.
template <class T, class Number>
struct Matrix {
  static constexpr int parts = std::floating_point<Number> ? 1 : 2;

  Matrix(std::byte* const* slots, int64_t index, int64_t row_count, int64_t column_count)
      : re(reinterpret_cast<T*>(slots[0])),
        im(reinterpret_cast<T*>(slots[parts - 1])),
        rows(row_count),
        columns(column_count),
        origin(index * rows * columns),
        row_step(columns) {}

  void transpose() {
    std::swap(rows, columns);
    std::swap(row_step, column_step);
  }
  void reverse_rows() { origin += (rows - 1) * std::exchange(row_step, -row_step); }
  void reverse_columns() { origin += (columns - 1) * std::exchange(column_step, -column_step); }

  /// To and from dense columns.
  void read(Number* to) const {
    for_each([&](int64_t dense, int64_t at) {
      if constexpr (parts == 1) {
        to[dense] = re[at];
      } else {
        to[dense] = {re[at], is_conjugate ? -im[at] : im[at]};
      }
    });
  }
  void write(const Number* from) const {
    for_each([&](int64_t dense, int64_t at) {
      re[at] = static_cast<T>(std::real(from[dense]));
      if constexpr (parts == 2) im[at] = static_cast<T>(from[dense].imag());
    });
  }

  void for_each(const auto& visit) const {
    constexpr int64_t band = 16;
    for (int64_t top = 0; top < rows; top += band) {
      for (int64_t column = 0; column < columns; ++column) {
        for (int64_t row = top; row < std::min(top + band, rows); ++row) {
          visit(column * rows + row, origin + row * row_step + column * column_step);
        }
      }
    }
  }

  T *re, *im;
  int64_t rows, columns, origin, row_step, column_step = 1;
  bool is_conjugate = false;
};

struct Settings {
  /// Otherwise it is a Cholesky factorisation, which has only `is_lower`.
  bool solves = false;
  bool is_lower = false, is_left = true, has_unit_diagonal = false;
  std::string transpose = "NO_TRANSPOSE";

  const char* op() const { return solves ? "triangular_solve" : "cholesky"; }
  std::string properties() const {
    const auto word = [](bool truth) { return truth ? "true" : "false"; };
    if (!solves) return join({"lower = ", word(is_lower)});
    return join({"left_side = ", word(is_left), ", lower = ", word(is_lower), ", transpose_a = #stablehlo<transpose ",
                 transpose, ">, unit_diagonal = ", word(has_unit_diagonal)});
  }
};

/// A task is one matrix, or for a solve a fixed number of its right-hand sides.
template <class T, class Number>
class Batch final : public Schedule {
 public:
  Batch(Settings settings, const Shape& result)
      : settings_(std::move(settings)),
        rows_(result[result.size() - 2]),
        columns_(result[result.size() - 1]),
        count_(element_count(result) / (rows_ * columns_)),
        order_(settings_.is_left ? rows_ : columns_),
        sides_(settings_.solves ? rows_ * columns_ / order_ : 0),
        shares_(std::max<int64_t>((sides_ + share - 1) / share, 1)) {}

  int workers(int available) const override {
    constexpr int64_t worth_a_thread = 1 << 13;
    return static_cast<int>(std::min<int64_t>({available, count_ * shares_, 1 + count_ * room() / worth_a_thread}));
  }
  int64_t scratch_bytes(int workers) const override { return workers * room() * int64_t{sizeof(Number)}; }

  void run(std::byte* const* slots, std::byte* scratch, int workers, const Options& options) const override {
    cpu::share_work(options, workers, count_ * shares_, [&](int worker, int64_t task) {
      Number* memory = reinterpret_cast<Number*>(scratch) + worker * room();
      settings_.solves ? solve(slots, task / shares_, task % shares_ * share, memory) : factorise(slots, task, memory);
    });
  }

  std::string describe() const override { return join({count_, " of order ", order_, ", by Eigen"}); }

 private:
  using Strided = Matrix<T, Number>;

  static constexpr int64_t share = 256;

  /// In whole cache lines, so that no result depends on which worker has it.
  int64_t room() const { return (order_ * (order_ + std::min(sides_, share)) + 15) / 16 * 16; }

  /// The transpose of an upper factor is the lower factor of the transpose.
  void factorise(std::byte* const* slots, int64_t index, Number* memory) const {
    Strided result(slots, index, order_, order_), a(slots + Strided::parts, index, order_, order_);
    for (Strided* matrix : {&result, &a}) {
      if (!settings_.is_lower) matrix->transpose();
    }
    a.read(memory);
    const bool is_definite = factorise_lower(memory, order_);
    for (int64_t column = 0; column < order_; ++column) {
      Number *top = memory + column * order_, *diagonal = top + column;
      std::fill(top, diagonal, Number{0});
      if (!is_definite) std::fill(diagonal, top + order_, Number{std::numeric_limits<T>::quiet_NaN()});
    }
    result.write(memory);
  }

  /// x a = b is a' x' = b', and an upper triangle is a lower one with both axes reversed.
  void solve(std::byte* const* slots, int64_t index, int64_t first_side, Number* memory) const {
    Strided x(slots, index, rows_, columns_), b(slots + 2 * Strided::parts, index, rows_, columns_);
    Strided a(slots + Strided::parts, index, order_, order_);
    const bool transposes = (settings_.transpose != "NO_TRANSPOSE") == settings_.is_left;
    const bool is_upper = settings_.is_lower == transposes;
    a.is_conjugate = settings_.transpose == "ADJOINT";
    if (transposes) a.transpose();
    if (is_upper) a.reverse_rows(), a.reverse_columns();
    for (Strided* sides : {&x, &b}) {
      if (!settings_.is_left) sides->transpose();
      if (is_upper) sides->reverse_rows();
      sides->origin += first_side * sides->column_step;
      sides->columns = std::min(share, sides_ - first_side);
      sides->transpose();
    }
    Number* const solution = memory + order_ * order_;
    a.read(memory);
    b.read(solution);
    for (int64_t at = 0; settings_.has_unit_diagonal && at < order_; ++at) memory[at * (order_ + 1)] = 1;
    solve_lower(memory, order_, solution, b.rows);
    x.write(solution);
  }

  Settings settings_;
  int64_t rows_, columns_, count_, order_, sides_, shares_;
};

class Step final : public lowering::NumericalStep {
 public:
  Step(const Settings& settings, int parts)
      : NumericalStep(settings.op(), settings.properties(), parts, parts), settings_(settings) {}

  Ref<const Schedule> on_host(const List<Buffer>& operands) const override {
    const Shape& shape = operands[0].shape;
    const bool is_single = operands[0].type == DType::f32;
    if (outputs == 1 && is_single) return make<const Batch<float, float>>(settings_, shape);
    if (outputs == 1) return make<const Batch<double, double>>(settings_, shape);
    if (is_single) return make<const Batch<float, std::complex<double>>>(settings_, shape);
    return make<const Batch<double, std::complex<double>>>(settings_, shape);
  }

 private:
  Settings settings_;
};

}  // namespace triangular

namespace lowering::triangular_rules {

using triangular::Settings;

inline Value lower(const Op& op, const Settings& settings) {
  Values operands = {op[0], op[settings.solves ? 1 : 0]};
  Dims square = operands[0].shape(), shape = operands[1].shape();
  const int rank = square.size();
  if (rank < 2 || shape.size() != rank || operands[0].element != operands[1].element ||
      !is_floating(op[0].real().type())) {
    fail({"expected matrices of floats, of one rank and type"});
  }
  for (int axis = 0; axis < rank - 2; ++axis) {
    square[axis] = shape[axis] = op.equate(square[axis], shape[axis], {"the batches must agree, but axis ", axis});
  }
  Dim& order = shape[rank - (settings.is_left ? 2 : 1)];
  order = op.equate(op.equate(square[rank - 2], square[rank - 1], {"the matrices must be square, but a side"}), order,
                    {"the right-hand side must fit the matrix, but its length"});
  square[rank - 2] = square[rank - 1] = order;
  operands[0] = operands[0].map([&](const Array& part) { return with_shape(part, square); });
  operands[1] = operands[1].map([&](const Array& part) { return with_shape(part, shape); });
  if (!settings.solves) operands.pop_back();
  return make<const triangular::Step>(settings, op[0].is_complex() ? 2 : 1)->apply(operands, operands.back().shape());
}

inline Values triangular_solve(const Op& op) {
  const Dictionary& given = op.attributes;
  return {lower(op, {true, given.boolean("lower"), given.boolean("left_side"), given.boolean("unit_diagonal"),
                     given.text("transpose_a")})};
}

/// LAPACK's settings are letters.
inline int64_t letter(const Op& op, std::string_view name) {
  const Attribute& older = op.attributes.find("mhlo.backend_config");
  return (older ? older : op.attributes.at("backend_config")).fields().integer(name);
}

/// With symbolic sizes, the shapes of the results follow the operands.
inline int64_t operand_count(const Op& op) {
  return std::ssize(op.operands) - std::ssize(op.attributes.integers("indices_of_shape_operands"));
}

/// The second result is not 0 for a matrix that is not positive definite.
inline Values lapack_potrf(const Op& op) {
  if (operand_count(op) != 1) fail({"expected 1 operand, found ", operand_count(op)});
  const Value factor = lower(op, {.is_lower = letter(op, "uplo") == 'L'});
  Axes matrix;
  for (const int back : {1, 2}) matrix.add(factor.rank() - back);
  const Reducer& any = *find_reducer("any", DType::boolean);
  return {factor, Array(reduce_node(any, 0, {isnan(factor.real()).node()}, matrix, false))};
}

/// Older exports have a factor as a third operand.
inline Values lapack_trsm(const Op& op) {
  if (operand_count(op) < 2) fail({"expected 2 or 3 operands, found ", operand_count(op)});
  const int64_t transpose = letter(op, "trans_x");
  const char* keyword = transpose == 'N' ? "NO_TRANSPOSE" : transpose == 'T' ? "TRANSPOSE" : "ADJOINT";
  const Value x =
      lower(op, {true, letter(op, "uplo") == 'L', letter(op, "side") == 'L', letter(op, "diag") == 'U', keyword});
  if (operand_count(op) == 2) return {x};
  return {x.is_complex() ? Value(x.complex() * op[2].complex()) : x.real() * op[2].real()};
}

}  // namespace lowering::triangular_rules

PLAIT_API void lowering::add_triangular_rules(Rules& rules) {
  rules.add("stablehlo.cholesky", Sees::numbers, [](const Op& op) {
    return Values{triangular_rules::lower(op, {.is_lower = op.attributes.boolean("lower")})};
  });
  rules.add("stablehlo.triangular_solve", Sees::numbers, triangular_rules::triangular_solve);
  for (const char* type : {"s", "d", "c", "z"}) {
    rules.add(join({"@lapack_", type, "potrf_ffi"}), Sees::numbers, triangular_rules::lapack_potrf);
    rules.add(join({"@lapack_", type, "trsm_ffi"}), Sees::numbers, triangular_rules::lapack_trsm);
  }
}

}  // namespace plait::detail::hlo
