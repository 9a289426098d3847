// What fft, cholesky and triangular_solve share: each is one step on the host, which prints as the op that it was.
#pragma once

#include <string>

#include <plait/stablehlo/lower/host_step.hpp>
#include <plait/stablehlo/lower/value.hpp>
#include <plait/stablehlo/write/printer.hpp>

namespace plait::detail::hlo::lowering {

/// It has one result. Its slots are the parts of that and then of each operand, all f32 or all f64.
class NumericalStep : public HostStep, public text::Printable {
 public:
  /// `properties` are the op's, as its generic form has them.
  NumericalStep(const char* op, std::string properties, int operand_parts, int result_parts);

  /// The result, which has `shape`. The operands have one type.
  Value apply(const Values& operands, const Dims& shape) const;

  text::Printeds print(text::Printer& printer, const text::Printeds& arguments,
                       const text::TensorTypes& results) const final;

 private:
  const char* op_;
  std::string properties_;
  int operand_parts_;
};

}  // namespace plait::detail::hlo::lowering
