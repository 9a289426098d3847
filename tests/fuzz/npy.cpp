// The reader of .npy files.
#include "npy_samples.hpp"

std::vector<std::string> fuzz::seeds() { return npy_samples(); }

bool fuzz::feed(std::string_view input) {
  return accepts([&] {
    plait::detail::io::InputFile file(as_file(input));
    read_npy(file);
  });
}
