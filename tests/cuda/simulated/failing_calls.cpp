// Each call of the driver, NVRTC and cuBLAS fails in turn: an error, no leak, and the next call works.
#include <plait/cuda.hpp>

#include "../eager_gpu.hpp"
#include "../stand_in/control.hpp"
#include "processes.hpp"

using namespace plait;
using stand_in::control;

namespace {

/// It opens two GPUs, and then copies, compiles, launches and multiplies.
float work() {
  const Tensor<float> x = to(Tensor<float>({2, 2}, {1, 2, 3, 4}), eager_gpu(1 << 20));
  const Tensor<float> product = matmul(x, x), twice = product + product;
  return to(to(twice, Device::cuda(1)), Device::cpu())(1, 1) +
         static_cast<float>(Tensor<float>({3}, Device::cuda()).size());
}

/// What it holds afterwards is what any process does. Only a failure to give something back may leave more.
std::string attempt(std::int64_t call) {
  control().countdown = call;
  try {
    if (work() != 47) return "a wrong result after " + control().failed;
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(control().failed) == std::string_view::npos) return error.what();
  }
  if (std::exchange(control().countdown, 0) > 0) return "there is no such call";
  if (work() != 47) return "a wrong result at the next call";
  const bool lost_memory = control().failed == "cuMemFreeAsync", lost_event = control().failed == "cuEventDestroy_v2";
  return detail::join({lost_memory ? 0 : control().bytes_in_use, " bytes and ",
                       control().handles_in_use - (lost_event ? 1 : 0), " handles"});
}

}  // namespace

TEST_CASE("each call fails in turn") {
  const std::string expected = processes::in_child([] { return attempt(0); });
  REQUIRE(expected.starts_with("0 bytes and "));
  std::int64_t call = 1;
  for (std::string outcome; (outcome = processes::in_child([&] { return attempt(call); })) != "there is no such call";
       ++call) {
    REQUIRE_MESSAGE(outcome == expected, "call ", call);
  }
  MESSAGE((call - 1), " calls");
  CHECK(call > 50);
}
