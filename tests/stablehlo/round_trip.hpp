// Prints a function, reads it back and compares the two. If PLAIT_WRITTEN names a folder, the texts, the arguments and
// the results are left there, for tests/command/test_xla.py to give to XLA.
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <plait/io/npy_file.hpp>
#include <plait/runtime/report.hpp>
#include <plait/stablehlo/load/loaded.hpp>
#include <plait/stablehlo/write/write.hpp>

#include "trials/compare.hpp"

namespace round_trip {

using namespace plait::detail;

inline void save_array(const std::filesystem::path& path, const Buffer& buffer) {
  const ElementsRef dense = allocate(buffer.type, buffer.shape);
  if (dense->count > 0) cpu::copy(buffer, dense->buffer);
  io::OutputFile file(path);
  io::write_npy(file, {buffer.type}, buffer.shape, dense->buffer.data);
  file.commit();
}

/// A math function's last bits differ between the two.
enum class Against : std::uint8_t { kernels, oracle };

/// Throws at a difference. Returns whether what was read back also has as many kernels.
inline bool check(const std::string& name, const List<Parameter>& parameters, const Ref<const Body>& body,
                  const std::vector<Actual>& actuals, Against against = Against::kernels) {
  INFO(name);
  const Ref<const Compiled> original = compile_body(parameters, body);
  const plait::Explanation plan = original->explain();
  const std::string texts[] = {hlo::write(parameters, *body, {}), hlo::write(parameters, *body, {.simplify = true})};
  std::vector<ElementsRef> expected(static_cast<std::size_t>(report_of(plan).executable->plan().graph.results.size()));
  against == Against::oracle ? original->call_reference(actuals, expected, {}) : original->call(actuals, expected, {});

  std::vector<Actual> tensors = actuals;
  std::vector<ElementsRef> sizes;
  for (Actual& tensor : tensors) {
    if (tensor.buffer != nullptr) continue;
    tensor.buffer = &sizes.emplace_back(allocate(DType::i64, {}))->buffer;
    Scalar::of(tensor.size).store(tensor.buffer->data);
  }

  if (const char* const written = std::getenv("PLAIT_WRITTEN")) {
    const std::filesystem::path folder = std::filesystem::path(written) / name;
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "plain.mlir") << texts[0];
    std::ofstream(folder / "simplified.mlir") << texts[1];
    for (std::size_t at = 0; at < tensors.size(); ++at)
      save_array(folder / join({"argument-", at, ".npy"}), *tensors[at].buffer);
    for (std::size_t at = 0; at < expected.size(); ++at)
      save_array(folder / join({"result-", at, ".npy"}), expected[at]->buffer);
  }

  bool fuses_alike = true;
  for (const std::string& text : texts) {
    const hlo::Loaded loaded(hlo::read_verified(text, name), {});
    std::vector<ElementsRef> found(expected.size());
    loaded.call(tensors, found, {});
    for (std::size_t at = 0; at < found.size(); ++at) {
      const std::string difference = trials::first_difference(*found[at], *expected[at]);
      if (!difference.empty())
        fail({name, &text == texts ? ", plain" : ", simplified", ": in result ", at, ", ", difference});
    }
    fuses_alike = fuses_alike && loaded.explain().kernel_count() == plan.kernel_count();
  }
  return fuses_alike;
}

}  // namespace round_trip
