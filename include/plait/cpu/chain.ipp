// Runs a chain over rows, strip by strip.
#pragma once

#include <algorithm>

#include <plait/cpu/chain.hpp>
#include <plait/ops/lookahead.hpp>

namespace plait::detail::cpu {

class ChainDriver {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the operands in use are worth touching
  ChainDriver(const Chain& chain, const BlockCall& call) : chain_(chain), call_(call) {
    for (int at = 0; at < count_; ++at)
      operands_[at] = {nullptr, call.operands[at].broadcast ? 0 : chain.sizes[at], false};
    for (int at = count_; at < count_ + chain.waiting; ++at) operands_[at] = {spare_[at], 0, false};
  }

  void run() {
    const int64_t rows = call_.rows, columns = call_.columns, strip = chain_.strip;
    Lookahead<Link::strip_bytes> ahead(call_.fetch, strip);
    for (int64_t row = 0; row < rows; ++row) {
      for (int at = 0; at < count_; ++at) operands_[at].data = call_.operands[at].data + row * call_.operands[at].step;
      int64_t column = call_.stream ? start_streaming() : 0;
      for (; column + strip <= columns; column += strip) {
        ahead.step();
        run_strip(column);
      }
      if (column == columns) continue;
      ahead.step();
      run_part(column, columns - column);
    }
  }

 private:
  /// Computes what comes before the last result's first whole line, and returns how much that is.
  int64_t start_streaming() {
    const Link::Operand& last = operands_[count_ - 1];
    const bool aligns = call_.columns > chain_.strip;
    const int64_t lead =
        aligns ? std::min(simd::bytes_until(simd::line_bytes, last.data) / last.step, call_.columns) : 0;
    for (int at = chain_.inputs; at < count_; ++at) {
      Link::Operand& result = operands_[at];
      result.stream = simd::bytes_until(simd::register_bytes, result.at(lead)) == 0;
      // A plain store that missed the row's last line would hold up all those behind it.
      const std::byte* end = result.at(call_.columns);
      const bool ends_plainly = !call_.stream_ends && (call_.columns - lead) % chain_.strip != 0;
      if (ends_plainly && simd::bytes_until(simd::line_bytes, end) != 0)
        simd::prefetch(reinterpret_cast<std::uintptr_t>(end));
    }
    // A line of a narrow result may be more than a strip.
    for (int64_t at = 0; at < lead; at += chain_.strip) run_part(at, std::min(chain_.strip, lead - at));
    return lead;
  }

  PLAIT_INLINE void run_strip(int64_t column) const {
    const Link* first = chain_.links.begin();
    const Link::V zero{};
    first->run(first, operands_, column, zero, zero, zero, zero, zero, zero, zero, zero);
  }

  /// Computes a whole strip around the part, into spare strips. Its other lanes may read what a result has replaced.
  __attribute__((noinline)) void run_part(int64_t column, int64_t count) {
    const int64_t last_start = call_.columns - chain_.strip;
    const int64_t start = column < last_start || last_start < 0 ? column : last_start;
    const int first_moved = last_start < 0 ? 0 : chain_.inputs;
    Link::Operand rows[Chain::max_operands];
    for (int at = first_moved; at < count_; ++at) {
      rows[at] = operands_[at];
      if (rows[at].step == 0) continue;
      operands_[at] = {spare_[at], 0, false};
      if (at >= chain_.inputs) continue;
      __builtin_memset(spare_[at], 0, Link::strip_bytes);
      __builtin_memcpy(spare_[at], rows[at].at(column), static_cast<std::size_t>(count * rows[at].step));
    }
    run_strip(start);
    for (int at = first_moved; at < count_; ++at) {
      const Link::Operand& row = operands_[at] = rows[at];
      if (at < chain_.inputs) continue;
      const std::byte* part = spare_[at] + (column - start) * row.step;
      if (row.stream) {
        simd::stream_row(row.at(column), part, count * row.step, call_.stream_ends);
      } else {
        __builtin_memcpy(row.at(column), part, static_cast<std::size_t>(count * row.step));
      }
    }
  }

  alignas(Link::V) std::byte spare_[Chain::max_operands][Link::strip_bytes];
  Link::Operand operands_[Chain::max_operands];
  const Chain& chain_;
  const BlockCall& call_;
  const int count_ = chain_.sizes.size();
};

PLAIT_API void Chain::run(const BlockCall& call) const { ChainDriver(*this, call).run(); }

}  // namespace plait::detail::cpu
