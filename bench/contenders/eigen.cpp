// Eigen's side of a short statement and of a matrix product.
#include <algorithm>
#include <atomic>
#include <thread>

#include "../eigen_tensor.hpp"
#include "job.hpp"

namespace bench {
namespace {

class InPlace : public Job {
 public:
  explicit InPlace(const Request& request)
      : y_(array(request.inputs[0])), x_(array(request.inputs[1])), output_(request.outputs[0]) {}

  void run(std::int64_t calls) override {
    for (; calls > 0; --calls) {
      y_ = 2 * y_ + x_;
      clobber_memory();
    }
  }
  void collect() override { array(output_) = y_; }

 private:
  static Eigen::Map<Eigen::ArrayXf> array(const Array& values) { return {values.as<float>(), values.sizes[0]}; }

  Eigen::ArrayXf y_, x_;
  Array output_;
};

/// Eigen threads a product only with OpenMP, and never one with a vector. So each thread gets a part of the result.
class Product : public Job {
 public:
  explicit Product(const Request& request)
      : pool_(std::max(request.threads - 1, 1)),
        parts_(request.threads),
        a_(request.inputs[0].as<float>(), request.inputs[0].rank == 1 ? 1 : request.inputs[0].sizes[0],
           request.inputs[1].sizes[0]),
        b_(request.inputs[1].as<float>(), a_.cols(), request.inputs[1].rank == 1 ? 1 : request.inputs[1].sizes[1]),
        c_(request.outputs[0].as<float>(), a_.rows(), b_.cols()) {}

  void run(std::int64_t calls) override {
    for (; calls > 0; --calls) {
      std::atomic<int> busy = parts_ - 1;
      for (int part = 1; part < parts_; ++part) {
        pool_.Schedule([&, part] {
          multiply(part);
          --busy;
        });
      }
      multiply(0);
      while (busy > 0) std::this_thread::yield();
    }
  }

 private:
  using Matrix = Eigen::Map<Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

  void multiply(int part) {
    const auto share = [&](Eigen::Index size) { return std::pair(size * part / parts_, size * (part + 1) / parts_); };
    const bool by_rows = c_.rows() >= c_.cols();
    const auto [top, bottom] = by_rows ? share(c_.rows()) : std::pair(Eigen::Index{0}, c_.rows());
    const auto [left, right] = by_rows ? std::pair(Eigen::Index{0}, c_.cols()) : share(c_.cols());
    auto block = c_.block(top, left, bottom - top, right - left);
    if (c_.cols() == 1) {
      // As a column of a row-major matrix, the vector would have a stride that is not known to be 1.
      Eigen::Map<Eigen::VectorXf>(block.data(), block.rows()).noalias() =
          a_.middleRows(top, block.rows()) * Eigen::Map<Eigen::VectorXf>(b_.data(), b_.rows());
    } else {
      block.noalias() = a_.middleRows(top, block.rows()) * b_.middleCols(left, block.cols());
    }
  }

  Eigen::ThreadPool pool_;
  int parts_;
  Matrix a_, b_, c_;
};

}  // namespace

std::unique_ptr<Job> make_job(const Request& request) {
  const std::string_view name = request.name;
  if (name == "in_place") return std::make_unique<InPlace>(request);
  if (name == "matmul") return std::make_unique<Product>(request);
  return nullptr;
}

std::string describe() { return eigen_description(); }

}  // namespace bench
