// The commands that take inputs: run and bench.
#include <fmt/format.h>

#include <plait/stablehlo/load/loaded.hpp>
#include <plait/testing/measure.hpp>

#include "weights.hpp"

namespace plait::cli {
namespace {

using namespace detail;

/// A model with its arguments. The first call allocates the results, and later ones write to them again.
class Job {
 public:
  Job(Ref<const hlo::Loaded> model, const Request& request)
      : model_(std::move(model)),
        options_(request.options),
        weights_(WeightArchive(request, model_->lowered().arguments).read(request.files.size())),
        inputs_(read_inputs(request.files, model_->lowered().arguments, request.device)),
        results_(model_->lowered().result_count),
        actuals_(actuals_of(inputs_)) {}

  void bind_weights() { model_ = with_weights(model_, std::move(weights_), options_); }

  int kernel_count() const { return model_->explain().kernel_count(); }

  void call() { model_->call(actuals_, {results_.begin(), results_.end()}, options_); }
  void save(const std::string& folder) const { write_results(folder, results_, model_->lowered().results); }

 private:
  Ref<const hlo::Loaded> model_;
  Options options_;
  Arrays weights_, inputs_, results_;
  std::vector<Actual> actuals_;
};

double seconds_of(Callback<void()> work) {
  const double start = seconds_now();
  work();
  return seconds_now() - start;
}

}  // namespace

void run(const Request& request) {
  Job job(load(request), request);
  job.bind_weights();
  job.call();
  job.save(request.output);
}

void bench(const Request& request) {
  Ref<const hlo::Loaded> model;
  double compile_ms = 1e3 * seconds_of([&] { model = load(request); });
  Job job(std::move(model), request);
  compile_ms += 1e3 * seconds_of([&] { job.bind_weights(); });
  const double first_call_us = 1e6 * seconds_of([&] {
                                 job.call();
                                 request.device.wait();
                               });
  const double median_us = 1e6 * measure([&] { job.call(); }).seconds;
  const char* const format =
      request.json
          ? "{{\"compile_ms\": {:.3f}, \"first_call_us\": {:.3f}, \"median_us\": {:.3f}, \"kernels\": {}}}\n"
          : "load and plan  {:.3f} ms\nfirst call     {:.1f} us\nmedian call    {:.2f} us\nkernels        {}\n";
  print(fmt::format(fmt::runtime(format), compile_ms, first_call_us, median_us, job.kernel_count()));
}

}  // namespace plait::cli
