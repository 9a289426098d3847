// The BERT example's reader of .safetensors files.
#include "bert/safetensors.hpp"

#include "target.hpp"

std::vector<std::string> fuzz::seeds() {
  const auto file = [](std::string header, std::size_t bytes) {
    header.resize(256, ' ');
    return little_endian(header.size(), 8) + header + std::string(bytes, '\1');
  };
  return {file("{}", 0), file(R"({"w": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}})", 24),
          file(R"({"__metadata__": {"format": "pt"}, "b": {"dtype": "BF16", "shape": [], "data_offsets": [4, 6]},
                   "a\u00e9": {"dtype": "F16", "shape": [2], "data_offsets": [0, 4]}})",
               6)};
}

bool fuzz::feed(std::string_view input) try {
  bert::Safetensors file(as_file(input));
  for (const bert::Safetensors::Entry& entry : file.entries()) {
    require(entry.end - entry.begin <= std::ssize(input), "a weight is larger than its file");
    require(file.find(entry.name) != nullptr, "a weight is not found by its name");
    std::string bytes(static_cast<std::size_t>(entry.end - entry.begin), '\0');
    file.read(entry, bytes.data());
  }
  file.expect_no_stray_bytes();
  return true;
} catch (const std::runtime_error&) {
  return false;
}
