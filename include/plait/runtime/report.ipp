#pragma once

#include <plait/graph/custom.hpp>
#include <plait/runtime/report.hpp>

namespace plait::detail {

PLAIT_API PLAIT_COLD std::string joined(const List<std::string>& items, std::string_view separator) {
  std::string text;
  for (int at = 0; at < items.size(); ++at) append(text, {at == 0 ? "" : separator, items[at]});
  return text;
}

class Reporter {
 public:
  Reporter(const Plan& plan, const BoundCall* call) : plan_(plan), call_(call) {}

  PLAIT_COLD void fill(Report& report) const {
    for (int at = 0; at < plan_.slots.size(); ++at) {
      const Slot& slot = plan_.slots[at];
      if (slot.writer < 0 && slot.last_reader < 0) continue;
      const std::string shape = to_string(slot.shape);
      report.tensor_names.push_back(slot_name(at));
      report.tensor_types.push_back(
          join({name_of(slot.type),
                with_value(shape, call_ != nullptr ? to_string(evaluate(slot.shape, call_->sizes())) : shape)}));
    }
    Dim total;
    bool is_cut_short = false;
    int64_t total_value = 0;
    for (int at = 0; at < plan_.steps.size(); ++at) {
      const Dim moved = bytes_moved(plan_.steps[at]);
      is_cut_short = is_cut_short || complexity(total) > longest_total;
      if (!is_cut_short) total = total + moved;
      Report::KernelReport& kernel = report.kernels[report.kernels.push_back({})];
      describe(plan_.steps[at], kernel);
      kernel.bytes = bytes(moved);
      if (call_ == nullptr) continue;
      total_value = checked_add(total_value, *kernel.bytes.value);
      const int launches = call_->schedule(at).launches();
      kernel.schedule = call_->schedule(at).describe();
      if (launches > 0) append(kernel.schedule, {"; ", launches, launches == 1 ? " launch" : " launches"});
      report.launches += launches;
    }
    report.bytes.formula = join({to_string(total), is_cut_short ? " + ..." : ""});
    if (call_ != nullptr) report.bytes.value = total_value;
    for (const Decision& decision : plan_.decisions) report.decisions.push_back(describe(decision));
  }

 private:
  /// In parts. If each kernel has sizes of its own, their sum is too long to read, and takes quadratic time to make.
  static constexpr int longest_total = 1000;

  PLAIT_COLD static std::string with_value(const std::string& formula, const std::string& value) {
    return formula == value ? formula : join({formula, " = ", value});
  }
  PLAIT_COLD static std::string value_name(int value) { return join({"v", value}); }
  PLAIT_COLD static std::string axis_name(int axis) { return axis < 0 ? "0" : to_string(axis_variable(axis)); }

  PLAIT_COLD std::string slot_name(int slot) const {
    if (slot < plan_.argument_count) return join({"arg", slot});
    if (slot < plan_.first_temporary()) return join({"out", slot - plan_.argument_count});
    return join({"tmp", slot - plan_.first_temporary()});
  }

  PLAIT_COLD Report::Bytes bytes(const Dim& count) const {
    Report::Bytes bytes{to_string(count), {}};
    if (call_ != nullptr) bytes.value = evaluate(count, call_->sizes());
    return bytes;
  }

  /// Each tensor counts once however often it is read, and no more of it than the loads touch.
  PLAIT_COLD Dim bytes_moved(const Step& step) const {
    Dim total;
    for (const int slot : step.writes)
      total = total + product(plan_.slots[slot].shape) * size_of(plan_.slots[slot].type);
    for (const int slot : step.reads) {
      Dim elements = product(plan_.slots[slot].shape);
      Dim touched;
      for (const Value& value : step.kernel.values) {
        if (value.kind != Value::Kind::load || value.slot != slot) continue;
        Dim count = 1;
        for (const int axis : value.axes) count = count * step.kernel.extents[axis];
        touched = touched + count;
      }
      if (step.kind == Step::Kind::fused) elements = min(elements, touched);
      total = total + elements * size_of(plan_.slots[slot].type);
    }
    return total;
  }

  PLAIT_COLD std::string formula(const Value& value) const {
    List<std::string> operands;
    for (const int operand : value.operands) operands.push_back(value_name(operand));
    List<std::string> parts;
    switch (value.kind) {
      case Value::Kind::load:
        return join({slot_name(value.slot), to_string(value.index)});
      case Value::Kind::constant:
        return to_string(value.constant);
      case Value::Kind::formula:
        return to_string(value.index[0]);
      case Value::Kind::map:
        return to_string(*value.program, operands, value.number);
      case Value::Kind::reduce:
        for (const int axis : value.reduced) parts.push_back(axis_name(axis));
        return join({value.reducer->name, "(", joined(operands), parts.empty() ? "" : " over ", joined(parts), ")",
                     value.reducer->identity.size() > 1 ? join({"[", value.number, "]"}) : ""});
      default:
        for (int piece = 0; piece + 1 < operands.size(); ++piece) {
          parts.push_back(
              join({operands[piece], " if ", to_string(value.index[0]), " < ", to_string(value.bounds[piece + 1])}));
        }
        parts.push_back(operands.back());
        return joined(parts, " else ");
    }
  }

  PLAIT_COLD static void describe_opaque(const Node& call, Report::KernelReport& report) {
    List<std::string> arguments;
    const std::string* read = report.reads.begin();
    for (int at = call.custom->outputs; at < call.operands.size(); ++at) {
      const Node& argument = *call.operands[at];
      arguments.push_back(!is_immediate(call, at)           ? *read++
                          : argument.kind == NodeKind::size ? to_string(argument.size)
                                                            : to_string(argument.constant));
    }
    report.kind = "opaque";
    report.values.push_back(join({joined(report.writes), " = ", call.custom->name, "(", joined(arguments), ")"}));
    const Opaque& op = *call.custom->as_opaque();
    if (op.stays_on_host) report.values.back() += ", on the host: on a GPU, between two copies";
    if (op.as_update() != nullptr) report.kind = "update";
    for (const Subplan& subplan : op.subplans()) {
      report.roles.push_back(subplan.role);
      report.subplans.push_back(Ref<const Report>(&report_of(explanation_of(subplan.executable, {}, {}))));
    }
  }

  PLAIT_COLD void describe(const Step& step, Report::KernelReport& report) const {
    for (const int slot : step.reads) report.reads.push_back(slot_name(slot));
    for (const int slot : step.writes) report.writes.push_back(slot_name(slot));
    if (step.kind == Step::Kind::opaque) return describe_opaque(*step.node, report);
    const bool fused = step.kind == Step::Kind::fused, scan = step.kind == Step::Kind::scan;
    const Dims& extents = fused ? step.kernel.extents : plan_.slots[step.reads[0]].shape;
    for (int axis = 0; axis < extents.size(); ++axis) {
      const std::string extent = to_string(extents[axis]);
      const std::string value = call_ != nullptr ? join({evaluate(extents[axis], call_->sizes())}) : extent;
      report.axes.push_back(join({axis_name(axis), " < ", with_value(extent, value)}));
    }
    report.kind = fused ? "fused" : scan ? "scan" : "scatter";
    if (!fused) {
      report.values.push_back(
          join({report.writes[0], " = ", step.node->reducer->name, "(", report.reads[0],
                scan ? " up to " : " grouped by ", scan ? axis_name(step.node->axis) : report.reads.back(), ")"}));
    }
    for (int at = 0; at < step.kernel.values.size(); ++at) {
      const Value& value = step.kernel.values[at];
      report.values.push_back(join({value_name(at), " = ", formula(value)}));
      const char* origin = plan_.graph.nodes[value.node]->origin;
      const bool computes = value.kind == Value::Kind::map || value.kind == Value::Kind::reduce;
      if (origin != nullptr && computes) append(report.values.back(), {", in ", origin});
    }
    for (const Store& store : step.kernel.stores) {
      List<std::string> index;
      for (const int axis : store.axes) index.push_back(axis_name(axis));
      report.values.push_back(join({slot_name(store.slot), "[", joined(index), "] = ", value_name(store.value)}));
    }
  }

  PLAIT_COLD Report::DecisionReport describe(const Decision& decision) const {
    const List<Value>& values = plan_.steps[decision.step].kernel.values;
    int at = 0;
    while (at < values.size() && values[at].node != decision.node) ++at;
    const std::string subject =
        join({at < values.size() ? value_name(at) : "the result", " of kernel ", decision.step});
    switch (decision.kind) {
      case Decision::Kind::stored:
        return {decision, "stored", join({subject, " is stored for kernel ", decision.other, ": ", decision.reason})};
      case Decision::Kind::recomputed:
        return {decision, "recomputed", join({subject, " is computed ", decision.other, " times: ", decision.reason})};
      default:
        return {decision, "apart",
                join({"kernels ", decision.other, " and ", decision.step,
                      " share an input but stay apart: ", decision.reason})};
    }
  }

  const Plan& plan_;
  const BoundCall* call_;
};

PLAIT_API PLAIT_COLD Explanation explanation_of(const Ref<const Executable>& executable,
                                                const Ref<const BoundCall>& call, const Options& options, int symbols) {
  const Ref<Report> report = make<Report>();
  Reporter(executable->plan(), call.get()).fill(*report);
  if (call) report->scratch_bytes = call->working_bytes(backend::available_threads(options));
  report->executable = executable;
  report->call = call;
  report->symbols = symbols;
  return Explanation(report);
}

}  // namespace plait::detail
