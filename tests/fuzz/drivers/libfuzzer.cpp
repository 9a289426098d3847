// A target under libFuzzer. It first writes its seeds to the folder that PLAIT_FUZZ_SEEDS names.
#include <algorithm>
#include <cstdlib>

#include "fuzz/target.hpp"
#include "mutator.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  const char* const folder = std::getenv("PLAIT_FUZZ_SEEDS");
  if (folder == nullptr) return 0;
  for (int number = 0; const std::string& seed : fuzz::seeds()) {
    std::ofstream(std::filesystem::path(folder) / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::feed({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  static const fuzz::Mutator mutator(fuzz::seeds());
  trials::Random random(seed);
  if (random.one_in(3)) return LLVMFuzzerMutate(data, size, room);
  const std::string text = mutator({reinterpret_cast<const char*>(data), size}, random).substr(0, room);
  std::ranges::copy(text, data);
  return text.size();
}
// NOLINTEND(readability-identifier-naming)
