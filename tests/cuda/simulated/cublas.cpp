// What Plait asks of cuBLAS, and what it does when that goes wrong. Each case has a process of its own.
#include <doctest/doctest.h>

#include "../../rules/observe.hpp"
#include "../stand_in/control.hpp"
#include "../user_stream.hpp"
#include "processes.hpp"

using namespace plait;
using observe::check_has;
using processes::in_child;
using processes::outcome;
using stand_in::control;

namespace {

const auto squared = compile([](auto x) { return matmul(x, x); }, arg<float>("n, n"));

Tensor<float> ones(Device device = Device::cuda()) { return to(Tensor<float>(full<float>({48, 48}, 1)), device); }
std::string corner(const Tensor<float>& x) { return fmt::format("{}", to(x, Device::cpu())(47, 47)); }
std::string forty_eight() { return corner(squared(ones())); }

/// The error that `trouble` leads to. The product must work once the trouble is over.
std::string error_after(const std::function<void()>& trouble) {
  const std::string text = in_child([&] {
    const std::string library = std::getenv("PLAIT_CUBLAS");
    trouble();
    const std::string error = outcome(forty_eight);
    setenv("PLAIT_CUBLAS", library.c_str(), 1);
    control().failing.clear();
    return error + " | " + outcome(forty_eight);
  });
  check_has(text, {" | 48"});
  return text;
}

}  // namespace

TEST_CASE("each device gets one handle at its first product, and each call its stream and a workspace") {
  CHECK(in_child([] {
          const Tensor<float> x = ones();
          std::string text = fmt::format("{}", control().calls["cublasCreate_v2"]);
          const UserStream stream;
          squared(x), squared.with(stream.options())(x), squared(x), squared(ones(Device::cuda(1)));
          for (const stand_in::Product& product : control().products) {
            text += fmt::format(" {}{}", product.device, product.stream == stream.options().stream ? "s" : "");
            if (product.workspace_bytes == 0 || product.math_mode != 16) text += " is not set up";
          }
          return fmt::format("{} | {}", text, control().calls["cublasCreate_v2"]);
        }) == "0 0 0s 0 1 | 2");
}

TEST_CASE("with PLAIT_CUBLAS=none a product is a fused reduction, and explain says so") {
  check_has(in_child([] {
              setenv("PLAIT_CUBLAS", "none", 1);
              const std::string text = squared.explain(ones()).text() + forty_eight();
              return fmt::format("{} after {} calls", text, control().products.size());
            }),
            {"since PLAIT_CUBLAS is none", "48 after 0 calls"});
}

TEST_CASE("a cuBLAS that is missing is named, with the cure") {
  check_has(error_after([] { setenv("PLAIT_CUBLAS", "/dev/null/libcublas.so", 1); }),
            {"cuBLAS, which multiplies matrices, was not found", "PLAIT_CUBLAS=none", "/dev/null/libcublas.so"});
  check_has(error_after([] { setenv("PLAIT_CUBLAS", "libm.so.6", 1); }), {"libm.so.6 has no cublas"});
}

TEST_CASE("explain needs no cuBLAS, and a call that lacks it writes nothing") {
  check_has(in_child([] {
              setenv("PLAIT_CUBLAS", "/dev/null/libcublas.so", 1);
              const Tensor<float> x = ones();
              Tensor<float> y = ones();
              outcome([&] { return corner(y = matmul(x + 1, x)); });
              return fmt::format("{} | {} {}", squared.explain(x).text(), corner(y), control().launches.size());
            }),
            {"schedule: cuBLAS", "| 1 0"});
}

TEST_CASE("any call may fail") {
  for (const char* call : {"cublasCreate_v2", "cublasSetMathMode", "cublasSetStream_v2", "cublasSetWorkspace_v2",
                           "cublasGemmStridedBatchedEx_64"}) {
    const auto trouble = [=] {
      control().failing = call;
      control().failure = 13;
    };
    check_has(error_after(trouble), {call, "failed with CUBLAS_STATUS_EXECUTION_FAILED"});
  }
}

TEST_CASE("when cuBLAS has no memory, the pool is trimmed and it tries once more") {
  check_has(in_child([] {
              forty_eight();
              control().failing = "cublasGemmStridedBatchedEx_64";
              control().failure = 3;
              const std::string error = outcome(forty_eight);
              return fmt::format("{} | {} {}", error, control().calls["cuMemPoolTrimTo"],
                                 control().calls[control().failing]);
            }),
            {"failed with error 3 | 1 3"});
}

TEST_CASE("the stand-in refuses a matrix that overruns its buffer") {
  check_has(in_child([] {
              const Tensor<float> x = ones();
              return corner(squared(view(x.data() + 1, x.shape(), x.device())));
            }),
            {"CUBLAS_STATUS_INVALID_VALUE"});
}
