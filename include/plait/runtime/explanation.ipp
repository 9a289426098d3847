#pragma once

#include <plait/core/escape.hpp>
#include <plait/runtime/explanation.hpp>
#include <plait/runtime/report.hpp>

namespace plait {
namespace detail::writing {

PLAIT_COLD inline std::string json_strings(List<std::string> items) {
  for (std::string& item : items) item = json_string(item);
  return join({"[", joined(items), "]"});
}

PLAIT_COLD inline std::string json_rows(const List<std::string>& rows) {
  return rows.empty() ? "[]" : join({"[\n    ", joined(rows, ",\n    "), "\n  ]"});
}

PLAIT_COLD inline std::string json_number(const std::optional<int64_t>& value) {
  return value ? join({*value}) : "null";
}

PLAIT_COLD inline std::string json_bytes(const Report::Bytes& bytes) {
  return join({"\"bytes_formula\": ", json_string(bytes.formula), ", \"bytes_moved\": ", json_number(bytes.value)});
}

PLAIT_COLD inline std::string text_of(const Report::Bytes& bytes) {
  const bool both = bytes.value && join({*bytes.value}) != bytes.formula;
  return join({bytes.formula, both ? join({" = ", *bytes.value}) : "", " bytes"});
}

/// With `margin` before each line.
PLAIT_COLD inline std::string indented(std::string_view lines, std::string_view margin) {
  std::string out;
  for (const char letter : lines) {
    if (out.empty() || out.back() == '\n') out += margin;
    out += letter;
  }
  return out;
}

PLAIT_COLD inline std::string json_subplans(const Report::KernelReport& kernel) {
  List<std::string> plans;
  for (int at = 0; at < kernel.roles.size(); ++at) {
    plans.push_back(
        join({json_string(kernel.roles[at]), ":\n", indented(Explanation(kernel.subplans[at]).json(), "      ")}));
  }
  return plans.empty() ? "" : join({", \"plans\": {", joined(plans, "    , "), "    }"});
}

PLAIT_COLD inline std::string text_of(const Report::KernelReport& kernel, int number) {
  std::string out =
      join({"kernel ", number, ": ", kernel.kind, kernel.axes.empty() ? "" : " over ", joined(kernel.axes), "\n"});
  append(out, {"  reads ", kernel.reads.empty() ? "nothing" : joined(kernel.reads), "; writes ", joined(kernel.writes),
               "; moves ", text_of(kernel.bytes), "\n"});
  if (!kernel.schedule.empty()) append(out, {"  schedule: ", kernel.schedule, "\n"});
  for (const std::string& value : kernel.values) append(out, {"    ", printable(value), "\n"});
  for (int at = 0; at < kernel.roles.size(); ++at) {
    out += indented(join({kernel.roles[at], ": ", Explanation(kernel.subplans[at]).text()}), "    | ");
  }
  return out;
}

PLAIT_COLD inline int64_t known(const char* op, const std::optional<int64_t>& bytes) {
  if (!bytes) fail({op, ": the sizes are not known; pass the arguments to explain"});
  return *bytes;
}

}  // namespace detail::writing

PLAIT_API Explanation::Explanation(detail::Ref<const detail::Report> report) : report_(std::move(report)) {}

PLAIT_API const detail::Report& detail::report_of(const Explanation& explanation) { return *explanation.report_; }

PLAIT_API int Explanation::kernel_count() const { return report_->kernels.size(); }

PLAIT_API int Explanation::launch_count() const { return report_->launches; }

PLAIT_API std::int64_t Explanation::scratch_bytes() const {
  return detail::writing::known("scratch_bytes", report_->scratch_bytes);
}

PLAIT_API std::int64_t Explanation::bytes_moved() const {
  return detail::writing::known("bytes_moved", report_->bytes.value);
}

PLAIT_API PLAIT_COLD std::string Explanation::text() const {
  using namespace detail;
  const Report& report = *report_;
  std::string out = join({kernel_count(), kernel_count() == 1 ? " kernel" : " kernels"});
  if (report.call && !report.call->device().is_cpu()) append(out, {" on ", report.call->device().name()});
  append(out, {", moving ", writing::text_of(report.bytes)});
  if (report.scratch_bytes) append(out, {", with ", *report.scratch_bytes, " bytes of scratch"});
  out += '\n';
  for (int at = 0; at < report.tensor_names.size(); ++at) {
    append(out, {"  ", report.tensor_names[at], ": ", report.tensor_types[at], "\n"});
  }
  for (int at = 0; at < kernel_count(); ++at) out += writing::text_of(report.kernels[at], at);
  for (const Report::DecisionReport& decision : report.decisions) append(out, {decision.sentence, "\n"});
  return out;
}

PLAIT_API PLAIT_COLD std::string Explanation::json() const {
  using namespace detail;
  using namespace detail::writing;
  const Report& report = *report_;
  List<std::string> tensors, kernels, decisions;
  for (int at = 0; at < report.tensor_names.size(); ++at) {
    tensors.push_back(join({"{\"name\": ", json_string(report.tensor_names[at]),
                            ", \"type\": ", json_string(report.tensor_types[at]), "}"}));
  }
  for (const Report::KernelReport& kernel : report.kernels) {
    kernels.push_back(join({"{\"kind\": \"", kernel.kind, "\", \"axes\": ", json_strings(kernel.axes),
                            ", \"reads\": ", json_strings(kernel.reads), ", \"writes\": ", json_strings(kernel.writes),
                            ", \"values\": ", json_strings(kernel.values), ", ", json_bytes(kernel.bytes),
                            ", \"schedule\": ", report.scratch_bytes ? json_string(kernel.schedule) : "null",
                            json_subplans(kernel), "}"}));
  }
  for (const auto& [decision, kind, sentence] : report.decisions) {
    decisions.push_back(
        join({"{\"kind\": \"", kind, "\", \"kernel\": ", decision.step,
              decision.kind == Decision::Kind::recomputed ? ", \"times\": " : ", \"other_kernel\": ", decision.other,
              ", \"reason\": ", json_string(decision.reason), ", \"text\": ", json_string(sentence), "}"}));
  }
  return join({"{\n  \"kernel_count\": ", kernel_count(), ", ", json_bytes(report.bytes),
               ", \"scratch_bytes\": ", json_number(report.scratch_bytes), ",\n  \"tensors\": ", json_rows(tensors),
               ",\n  \"kernels\": ", json_rows(kernels), ",\n  \"decisions\": ", json_rows(decisions), "\n}\n"});
}

PLAIT_API PLAIT_COLD std::string Explanation::dot() const {
  using namespace detail;
  const Report& report = *report_;
  std::string out = "digraph plan {\n  node [fontname=monospace];\n";
  for (int at = 0; at < report.tensor_names.size(); ++at) {
    const std::string& name = report.tensor_names[at];
    append(out, {"  ", name, " [label=", dot_label(join({name, "\n", report.tensor_types[at]})), "];\n"});
  }
  for (int at = 0; at < kernel_count(); ++at) {
    const Report::KernelReport& kernel = report.kernels[at];
    append(out, {"  kernel", at, " [shape=box, label=", dot_label(writing::text_of(kernel, at), "\\l"), "];\n"});
    for (const std::string& read : kernel.reads) append(out, {"  ", read, " -> kernel", at, ";\n"});
    for (const std::string& written : kernel.writes) append(out, {"  kernel", at, " -> ", written, ";\n"});
  }
  for (int at = 0; at < report.decisions.size(); ++at) {
    const Report::DecisionReport& note = report.decisions[at];
    append(out, {"  note", at, " [shape=note, label=", dot_label(note.sentence), "];\n  note", at, " -> kernel",
                 note.decision.step, " [style=dotted, arrowhead=none];\n"});
  }
  return out += "}\n";
}

}  // namespace plait
