#pragma once

#include <plait/stablehlo/load/body.hpp>
#include <plait/stablehlo/load/program.hpp>

namespace plait {
namespace detail::hlo::door {

/// The arguments of one call, in a list that the thread keeps so that a warm call allocates nothing.
class Actuals {
 public:
  explicit Actuals(Tensors tensors) {
    workspace_->actuals.clear();
    for (const AnyTensor& tensor : tensors) workspace_->actuals.push_back({.buffer = &Inside::elements(tensor).buffer});
  }

  std::span<const Actual> span() const { return {workspace_->actuals.begin(), workspace_->actuals.end()}; }

 private:
  Workspace::Lease workspace_;
};

inline std::vector<AnyTensor> results_of(const Loaded& loaded, Callback<void(Destinations)> call) {
  std::vector<ElementsRef> results(loaded.lowered().results.size());
  call(results);
  std::vector<AnyTensor> tensors;
  tensors.reserve(results.size());
  for (ElementsRef& result : results) tensors.push_back(Inside::holding<AnyTensor>(std::move(result)));
  return tensors;
}

inline std::vector<stablehlo::TensorType> types_of(const std::vector<Port>& ports) {
  std::vector<stablehlo::TensorType> types;
  for (const Port& port : ports) {
    stablehlo::TensorType& type =
        types.emplace_back(stablehlo::TensorType{to_string(port.type), name_of(port.stored), {}});
    for (const Dim& size : port.shape) type.shape.push_back(size.is_constant() ? size.value() : -1);
  }
  return types;
}

inline void check_types(const char* role, const std::vector<Port>& ports, const List<HeldType>& types) {
  const auto add = [](std::string& list, DType part, bool is_complex) {
    append(list, {list.empty() ? "" : ", ", is_complex ? "complex " : "", name_of(part)});
  };
  std::string wanted, given;
  for (int at = 0; const Port& port : ports) {
    // A signature may also take complex elements as real ones, with a last axis of 2.
    add(wanted, port.stored, is_complex(port.type.primitive()) && (at >= types.size() || types[at].is_complex));
    ++at;
  }
  for (const HeldType type : types) add(given, type.part, type.is_complex);
  if (wanted != given) fail({"as: the program's ", role, " are (", wanted, "), but the signature has (", given, ")"});
}

inline stablehlo::Program program_of(std::shared_ptr<const Module> module, const stablehlo::LoadOptions& options) {
  LowerOptions chosen{.function = options.function, .extensions = Inside::held(options.operators)};
  auto program = stablehlo::Program();
  Inside::held(program) = make<const Loaded>(std::move(module), std::move(chosen), options.device);
  return program;
}

}  // namespace detail::hlo::door

namespace stablehlo {

PLAIT_API const detail::hlo::Loaded& Program::loaded() const {
  if (!held_) detail::fail({"call: this Program is empty; assign it what load or parse returns"});
  return *held_;
}

PLAIT_API std::vector<TensorType> Program::arguments() const {
  return detail::hlo::door::types_of(loaded().lowered().arguments);
}

PLAIT_API std::vector<TensorType> Program::results() const {
  return detail::hlo::door::types_of(loaded().lowered().results);
}

PLAIT_API std::vector<AnyTensor> Program::operator()(detail::hlo::Tensors arguments) const {
  const detail::hlo::door::Actuals actuals(arguments);
  return detail::hlo::door::results_of(
      loaded(), [&](detail::Destinations results) { loaded().call(actuals.span(), results, options_); });
}

PLAIT_API std::vector<AnyTensor> Program::reference(detail::hlo::Tensors arguments) const {
  const detail::hlo::door::Actuals actuals(arguments);
  return detail::hlo::door::results_of(
      loaded(), [&](detail::Destinations results) { loaded().call_reference(actuals.span(), results, options_); });
}

PLAIT_API Program::Into Program::into(detail::hlo::Tensors destinations) const {
  Into call;
  call.program_ = *this;
  for (const AnyTensor& destination : destinations) {
    call.destinations_.push_back(detail::AnyAccess::writable(destination, "into"));
  }
  return call;
}

PLAIT_API void Program::Into::operator()(detail::hlo::Tensors arguments) const {
  // None is null, so the call changes none.
  auto& destinations = const_cast<detail::List<detail::ElementsRef>&>(destinations_);
  const detail::hlo::door::Actuals actuals(arguments);
  program_.loaded().call(actuals.span(), {destinations.begin(), destinations.end()}, program_.options_);
}

PLAIT_API Program Program::with(Options options) const {
  Program other = *this;
  other.options_ = detail::layered_over(options_, std::move(options));
  return other;
}

PLAIT_API Program Program::refine(const std::vector<Shape>& shapes) const {
  loaded().check_unbound("refine");
  detail::hlo::LowerOptions options = loaded().options();
  options.shapes = shapes;
  Program other = *this;
  other.held_ = detail::make<const detail::hlo::Loaded>(loaded().module(), std::move(options), loaded().device());
  return other;
}

PLAIT_API Program Program::bind(std::vector<AnyTensor>&& constants) const {
  detail::List<detail::ElementsRef> values;
  for (const AnyTensor& constant : constants)
    values.push_back(detail::ElementsRef(&detail::Inside::elements(constant)));
  Program other = *this;
  other.held_ =
      detail::make<const detail::hlo::Loaded>(loaded(), std::move(values), options_, [&] { constants.clear(); });
  return other;
}

PLAIT_API detail::FunctionCore Program::core(const detail::List<detail::hlo::HeldType>& arguments,
                                             const detail::List<detail::hlo::HeldType>& results) const {
  detail::hlo::door::check_types("arguments", loaded().lowered().arguments, arguments);
  detail::hlo::door::check_types("results", loaded().lowered().results, results);
  return {detail::FunctionCore(detail::make<const detail::hlo::LoadedBody>(held_), held_), options_};
}

PLAIT_API Explanation Program::explain() const { return loaded().explain(); }

PLAIT_API Explanation Program::explain(detail::hlo::Tensors arguments) const {
  return loaded().explain(detail::hlo::door::Actuals(arguments).span(), options_);
}

PLAIT_API Program load(const std::string& path, const LoadOptions& options) {
  auto module = detail::hlo::read_verified(detail::hlo::read_file(path), path);
  return detail::hlo::door::program_of(std::move(module), options);
}

PLAIT_API Program parse(std::string_view text, const LoadOptions& options) {
  return detail::hlo::door::program_of(detail::hlo::read_verified(text, "<text>"), options);
}

PLAIT_API void verify(std::string_view text) { detail::hlo::read_verified(text, "<text>"); }

}  // namespace stablehlo
}  // namespace plait
