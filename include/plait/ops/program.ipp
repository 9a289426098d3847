#pragma once

#include <plait/core/error.hpp>
#include <plait/core/ref.hpp>
#include <plait/ops/program.hpp>

namespace plait::detail {

PLAIT_API PLAIT_COLD Register trace_input(Program& program, DType type) {
  return {&program, program.inputs.push_back(type)};
}

PLAIT_API PLAIT_COLD Register trace_constant(Program& program, Scalar constant) {
  return {&program, program.inputs.size() + program.code.push_back({.constant = constant})};
}

PLAIT_API PLAIT_COLD Register trace_op(const OpInfo& op, std::initializer_list<Register> operands) {
  Program& program = *operands.begin()->program;
  Instruction instruction{.op = &op, .constant = {}};
  int* slot = instruction.operands;
  for (const Register& operand : operands) *slot++ = operand.index;
  return {&program, program.inputs.size() + program.code.push_back(instruction)};
}

PLAIT_API PLAIT_COLD const Program& trace_map(void (*record)(Program&), Block block) {
  Program program;
  record(program);
  program.block = block;
  return *forever(std::move(program));
}

PLAIT_API PLAIT_COLD const NamedCall* call_at(const Program& program, int index) {
  const NamedCall* outermost = nullptr;
  for (const NamedCall& call : program.calls) {
    if (call.first <= index && index < call.end) outermost = &call;
  }
  return outermost;
}

PLAIT_API PLAIT_COLD const char* name_at(const Program& program, int index) {
  const NamedCall* call = call_at(program, index);
  return call != nullptr ? call->name : program.code[index - program.inputs.size()].op->name;
}

PLAIT_API PLAIT_COLD bool rounds(const Reducer& reducer) {
  for (const Scalar& accumulator : reducer.identity) {
    if (is_floating(accumulator.type)) return !reducer.selects;
  }
  return false;
}

PLAIT_API PLAIT_COLD DType result_type(const Program& program, int result) {
  const int index = program.results[result];
  if (index < program.inputs.size()) return program.inputs[index];
  const Instruction& instruction = program.code[index - program.inputs.size()];
  return instruction.op ? instruction.op->result : instruction.constant.type;
}

PLAIT_API PLAIT_COLD int cost_of(const Program& program) {
  int cost = 0;
  for (const Instruction& instruction : program.code) cost += instruction.op ? instruction.op->cost : 0;
  return cost;
}

PLAIT_API PLAIT_COLD bool is_exact(const Program& program) {
  for (const Instruction& instruction : program.code) {
    if (instruction.op && !instruction.op->exact) return false;
  }
  return true;
}

PLAIT_API void interpret(const Program& program, List<Scalar>& registers) {
  for (const Instruction& instruction : program.code) {
    Scalar operands[3];
    for (int k = 0; instruction.op && k < instruction.op->arity; ++k) operands[k] = registers[instruction.operands[k]];
    registers.push_back(instruction.op ? instruction.op->scalar(operands) : instruction.constant);
  }
}

/// The registers that the text of an instruction names. A named call shows as one op.
inline PLAIT_COLD List<int> shown_operands(const Program& program, int index) {
  if (const NamedCall* call = call_at(program, index)) return call->arguments;
  const Instruction& instruction = program.code[index - program.inputs.size()];
  return {instruction.operands, instruction.operands + (instruction.op ? instruction.op->arity : 0)};
}

PLAIT_API PLAIT_COLD std::string to_string(const Program& program, const List<std::string>& inputs, int result) {
  List<int> readers(inputs.size() + program.code.size());
  readers[program.results[result]] = 1;
  for (int index = readers.size() - 1; index >= inputs.size(); --index) {
    if (readers[index] == 0) continue;
    for (const int operand : shown_operands(program, index)) ++readers[operand];
  }

  std::string out;
  List<std::string> formulas = inputs;
  for (const Instruction& instruction : program.code) {
    const int index = formulas.size();
    std::string& formula =
        formulas[formulas.push_back(instruction.op ? name_at(program, index) : to_string(instruction.constant))];
    if (!instruction.op || readers[index] == 0) continue;
    if (formula == "cast") append(formula, {"<", name_of(instruction.op->result), ">"});
    const char* separator = "(";
    for (const int operand : shown_operands(program, index)) {
      append(formula, {std::exchange(separator, ", "), formulas[operand]});
    }
    formula += ')';
    const NamedCall* call = call_at(program, index);
    if (call != nullptr && call->results.size() > 1) append(formula, {"[", call->results.find(index), "]"});
    if (readers[index] > 1) {
      append(out, {"r", index, " = ", formula, "; "});
      formula = join({"r", index});
    }
  }
  return out + formulas[program.results[result]];
}

}  // namespace plait::detail
