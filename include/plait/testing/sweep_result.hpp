// What a sweep found, and that as a table and as JSON.
#pragma once

#include <string>
#include <vector>

#include <plait/core/escape.hpp>
#include <plait/testing/measure.hpp>

namespace plait {

struct Sweep {
  struct Row {
    /// One for each of the sweep's `symbols`.
    Shape sizes;
    /// What one fused call reads and writes. The copy moves as many.
    std::int64_t bytes = 0;
    Measurement fused, unfused, copy;

    double share_of_copy() const { return fused.bytes_per_second / copy.bytes_per_second; }
    double gain() const { return unfused.seconds / fused.seconds; }
  };

  std::string text() const;
  std::string json() const;
  std::string svg() const;

  std::string name;
  /// "cpu, 8 threads" or "cuda:0"
  std::string machine;
  int kernels = 0, unfused_kernels = 0;
  std::vector<std::string> symbols;
  std::vector<Row> rows;
};

namespace detail {

/// "rms_norm on cpu, 8 threads: 1 kernel, 7 unfused"
inline std::string heading_of(const Sweep& sweep) {
  return join({sweep.name, sweep.name.empty() ? "On " : " on ", sweep.machine, ": ", sweep.kernels,
               sweep.kernels == 1 ? " kernel, " : " kernels, ", sweep.unfused_kernels, " unfused"});
}

/// "n = 16, d = 768", without the symbol at `skipped`.
inline std::string sizes_text(const Sweep& sweep, const Shape& sizes, int skipped = -1) {
  std::string text;
  for (int at = 0; at < sizes.size(); ++at) {
    if (at != skipped) append(text, {text.empty() ? "" : ", ", sweep.symbols.data()[at], " = ", sizes[at]});
  }
  return text;
}

inline std::string percent_text(double share) { return fmt::format("{:.0f}%", 100 * share); }

/// Right-aligns each column.
inline std::string table_text(const List<List<std::string>>& lines) {
  List<int> widths(lines[0].size());
  for (const List<std::string>& cells : lines) {
    for (int at = 0; at < cells.size(); ++at) widths[at] = std::max(widths[at], character_count(cells[at]));
  }
  std::string text;
  for (const List<std::string>& cells : lines) {
    for (int at = 0; at < cells.size(); ++at) {
      text.append(static_cast<std::size_t>(2 + widths[at] - character_count(cells[at])), ' ') += cells[at];
    }
    text += '\n';
  }
  return text;
}

inline std::string json_of(const Measurement& measurement) {
  return fmt::format(R"({{"seconds": {}, "spread": {}, "bytes_per_second": {}}})", measurement.seconds,
                     measurement.spread, measurement.bytes_per_second);
}

}  // namespace detail

inline std::string Sweep::text() const {
  using namespace detail;
  List<List<std::string>> lines(1);
  for (const std::string& symbol : symbols) lines[0].push_back(printable(symbol));
  for (const char* title : {"median", "spread", "GB/s", "of copy", "unfused", "gain"}) lines[0].push_back(title);
  for (const Row& row : rows) {
    List<std::string>& cells = lines[lines.push_back({})];
    for (const int64_t size : row.sizes) cells.push_back(join({size}));
    cells.push_back(duration_text(row.fused.seconds));
    cells.push_back(percent_text(row.fused.spread));
    cells.push_back(rounded_text(row.fused.bytes_per_second / 1e9));
    cells.push_back(percent_text(row.share_of_copy()));
    cells.push_back(duration_text(row.unfused.seconds));
    cells.push_back(fmt::format("{:.2f}x", row.gain()));
  }
  return join({printable(heading_of(*this)), "\n", table_text(lines)});
}

inline std::string Sweep::json() const {
  using namespace detail;
  std::string out = join({"{\n  \"name\": ", json_string(name), ", \"machine\": ", json_string(machine),
                          ", \"kernels\": ", kernels, ", \"unfused_kernels\": ", unfused_kernels, ",\n  \"rows\": ["});
  for (const Row& row : rows) {
    append(out, {&row == rows.data() ? "" : ",", "\n    {\"sizes\": {"});
    for (int at = 0; at < row.sizes.size(); ++at) {
      append(out, {at == 0 ? "" : ", ", json_string(symbols.data()[at]), ": ", row.sizes[at]});
    }
    append(out, {"}, \"bytes\": ", row.bytes, ", \"share_of_copy\": ", fmt::to_string(row.share_of_copy()),
                 ", \"gain\": ", fmt::to_string(row.gain()), ",\n     \"fused\": ", json_of(row.fused),
                 ",\n     \"unfused\": ", json_of(row.unfused), ",\n     \"copy\": ", json_of(row.copy), "}"});
  }
  return out += "\n  ]\n}\n";
}

}  // namespace plait

template <>
struct fmt::formatter<plait::Sweep> : fmt::formatter<fmt::string_view> {
  template <class Context>
  auto format(const plait::Sweep& sweep, Context& context) const {
    return fmt::formatter<fmt::string_view>::format(sweep.text(), context);
  }
};
