// The rows' numbers are sorted by id with a stable radix sort, so each segment is one stretch of them. Then come three
// levels of totals: of runs of rows, of runs of those, and so on, each only where the whole run is in one segment. A
// segment is a few runs' worth of terms from each level, however long it is, and each row is read once. No float is
// added atomically: the order of the additions depends on the sizes and the ids alone.
#pragma once

#include <plait/cuda/row_sorter.hpp>

namespace plait::detail::cuda {
namespace sums {

class ScatterWriter : RowSorter {
 public:
  ScatterWriter(const Step& step, const Binding& binding)
      : RowSorter(binding.buffers[step.reads[0]].shape[0], binding.buffers[step.writes[0]].shape[0],
                  is_wide(binding.buffers[step.reads[0]]) || is_wide(binding.buffers[step.reads[1]]) ||
                      is_wide(binding.buffers[step.writes[0]])),
        step_(step),
        from_(binding.buffers[step.reads[0]]),
        ids_(binding.buffers[step.reads[1]]),
        to_(binding.buffers[step.writes[0]]),
        columns_(from_, to_, 0),
        total_(source_.accumulator(*step.node->reducer, true)) {
    while (run_ * run_ * run_ * run_ < rows_) ++run_;
  }

  Code write() {
    source_.define(scan_code::fold_range);
    const std::string sorted = add_sort(step_.reads[1], ids_.type, ids_.strides[0]);
    source_.define(scatter_code::segments);
    add_sums(sorted);
    Code code = finish();
    code.schedule = join({"scatter of ", rows_, " rows into ", segments_, ", sorted by ", 8 * digits(),
                          " bits of their ids and added in runs of ", run_});
    return code;
  }

 private:
  static constexpr int levels = 3;

  /// A function from a position to its term in the column `line`. Level 0 is the sorted rows.
  std::string terms(int level, const std::string& sorted) {
    if (level > 0) return join({"[&](Index at) { return a.level", level, "[at * a.columns + line]; }"});
    const std::string from = source_.argument(join({"const ", type_name(from_.type), "*"}), "from",
                                              {Argument::Kind::address, step_.reads[0]});
    return join({"[&](Index at) { return ", from, "[", sorted, "[at].row * ",
                 source_.index("from_step", from_.strides[0]), " + ", columns_.from_offset(source_), "]; }"});
  }

  void add_sums(const std::string& sorted) {
    const int64_t columns = columns_.count();
    source_.index("columns", columns);
    source_.index("run", run_);
    const std::string start = join({"const Index line = task % a.columns, number = task / a.columns;\n", total_,
                                    " total = ", total_, "::identity();\n"});
    const DType type = total_type(to_.type);
    int64_t span = 1;
    for (int level = 1; level <= levels; ++level) {
      span *= run_;
      const int64_t count = rows_ / span * columns;
      const std::string totals = scratch(type_name(type), join({"level", level}), count * size_of(type));
      const std::string rows = source_.index(join({"span", level}), span);
      add_tasks(source_, join({"total_runs", level}), false, join({"totals", level}), count,
                join({start, "if (!is_one_segment(", sorted, ", number * ", rows, ", ", rows,
                      ", a.segments)) return;\n", "fold_range(total, number * a.run, (number + 1) * a.run, 1, ",
                      terms(level - 1, sorted), ");\n", totals, "[task] = total.m0;\n"}));
    }

    add_tasks(source_, "find_starts", false, "bounds", segments_ + 1,
              join({scratch("Index", "starts", (segments_ + 1) * index_bytes()), "[task] = start_of(task, ", sorted,
                    ", a.rows);\n"}));

    std::string body = start + "Index first = a.starts[number], end = a.starts[number + 1];\n";
    for (int level = 0; level < levels; ++level) {
      append(body, {"fold_ends(total, first, end, a.run, ", terms(level, sorted), ");\n"});
    }
    const char* element = type_name(to_.type);
    append(body, {"fold_range(total, first, end, 1, ", terms(levels, sorted), ");\n",
                  source_.argument(join({element, "*"}), "to", {Argument::Kind::address, step_.writes[0]}),
                  "[number * ", source_.index("to_step", to_.strides[0]), " + ", columns_.to_offset(source_),
                  "] = ", element, "(total.m0);\n"});
    add_tasks(source_, "total_segments", false, "results", segments_ * columns, body);
  }

  const Step& step_;
  const Buffer& from_;
  const Buffer& ids_;
  const Buffer& to_;
  Lines columns_;
  /// The name of the accumulator.
  std::string total_;
  /// Long enough that the last level has no more terms than a run has.
  int64_t run_ = 16;
};

}  // namespace sums

PLAIT_API PLAIT_COLD Code generate_scatter(const Step& step, const Binding& binding) {
  if (element_count(binding.buffers[step.writes[0]].shape) == 0) return sums::nothing_to_write();
  return sums::ScatterWriter(step, binding).write();
}

}  // namespace plait::detail::cuda
