// Scalar programs: what a map or a reduction computes, as data that every pass and back end can read.
#pragma once

#include <initializer_list>
#include <string>

#include <plait/core/dtype.hpp>
#include <plait/core/list.hpp>
#include <plait/ops/block.hpp>
#include <plait/ops/spelling.hpp>

namespace plait::detail {

/// One op at one choice of operand types.
struct OpInfo {
  const char* name;
  int arity;
  /// Roughly the vector instructions that it takes; an addition is 1.
  int cost;
  /// Whether `scalar` gives the very bits that the SIMD form does. A math function agrees only within its bound.
  bool exact;
  DType result;
  Scalar (*scalar)(const Scalar* operands);
  const Spelling* cuda;
  const HloSpelling* stablehlo = nullptr;
};

struct Program;
struct Links;

struct Instruction {
  /// Null for a constant.
  const OpInfo* op = nullptr;
  /// Registers: the program's inputs come first, then one for each instruction.
  int operands[3] = {};
  Scalar constant;
};

/// The instructions that a named elementwise op of the user's added to a program.
struct NamedCall {
  const char* name = "";
  /// Its instructions have the registers from `first` to before `end`. The last of them are `results`, each a copy.
  int first = 0, end = 0;
  List<int> arguments = {}, results = {};
  /// If not null, it replaces their derivative. It takes a cotangent for each result, the results and the arguments,
  /// and gives a cotangent for each argument that is floating.
  const Program* gradient = nullptr;
};

/// There is one program for each C++ statement type. It lives as long as the process, and its address identifies it.
struct Program {
  List<DType> inputs;
  List<Instruction> code;
  /// Registers.
  List<int> results;
  /// In the order in which they end, so one comes before any that encloses it.
  List<NamedCall> calls;
  /// Runs it as a map. Null for a reduction's body.
  Block block = nullptr;
  /// For running it in a chain. Only programs of the op table have any.
  const Links* links = nullptr;
};

/// A register of a program that is being recorded.
struct Register {
  Program* program;
  int index;
};

inline int register_count(const Program& program) { return program.inputs.size() + program.code.size(); }

/// Each appends to a program. All of its inputs come before any instruction.
Register trace_input(Program& program, DType type);
Register trace_constant(Program& program, Scalar constant);
Register trace_op(const OpInfo& op, std::initializer_list<Register> operands);

/// The program that `record` writes. It is never destroyed, so that it outlives every plan.
const Program& trace_map(void (*record)(Program&), Block block);

/// The outermost call that computes a register, or null.
const NamedCall* call_at(const Program& program, int index);
/// The name of that call, or else of the register's op.
const char* name_at(const Program& program, int index);

DType result_type(const Program& program, int result = 0);
int cost_of(const Program& program);
bool is_exact(const Program& program);

/// Runs it on one element with the ops' scalar forms. `registers` comes with the inputs and leaves with every register.
void interpret(const Program& program, List<Scalar>& registers);

/// One result as a formula over `inputs`: "mul(add(a, b), 2)". A register with several readers is written once, under a
/// name.
std::string to_string(const Program& program, const List<std::string>& inputs, int result = 0);

struct ProductLoops;
struct SumLoops;

/// A reduction with k accumulators, over k inputs of the same types unless it has a `step`.
struct Reducer {
  /// The one whose body and blocks take the reduction's elements.
  const Reducer& of_elements() const { return step != nullptr ? *step : *this; }

  const char* name = "";
  /// Takes k accumulators and k inputs, and gives k accumulators. It commutes and associates, up to rounding.
  Program body;
  List<Scalar> identity;
  /// Folds each row into its accumulator: accumulator r lies at `data + r * step`.
  Block along = nullptr;
  /// Folds the rows, in order, into one row of accumulators.
  Block across = nullptr;
  /// For scans and scatters; null in a reducer that is only for reductions.
  const SumLoops* loops = nullptr;
  /// If not null, this one only merges partial results. The step has the same accumulators, and any inputs.
  const Reducer* step = nullptr;
  /// If not null, the step adds the product of its two inputs.
  const ProductLoops* product = nullptr;
  /// The body only associates, and `identity` gives only the types. Such a reducer is for scans alone, and the CPU
  /// runs its body by `blocks`, one for each instruction.
  bool keeps_order = false;
  List<Block> blocks = {};
  /// It only ever picks one of its operands.
  bool selects = false;
};

/// Whether the order of its elements may show in its result.
bool rounds(const Reducer& reducer);

}  // namespace plait::detail
