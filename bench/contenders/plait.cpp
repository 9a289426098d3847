// Plait's side: the workloads, and the jobs that measure its overheads.
#include <plait/plait.hpp>

#include "../applied_workloads.hpp"
#include "../gradient_workloads.hpp"
#include "catalogue.hpp"
#include "workload_job.hpp"

namespace bench {
namespace {

using namespace plait;

constexpr auto all_workloads = std::tuple_cat(workloads, applied_workloads, gradient_workloads);

class InPlace : public Job {
 public:
  explicit InPlace(const Request& request)
      : y_(view_of<float>(request.inputs[0])), x_(view_of<float>(request.inputs[1])), output_(request.outputs[0]) {}

  void run(std::int64_t calls) override {
    for (; calls > 0; --calls) {
      y_ = 2 * y_ + x_;
      clobber_memory();
    }
  }
  void collect() override { view_of<float>(output_) = y_; }

 private:
  Tensor<float> y_, x_;
  Array output_;
};

/// Traces and plans a graph of as many ops as the third input says. Only `collect` runs it.
class Planning : public Job {
 public:
  explicit Planning(const Request& request) : request_(request) {}

  void run(std::int64_t calls) override {
    for (; calls > 0; --calls) plan();
  }
  void collect() override {
    plan().into(view_of<float>(request_.outputs[0]))(view_of<float>(request_.inputs[0]),
                                                     view_of<float>(request_.inputs[1]));
  }

 private:
  /// Ten ops, of all the kinds that the planner fuses, with shared values and with reductions that cannot all fuse.
  static Expr<float> layer(const Expr<float>& h, const Expr<float>& x, const Expr<float>& gain) {
    const Expr<float> scaled = h * gain;
    const Expr<float> shifted = scaled + x;
    const Expr<float> centred = shifted - max(shifted, -1, keepdims);
    const Expr<float> weights = exp(centred);
    const Expr<float> share = weights / sum(weights, 0, keepdims);
    const Expr<float> mixed = flip(share, 1) + share;
    return x + mixed;
  }

  Function<Tensor<float>(Tensor<float>, Tensor<float>)> plan() const {
    const auto body = [layers = *request_.inputs[2].as<std::int64_t>() / 10](auto x, auto gain) {
      Expr<float> h = x;
      for (std::int64_t done = 0; done < layers; ++done) h = layer(h, x, gain);
      return h;
    };
    return compile(body, arg<float>("n, d"), arg<float>("d"));
  }

  Request request_;
};

}  // namespace

std::unique_ptr<Job> make_job(const Request& request) {
  set_threads(request.threads);
  const std::string_view name = request.name;
  if (name == "in_place") return std::make_unique<InPlace>(request);
  if (name == "planning") return std::make_unique<Planning>(request);
  return job_among(all_workloads, request);
}

std::string describe() { return catalogue(all_workloads); }

}  // namespace bench
