// StableHLO programs.
#include <chrono>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <plait/stablehlo.hpp>
#include <plait/stablehlo/load/loaded.hpp>

#include "module.hpp"
#include "tensors.hpp"

namespace plait::python {
namespace {

using detail::Inside;
using stablehlo::Program;
using Memories = std::vector<Memory>;
using Integers = std::vector<std::int64_t>;

std::vector<AnyTensor> tensors_of(const Memories& memories) {
  std::vector<AnyTensor> tensors;
  for (const Memory& memory : memories) tensors.push_back(Inside::holding<AnyTensor>(memory.elements));
  return tensors;
}

Memories memories_of(const std::vector<AnyTensor>& tensors) {
  Memories memories;
  for (const AnyTensor& tensor : tensors) memories.push_back({detail::ElementsRef(&Inside::elements(tensor))});
  return memories;
}

auto described(const std::vector<stablehlo::TensorType>& types) {
  std::vector<std::tuple<std::string, std::string, Integers>> rows;
  rows.reserve(types.size());
  for (const auto& [declared, type, shape] : types)
    rows.emplace_back(declared, type, Integers(shape.begin(), shape.end()));
  return rows;
}

void check_arguments(const Program& program, const Memories& arguments) {
  std::vector<detail::Actual> actuals;
  for (const Memory& argument : arguments) actuals.push_back({.buffer = &argument.elements->buffer});
  Inside::held(program)->result_shapes(actuals);
}

auto module_in(const nb::bytes& text, std::string_view file) {
  return detail::hlo::read_verified({text.c_str(), text.size()}, file);
}

/// Lets Ctrl-C, or any other handler of a signal that raises, end a long call. The lock is dear, so it is seldom taken.
bool runs_signal_handlers() {
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point last = Clock::now();
  if (Clock::now() - last < std::chrono::milliseconds(100)) return false;
  const nb::gil_scoped_acquire locked;
  last = Clock::now();
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  return false;
}

Program parse(const nb::bytes& text, std::string_view file, const std::string& function, std::int64_t max_bytes) {
  Program program;
  Inside::held(program) =
      detail::make<const detail::hlo::Loaded>(module_in(text, file), detail::hlo::LowerOptions{function});
  return program.with({.max_bytes = max_bytes, .cancelled = runs_signal_handlers});
}

Program refine(const Program& program, const std::vector<Integers>& shapes) {
  return program.refine({shapes.begin(), shapes.end()});
}

}  // namespace

void define_programs(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<Program>(module, "Loaded")
      .def("arguments", [](const Program& program) { return described(program.arguments()); })
      .def("results", [](const Program& program) { return described(program.results()); })
      .def(
          "call", [](const Program& program, const Memories& given) { return memories_of(program(tensors_of(given))); },
          unlocked)
      .def(
          "reference",
          [](const Program& program, const Memories& given) {
            return memories_of(program.reference(tensors_of(given)));
          },
          unlocked)
      .def(
          "bind", [](const Program& program, const Memories& given) { return program.bind(tensors_of(given)); },
          unlocked)
      .def("refine", refine, unlocked)
      .def("check", check_arguments)
      .def("check_graph", [](const Program& program) { verify(Inside::held(program)->lowered().graph); })
      .def("explain", [](const Program& program) { return program.explain(); })
      .def("explain", [](const Program& program, const Memories& given) { return program.explain(tensors_of(given)); });

  module.def("parse", parse, unlocked);
  module.def("verify", [](const nb::bytes& text, std::string_view file) { module_in(text, file); }, unlocked);
}

}  // namespace plait::python
