// Functions whose bodies are written in Python, and which run on a host's memory, threads and stream.
#include <atomic>
#include <bit>
#include <cstdint>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include <plait/runtime/engine.hpp>
#include <plait/stablehlo/lower/array.hpp>

#include "module.hpp"
#include "tensors.hpp"

namespace plait::python {
namespace {

using namespace detail;
using hlo::lowering::Array;

/// No pattern has "...", so it is traced just once, while the caller still holds `body` and the GIL.
class PythonBody final : public Body {
 public:
  explicit PythonBody(nb::handle body) : body_(body) {}

  List<NodeRef> trace(const List<Formal>& formals) const override {
    nb::list given;
    for (const Formal& formal : formals)
      given.append(formal.node ? nb::cast(Array(formal.node)) : nb::cast(formal.size));
    return nodes_of(nb::cast<hlo::lowering::Arrays>(body_(given)));
  }

 private:
  nb::handle body_;
};

/// GOMP_parallel, which Intel's and LLVM's runtimes have too.
using OpenMpParallel = void (*)(void (*work)(void*), void* data, unsigned threads, unsigned flags);

/// The team always has all `threads`, because libgomp ends those that a smaller one leaves out.
ParallelFor on_team(OpenMpParallel parallel, int threads) {
  return [parallel, threads](int64_t count, const std::function<void(int64_t)>& task) {
    std::atomic<int64_t> next = 1;
    // The caller keeps the first task, and so the same part of each tensor in its cache.
    auto work = [&, caller = std::this_thread::get_id()] {
      if (std::this_thread::get_id() == caller && count > 0) task(0);
      for (int64_t taken = next++; taken < count; taken = next++) task(taken);
    };
    parallel([](void* held) { (*static_cast<decltype(work)*>(held))(); }, &work, static_cast<unsigned>(threads), 0);
  };
}

/// Each is an int for a size, a float for an f64 of rank 0, or a capsule.
class Arguments {
 public:
  explicit Arguments(const nb::list& given) : buffers_(given.size()), reals_(given.size()) {
    actuals.reserve(given.size());
    for (const nb::handle argument : given) {
      const std::size_t at = actuals.size();
      if (nb::isinstance<nb::int_>(argument)) {
        actuals.push_back({.size = nb::cast<int64_t>(argument)});
        continue;
      }
      if (nb::isinstance<nb::float_>(argument)) {
        reals_[at] = nb::cast<double>(argument);
        buffers_[at] = {DType::f64, reinterpret_cast<std::byte*>(&reals_[at]), {}, {}};
      } else {
        buffers_[at] = buffer_in(argument);
      }
      actuals.push_back({.buffer = &buffers_[at]});
    }
  }

  std::vector<Actual> actuals;

 private:
  std::vector<Buffer> buffers_;
  std::vector<double> reals_;
};

List<ElementsRef> lent(const nb::list& capsules) {
  List<ElementsRef> all;
  for (const nb::handle capsule : capsules)
    all.push_back(make<const Elements>(buffer_in(capsule), Ref<const Counted>()));
  return all;
}

class Traced {
 public:
  /// A parameter is a pattern and a type, or the name of a size and no type.
  Traced(const std::vector<std::tuple<std::string, std::optional<DType>>>& declared, const nb::callable& body) {
    List<Parameter> parameters;
    for (const auto& [pattern, type] : declared) parameters.push_back({!type, type.value_or(DType::i64), pattern});
    compiled_ = compile_body(parameters, make<const PythonBody>(body));
  }

  void run(const nb::list& given, const nb::list& results, int threads, std::uintptr_t openmp,
           std::uintptr_t stream) const {
    const Arguments arguments(given);
    List<ElementsRef> destinations = lent(results);
    Options options{.threads = threads, .stream = std::bit_cast<Stream>(stream)};
    if (openmp != 0) options.parallel_for = on_team(std::bit_cast<OpenMpParallel>(openmp), threads);
    const nb::gil_scoped_release unlocked;
    compiled_->call(arguments.actuals, {destinations.begin(), destinations.end()}, options);
  }

  Traced bind(const nb::list& constants) const {
    List<ElementsRef> values = lent(constants);
    const nb::gil_scoped_release unlocked;
    Traced bound = *this;
    bound.compiled_ = bind_constants(compiled_, std::move(values), {}, [] {});
    return bound;
  }

  Explanation explain() const { return compiled_->explain(); }

 private:
  Ref<const Compiled> compiled_;
};

}  // namespace

void define_functions(nb::module_& module) {
  nb::class_<Traced>(module, "Traced")
      .def(nb::init<const std::vector<std::tuple<std::string, std::optional<DType>>>&, const nb::callable&>())
      .def("run", &Traced::run)
      .def("bind", &Traced::bind)
      .def("explain", &Traced::explain);
}

}  // namespace plait::python
