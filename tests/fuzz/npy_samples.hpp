// .npy files to start from, and reading one to its end.
#pragma once

#include <plait/io/npy_file.hpp>

#include "target.hpp"

namespace fuzz {

inline std::vector<std::string> npy_samples() {
  const auto file = [](int version, const char* type, const char* order, const char* shape, std::size_t bytes) {
    const std::string header =
        plait::detail::join({"{'descr': '", type, "', 'fortran_order': ", order, ", 'shape': ", shape, ", }\n"});
    return "\x93NUMPY" + little_endian(static_cast<unsigned>(version), 2) +
           little_endian(header.size(), version == 1 ? 2 : 4) + header + std::string(bytes, '\2');
  };
  return {file(1, "<f4", "False", "(2, 3)", 24),    file(1, ">i2", "True", "(2, 3, 4)", 48),
          file(2, "|b1", "True", "(5,)", 5),        file(3, ">c16", "True", "(3, 2)", 96),
          file(1, "<V2", "False", "()", 2),         file(1, "<u8", "True", "(0, 10000000000)", 0),
          file(1, "|V1", "True", "(17L, 18L)", 306)};
}

/// A header may claim no more than its input holds, so what this allocates is bounded.
inline void read_npy(plait::detail::io::Input& input) {
  plait::detail::io::NpyReader reader(input);
  const auto elements = plait::detail::allocate(reader.header().type.stored, reader.header().stored_shape());
  reader.read_elements(elements->buffer.data);
}

}  // namespace fuzz
