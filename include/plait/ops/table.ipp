#pragma once

#include <plait/core/hash_index.hpp>
#include <plait/ops/link_code.hpp>
#include <plait/ops/map_block.hpp>
#include <plait/ops/ops.hpp>
#include <plait/ops/plain_block.hpp>
#include <plait/ops/table.hpp>

namespace plait::detail {
namespace op_table {

using ElementTypes = TypeList<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                              std::uint32_t, std::uint64_t, f16, bf16, float, double>;

/// Most work is on `float`, so its ops get the block that is best on short rows.
template <class Op, class R, class... Ts>
constexpr Block block_of() {
  using Positions = std::index_sequence_for<Ts...>;
  constexpr int lanes = simd::lanes_for<R, Ts...>;
  if constexpr (OneOf<float, Ts...> && OneOf<R, float, bool>) {
    return MapBlock<Op, TypeList<R>, lanes, Positions, Ts...>::run;
  } else {
    return PlainBlock<Op, R, lanes, Positions, Ts...>::run;
  }
}

template <class Op, class... Ts>
inline constexpr Links links = LinkCode<>::links_of<Op, Ts...>();

template <class Op, class... Ts>
constexpr const Links* links_of() {
  if constexpr (links<Op, Ts...>.element_bytes != 0) return &links<Op, Ts...>;
  return nullptr;
}

/// Entries are constants, so that filling the table takes no code for each.
struct Entry {
  /// Null where the op does not take the type.
  const OpInfo* op = nullptr;
  Block block = nullptr;
  const Links* links = nullptr;
  DType operands[3] = {};
};

template <class Op, class... Ts>
inline constexpr Entry entry = {
    &TypedOp<Op, Ts...>::info, block_of<Op, ResultOf<Op, Ts...>, Ts...>(), links_of<Op, Ts...>(), {dtype_of<Ts>...}};

template <class T, class Op, int Arity>
constexpr Entry entry_for(Listed<Op, Arity> /*op*/) {
  if constexpr (verdict_on<Op::takes, Traced<T>> != Verdict::accepted) {
    return {};
  } else if constexpr (Arity == 1) {
    return entry<Op, T>;
  } else if constexpr (Arity == 2) {
    return entry<Op, T, T>;
  } else {
    return entry<Op, T, T, T>;
  }
}

template <class T, class To>
constexpr Entry bitcast_entry() {
  if constexpr (sizeof(T) == sizeof(To) && Floating<T> != Floating<To>) {
    return entry<BitCast<To>, T>;
  } else {
    return {};
  }
}

template <class T, class... Ops, class... Targets>
std::span<const Entry> entries_on(OpList<Ops...> /*ops*/, TypeList<Targets...> /*targets*/) {
  static constexpr Entry entries[] = {entry_for<T>(Ops{})..., entry<Where, bool, T, T>, entry<Cast<Targets>, T>...,
                                      bitcast_entry<T, Targets>()...};
  return entries;
}

class Table {
 public:
  /// Like any program, those of the table are never destroyed.
  static const Table& get() {
    static const Table& table = *new Table(ElementTypes{});
    return table;
  }

  const Program* find(std::string_view name, const List<DType>& operands, std::optional<DType> result) const {
    const int at = index_.find(hash_of(name, operands), [&](int known) {
      const OpInfo& op = *programs_[known].code[0].op;
      return op.name == name && programs_[known].inputs == operands && op.result == result.value_or(op.result);
    });
    return at < 0 ? nullptr : &programs_[at];
  }

  std::span<const Program> programs() const { return {programs_.begin(), programs_.end()}; }

 private:
  template <class... Ts>
  PLAIT_COLD explicit Table(TypeList<Ts...> types) {
    for (const std::span<const Entry> entries : {entries_on<Ts>(PLAIT_LISTED_OPS{}, types)...}) {
      for (const Entry& listed : entries) {
        if (listed.op != nullptr) add(listed);
      }
    }
  }

  PLAIT_COLD void add(const Entry& listed) {
    const OpInfo& op = *listed.op;
    Program program;
    program.inputs = List<DType>(listed.operands, listed.operands + op.arity);
    // An op with two spellings, such as `%` and `fmod`, is listed twice.
    if (find(op.name, program.inputs, op.result) != nullptr) return;
    Instruction& instruction = program.code[program.code.push_back({.op = &op, .constant = {}})];
    for (int k = 0; k < op.arity; ++k) instruction.operands[k] = k;
    program.results.push_back(op.arity);
    program.block = listed.block;
    program.links = listed.links;
    index_.insert(hash_of(op.name, program.inputs), programs_.size());
    programs_.push_back(std::move(program));
  }

  static std::uint64_t hash_of(std::string_view name, const List<DType>& operands) {
    std::uint64_t hash = 0;
    for (const char letter : name) hash = mix(hash, letter);
    for (const DType type : operands) hash = mix(hash, static_cast<int>(type));
    return hash;
  }

  List<Program> programs_;
  HashIndex index_;
};

}  // namespace op_table

PLAIT_API const Program* find_op(std::string_view name, const List<DType>& operands, std::optional<DType> result) {
  return op_table::Table::get().find(name, operands, result);
}

PLAIT_API const Program& op_program(std::string_view name, const List<DType>& operands, std::optional<DType> result) {
  if (const Program* program = find_op(name, operands, result)) return *program;
  std::string types;
  for (const DType type : operands) append(types, {types.empty() ? "" : ", ", name_of(type)});
  fail({name, ": there is no such op on (", types, ")", result ? " that gives " : "", result ? name_of(*result) : ""});
}

PLAIT_API std::span<const Program> all_op_programs() { return op_table::Table::get().programs(); }

}  // namespace plait::detail
