// What each fuzz target defines. drivers/ runs it under libFuzzer, or as a quick seeded test.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <plait/core/error.hpp>

namespace fuzz {

/// Inputs that the parser accepts.
std::vector<std::string> seeds();
/// Returns whether the input was accepted. To throw, crash, leak or hang is a finding.
bool feed(std::string_view input);

/// A target may set this to a quick test of whether an input gets past its parser. Most mutations are then tried again
/// until they do.
inline bool (*is_promising)(std::string_view input) = nullptr;

inline void require(bool holds, const std::string& finding) {
  if (!holds) throw std::logic_error(finding);
}

/// False if `work` throws what Plait throws at bad input.
template <class Work>
bool accepts(const Work& work) {
  try {
    work();
    return true;
  } catch (const plait::Error& error) {
    // These speak of the engine's own graphs, and so are never the input's fault.
    const std::string_view message = error.what();
    require(!message.starts_with("verify: %") && !message.starts_with("reference: "), error.what());
    return false;
  }
}

inline std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// The path of a file in memory that holds the bytes, until the next call.
inline std::string as_file(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes), "no memory");
  return "/proc/self/fd/" + std::to_string(file);
}

inline std::string little_endian(std::uint64_t value, int bytes) {
  std::string text;
  for (; bytes > 0; --bytes, value >>= 8U) text += static_cast<char>(value & 0xFFU);
  return text;
}

}  // namespace fuzz
