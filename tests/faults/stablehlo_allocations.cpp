// The same as allocations.cpp, for loaded programs.
#include "heap.hpp"
#include "stablehlo_programs.hpp"

using namespace plait;

TEST_CASE("in loading and calling") {
  heap::fail_in_turn(
      [] { return faults::is_right(stablehlo::parse(faults::every_step), 40) ? 1.0 : throw Error("wrong"); });
}

TEST_CASE("in writing, refining and binding") {
  heap::fail_in_turn([] {
    // Binding leaves plans in the process's cache, and those of each new program are new.
    static const auto program =
        stablehlo::parse(stablehlo::to_text(stablehlo::parse(faults::every_step))).refine({{2}});
    return program.bind({Tensor<float>({2}, {1, 2})})({})[0].as<float>()(0);
  });
}

TEST_CASE("in linear algebra that threads share") {
  heap::fail_in_turn([] {
    set_threads(3);
    const stablehlo::Program program = stablehlo::parse(R"(
      func.func @main(%a: tensor<3x200x200xf64>) -> tensor<3x200x200xf64> {
        %root = stablehlo.cholesky %a, lower = true : tensor<3x200x200xf64>
        %x = "stablehlo.triangular_solve"(%root, %a) <{left_side = true, lower = true, unit_diagonal = false,
          transpose_a = #stablehlo<transpose NO_TRANSPOSE>}>
          : (tensor<3x200x200xf64>, tensor<3x200x200xf64>) -> tensor<3x200x200xf64>
        return %x : tensor<3x200x200xf64>
      })");
    Tensor<double> a({3, 200, 200});
    for (int at = 0; at < 600; ++at) a(at / 200, at % 200, at % 200) = 4;
    return program({a})[0].as<double>()(2, 199, 199);
  });
}
