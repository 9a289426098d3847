// A thread updates one element. Rows that may meet are sorted by position first, and the thread of the first of them
// folds them all, in order: so no atomics are needed, and the result is the CPU's.
#pragma once

#include <plait/bind/update.hpp>
#include <plait/cuda/row_sorter.hpp>

namespace plait::detail::cuda {
namespace sums {

class UpdateWriter : RowSorter {
 public:
  explicit UpdateWriter(const Update& update)
      : RowSorter(update.rows, update.elements, std::max(update.elements, update.rows * update.columns) > narrow_limit),
        update_(update) {}

  Code write() {
    source_.index("columns", update_.columns);
    std::string body = "const Index first = task / a.columns, column = task % a.columns;\n";
    if (update_.is_disjoint) {
      append(body, {"const Index row = first, start = Index(",
                    source_.argument("const i64*", "ids", {Argument::Kind::address, update_.positions_slot()}),
                    "[row]);\nif (start == ", source_.index("segments", segments_), ") return;\n", fold_row()});
    } else {
      append(body, {"const Entry* sorted = ", add_sort(update_.positions_slot(), DType::i64, 1), R"(;
                    const Index start = sorted[first].segment;
                    if (start == a.segments || (first > 0 && sorted[first - 1].segment == start)) return;
                    for (Index at = first; at < a.rows && sorted[at].segment == start; ++at) {
                    const Index row = sorted[at].row;
                    )",
                    fold_row(), "}\n"});
    }
    add_tasks(source_, "update_elements", false, "changes", rows_ * update_.columns, body);
    Code code = finish();
    code.schedule = update_.is_disjoint ? "a thread for each" : "sorted by position";
    return code;
  }

 private:
  std::string element(int input) {
    const int targets = update_.targets();
    const char* type = type_name(update_.body.inputs[input]);
    const std::string base = source_.argument(join({input < targets ? "" : "const ", type, "*"}), join({"x", input}),
                                              {Argument::Kind::address, update_.slot_of(input)});
    if (input < targets) return base + "[start + column]";
    return base + (input < 2 * targets ? "[row * a.columns + column]" : "[0]");
  }

  std::string fold_row() {
    std::string inputs, computes, stores;
    for (int input = 0; input < update_.body.inputs.size(); ++input) {
      append(inputs, {input == 0 ? "" : ", ", element(input)});
    }
    for (int target = 0; target < update_.targets(); ++target) {
      append(computes, {"const auto v", target, " = ", source_.function(update_.body, target), "(", inputs, ");\n"});
      append(stores, {element(target), " = v", target, ";\n"});
    }
    return computes + stores;
  }

  const Update& update_;
};

}  // namespace sums

PLAIT_API PLAIT_COLD Code generate_update(const UpdateRule& rule, const Step& step, const Binding& binding) {
  List<Buffer> slots;
  for (const int slot : step.writes) slots.push_back(binding.buffers[slot]);
  for (const int slot : step.reads) slots.push_back(binding.buffers[slot]);
  const Update update(rule, slots);
  return update.is_empty() ? sums::nothing_to_write() : sums::UpdateWriter(update).write();
}

}  // namespace plait::detail::cuda
