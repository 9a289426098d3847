// The kernel cache, with any bytes in place of an entry.
#include <cstdlib>

#include <plait/cuda/disk_cache.hpp>

#include "target.hpp"

namespace fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view key = "sm_80\nextern \"C\" __global__ void kernel() {}";

/// A cache that has one entry.
struct Folder {
  Folder() {
    require(mkdtemp(path.data()) != nullptr, "cannot make " + path);
    cache = {path, 1 << 16};
    cache.store(key, "code");
    entry = fs::directory_iterator(path)->path();
  }
  Folder(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }

  std::string stored(std::string_view payload) const {
    cache.store(key, payload);
    return contents_of(entry);
  }

  std::string path = fs::temp_directory_path() / "plait-fuzz-XXXXXX";
  plait::detail::cuda::DiskCache cache{"", 0};
  fs::path entry;
};

}  // namespace

std::vector<std::string> seeds() {
  const Folder folder;
  return {folder.stored("\177ELF 1"), folder.stored(std::string(300, '\0'))};
}

bool feed(std::string_view input) {
  static const Folder folder;
  fs::remove(folder.entry);
  std::ofstream(folder.entry, std::ios::binary) << input;
  const std::string found = folder.cache.find(key);
  require(found.empty() || folder.stored(found) == input, "a damaged entry was taken for a whole one");
  folder.stored(input);
  require(folder.cache.find(key) == input, "a damaged entry cannot be replaced");
  return !found.empty();
}

}  // namespace fuzz
