#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include <plait/core/polynomial.hpp>
#include <plait/core/transfer.hpp>
#include <plait/expr/assign.hpp>
#include <plait/graph/build.hpp>
#include <plait/runtime/constants.hpp>
#include <plait/runtime/placement.hpp>
#include <plait/runtime/report.hpp>
#include <plait/stablehlo/load/loaded.hpp>
#include <plait/stablehlo/lower/value.hpp>
#include <plait/stablehlo/read/read.hpp>
#include <plait/stablehlo/syntax/limits.hpp>
#include <plait/stablehlo/verify/verify.hpp>

namespace plait::detail::hlo {
namespace loading {

inline int64_t element_of(const Buffer& argument, int64_t position) {
  const ElementsRef copy = argument.device.is_cpu() ? ElementsRef() : on_host(Elements(argument, {}));
  const Buffer& buffer = copy ? copy->buffer : argument;
  int64_t offset = 0;
  for (int axis = buffer.shape.size() - 1; axis >= 0; position /= buffer.shape[axis--]) {
    offset += position % buffer.shape[axis] * buffer.strides[axis];
  }
  const Scalar element = Scalar::load(buffer.type, buffer.data + offset * size_of(buffer.type));
  return visit(buffer.type, [&]<class T>(T) {
    if constexpr (Floating<T>) {
      return int64_t{0};
    } else {
      return static_cast<int64_t>(element.as<T>());
    }
  });
}

inline bool is_read_from_elements(const lowering::Symbol& symbol) {
  return symbol.source != lowering::Symbol::Source::axis && symbol.source != lowering::Symbol::Source::formula;
}

inline void check_argument(const Port& port, int number, const Buffer& buffer, const char* op = "call") {
  bool fits = buffer.type == port.stored && buffer.shape.size() == port.shape.size();
  for (int axis = 0; fits && axis < buffer.shape.size(); ++axis) {
    const int64_t declared = axis < port.type.rank() ? port.type.size(axis) : 2;
    fits = declared == dynamic || declared == buffer.shape[axis];
  }
  if (fits) return;
  const bool is_plain = port.type.element() == lowering::primitive_of(port.stored);
  fail({op, ": argument ", number, " is ", name_of(buffer.type), detail::to_string(buffer.shape), ", but must be ",
        to_string(port.type),
        is_plain ? "" : join({", held as ", name_of(port.stored), detail::to_string(port.shape)})});
}

inline int64_t size_from(const lowering::Symbol& symbol, int64_t value) {
  using enum lowering::Symbol::Source;
  if (symbol.source == element && value < 0) {
    fail({"call: argument ", symbol.argument, " holds a size, which cannot be negative, but is ", value});
  }
  return greater(symbol.source == negative_part ? checked_subtract(0, value) : value, 0);
}

/// Drops the ports that have `values`. The sizes that they tell become numbers, which each call is checked against.
inline void drop_last_ports(Lowered& lowered, const List<ElementsRef>& values) {
  using Source = lowering::Symbol::Source;
  const int count = static_cast<int>(lowered.arguments.size()), first = count - values.size();
  if (first < 0) fail({"bind: the program takes ", count, " arguments, but got ", values.size()});
  Sizes known(static_cast<int>(lowered.symbols.size()), -1);
  for (int number = first; number < count; ++number) {
    const Port& port = lowered.arguments[static_cast<std::size_t>(number)];
    const Buffer& buffer = values[number - first]->buffer;
    check_argument(port, number, buffer, "bind");
    for (int axis = 0; axis < port.shape.size(); ++axis) {
      const Atom* symbol = as_atom(port.shape[axis]);
      if (symbol != nullptr && symbol->is_variable() && known[symbol->id] < 0) known[symbol->id] = buffer.shape[axis];
      if (port.shape[axis] == buffer.shape[axis]) continue;
      const std::string complaint = join({"argument ", number, " is bound with the shape ",
                                          detail::to_string(buffer.shape), ", but its axis ", axis, " must be {0}"});
      lowered.assertions.push_back(
          {{.left = port.shape[axis], .right = buffer.shape[axis], .complaint = complaint}, {port.shape[axis]}});
    }
  }
  for (int id = 0; lowering::Symbol & symbol : lowered.symbols) {
    if (symbol.source != Source::formula && symbol.argument >= first) {
      const Buffer& buffer = values[symbol.argument - first]->buffer;
      known[id] = symbol.source == Source::axis ? buffer.shape[static_cast<int>(symbol.position)]
                                                : size_from(symbol, element_of(buffer, symbol.position));
      symbol = {.source = Source::formula, .formula = known[id]};
    }
    ++id;
  }
  for (const lowering::Assertion& assertion : lowered.assertions) {
    bool is_known = true;
    const auto visit = [&](const Atom& symbol) { is_known = is_known && known[symbol.id] >= 0; };
    for_each_variable(assertion.requirement.left, visit);
    for_each_variable(assertion.requirement.right, visit);
    for (const Dim& value : assertion.values) for_each_variable(value, visit);
    if (is_known) lowering::check(assertion, known);
  }
  lowered.arguments.erase(lowered.arguments.begin() + first, lowered.arguments.end());
  lowered.graph = fix_sizes(lowered.graph, known);
}

inline Lowered bound(Lowered lowered, List<ElementsRef> values, Device device, const Options& options,
                     Callback<void()> let_go) {
  drop_last_ports(lowered, values);
  let_go();
  values.extend(lowered.constants.begin(), lowered.constants.end());
  List<Graph> graphs = {lowered.graph};
  lowered.constants =
      precompute(graphs, static_cast<int>(lowered.arguments.size()), std::move(values), device, options);
  lowered.graph = std::move(graphs[0]);
  return lowered;
}

inline Ref<const Executable> plan_for(const Lowered& lowered) {
  auto plan =
      make<const Executable>(lowered.graph, static_cast<int>(lowered.arguments.size()) + lowered.constants.size());
  ++Counters::plans;
  return plan;
}

}  // namespace loading

PLAIT_API std::string read_file(const std::string& path) {
  const auto refuse = [&] { fail({path, ": cannot read it: ", std::generic_category().message(errno)}); };
  const auto close = [](std::FILE* opened) { static_cast<void>(std::fclose(opened)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) refuse();
  std::string text;
  // A pipe has no size.
  std::error_code no_size;
  const auto size = std::filesystem::file_size(path, no_size);
  char piece[1 << 14];
  while (const std::size_t count = std::fread(piece, 1, sizeof piece, file.get())) {
    if (std::cmp_greater(no_size ? text.size() : size, max_file_bytes)) {
      fail({path, ": it is larger than ", max_file_bytes >> 30,
            " GiB; pass the weights as arguments, not as constants"});
    }
    // The reader says what it is instead. There is no need to hold all of a model's weights, or of /dev/zero, for that.
    if (text.empty() && std::memchr(piece, 0, std::min(count, probed_bytes)) != nullptr) return {piece, count};
    if (text.empty() && !no_size) text.reserve(size);
    text.append(piece, count);
  }
  if (std::ferror(file.get()) != 0) refuse();
  return text;
}

PLAIT_API std::shared_ptr<const Module> read_verified(std::string_view text, std::string_view file, int first_line) {
  auto module = std::make_shared<const Module>(read(text, file, first_line));
  verify(*module);
  return module;
}

PLAIT_API Loaded::Loaded(std::shared_ptr<const Module> module, LowerOptions options, Device device)
    : module_(std::move(module)),
      options_(std::move(options)),
      device_(device),
      lowered_(lower(*module_, options_)),
      executable_(loading::plan_for(lowered_)) {}

PLAIT_API Loaded::Loaded(const Loaded& unbound, List<ElementsRef> values, const Options& options,
                         Callback<void()> let_go)
    : module_(unbound.module_),
      options_(unbound.options_),
      device_(gpu_among(values, unbound.device_)),
      is_bound_(true),
      lowered_(loading::bound(unbound.lowered_, std::move(values), device_, options, let_go)),
      executable_(loading::plan_for(lowered_)) {}

PLAIT_API void Loaded::check_unbound(const char* op) const {
  if (is_bound_) fail({op, ": this program has constants bound, so it can only be called: do this before bind"});
}

PLAIT_API bool Loaded::holds_sizes(int argument) const {
  for (const lowering::Symbol& symbol : lowered_.symbols) {
    if (symbol.argument == argument && loading::is_read_from_elements(symbol)) return true;
  }
  return false;
}

PLAIT_API Loaded::~Loaded() {
  for (const Copy* copy = copies_.load(); copy != nullptr;) delete std::exchange(copy, copy->next);
}

// Threads that race may each make a copy, which wastes memory but takes no lock.
PLAIT_API const List<ElementsRef>& Loaded::constants_on(Device device) const {
  const Copy* first = copies_.load(std::memory_order_acquire);
  for (const Copy* copy = first; copy != nullptr; copy = copy->next) {
    if (copy->device == device) return copy->constants;
  }
  auto made = std::make_unique<Copy>(Copy{device, lowered_.constants, first});
  for (ElementsRef& constant : made->constants) {
    if (constant->buffer.device != device && !is_host_scalar(constant->buffer)) {
      constant = node_to(data_node(constant), device, {});
    }
  }
  // Calls may come on any stream.
  if (!made->constants.empty()) device.wait();
  while (!copies_.compare_exchange_weak(made->next, made.get())) {
  }
  return made.release()->constants;
}

PLAIT_API void Loaded::gather(std::span<const Actual> actuals, Workspace& workspace) const {
  if (actuals.size() != lowered_.arguments.size()) {
    fail({"call: the program takes ", lowered_.arguments.size(), " arguments, but got ", actuals.size()});
  }
  for (const Actual& actual : actuals) workspace.arguments.push_back(actual.buffer);
  // The key of a call has its shapes, and needs these too.
  for (const lowering::Symbol& symbol : lowered_.symbols) {
    if (!loading::is_read_from_elements(symbol)) continue;
    const Buffer& argument = *workspace.arguments[symbol.argument];
    loading::check_argument(lowered_.arguments[static_cast<std::size_t>(symbol.argument)], symbol.argument, argument);
    workspace.sizes.push_back(loading::element_of(argument, symbol.position));
  }
}

PLAIT_API Sizes Loaded::solve(const Workspace& workspace) const {
  int number = 0;
  for (const Port& port : lowered_.arguments) {
    loading::check_argument(port, number, *workspace.arguments[number]);
    ++number;
  }
  Sizes sizes;
  const int64_t* next = workspace.sizes.begin();
  for (const lowering::Symbol& symbol : lowered_.symbols) {
    using enum lowering::Symbol::Source;
    if (symbol.source == axis) {
      sizes.push_back(workspace.arguments[symbol.argument]->shape[static_cast<int>(symbol.position)]);
    } else if (symbol.source == formula) {
      sizes.push_back(evaluate(symbol.formula, sizes));
    } else {
      sizes.push_back(loading::size_from(symbol, *next++));
    }
  }
  for (const lowering::Assertion& assertion : lowered_.assertions) lowering::check(assertion, sizes);
  number = 0;
  for (const Port& port : lowered_.arguments) {
    const Shape wanted = evaluate(port.shape, sizes), &given = workspace.arguments[number]->shape;
    if (given != wanted) {
      fail({"call: argument ", number, " has the shape ", detail::to_string(given), ", but must have ",
            detail::to_string(wanted)});
    }
    ++number;
  }
  return sizes;
}

PLAIT_API Ref<const BoundCall> Loaded::bind(std::span<const Actual> actuals, Workspace& workspace,
                                            Destinations destinations) const {
  gather(actuals, workspace);
  workspace.device = device_of(workspace.arguments, destinations, device_);
  for (const ElementsRef& constant : constants_on(workspace.device)) workspace.arguments.push_back(&constant->buffer);
  return executable_->bind(workspace, destinations, [&] { return solve(workspace); });
}

PLAIT_API void Loaded::call(std::span<const Actual> actuals, Destinations destinations, const Options& options) const {
  const Workspace::Lease workspace;
  bind(actuals, *workspace, destinations)->run(*workspace, destinations, options);
}

PLAIT_API void Loaded::call_reference(std::span<const Actual> actuals, Destinations destinations,
                                      const Options& options) const {
  const Workspace::Lease workspace;
  gather(actuals, *workspace);
  for (const ElementsRef& constant : lowered_.constants) workspace->arguments.push_back(&constant->buffer);
  Executable::run_reference(lowered_.graph, workspace->arguments, solve(*workspace), destinations, options);
}

PLAIT_API List<Shape> Loaded::result_shapes(std::span<const Actual> actuals) const {
  const Workspace::Lease workspace;
  gather(actuals, *workspace);
  const Sizes sizes = solve(*workspace);
  executable_->check_requirements(sizes);
  const Plan& plan = executable_->plan();
  List<Shape> shapes;
  for (int result = 0; result < plan.graph.results.size(); ++result) {
    shapes.push_back(evaluate(plan.slots[plan.result_slot(result)].shape, sizes));
    element_count(shapes.back());  // It throws if the size overflows.
  }
  return shapes;
}

PLAIT_API Explanation Loaded::explain() const {
  return explanation_of(executable_, {}, {}, static_cast<int>(lowered_.symbols.size()));
}

PLAIT_API Explanation Loaded::explain(std::span<const Actual> actuals, const Options& options) const {
  const Workspace::Lease workspace;
  List<ElementsRef> fresh(lowered_.graph.results.size());
  return explanation_of(executable_, bind(actuals, *workspace, {fresh.begin(), fresh.end()}), options);
}

}  // namespace plait::detail::hlo
