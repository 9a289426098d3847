// What is compiled when, and the cache on disk.
#include <doctest/doctest.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include <plait/cuda.hpp>
#include <plait/cuda/disk_cache.hpp>

#include "processes.hpp"

using namespace plait;
using detail::cuda::DiskCache;
using processes::Child;
using processes::in_child;
namespace fs = std::filesystem;

namespace {

/// PLAIT_CACHE_DIR names it, though it does not exist yet.
struct Folder {
  Folder() { setenv("PLAIT_CACHE_DIR", path.c_str(), 1); }
  ~Folder() { fs::remove_all(root); }

  std::vector<fs::path> files() const { return {fs::directory_iterator(path), {}}; }

  fs::path root = fs::temp_directory_path() / fmt::format("plait-cache-{}", getpid()), path = root / "kernels";
};

std::string read(const fs::path& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }
void write(const fs::path& path, const std::string& bytes) { std::ofstream(path) << bytes; }

template <int N>
std::string one_plus() {
  const auto plus = compile([](auto x) { return x + N; }, arg<float>("n"));
  const Tensor<float> y = plus(to(eval(full<float>({1000}, 1)), Device::cuda()));
  return fmt::format("{}, compiled {}", to(y, Device::cpu())(999), stats().compilations);
}

}  // namespace

TEST_CASE("100 sizes compile once, and a second process compiles nothing") {
  const Folder folder;
  const auto sizes = [] {
    const auto twice = compile([](auto x) { return x + x; }, arg<float>("n"));
    int right = 0;
    for (std::int64_t size = 2000; size < 2400; size += 4) {
      right += to(twice(to(eval(full<float>({size}, 1)), Device::cuda())), Device::cpu())(size - 1) == 2;
    }
    return fmt::format("{} right, compiled {}", right, stats().compilations);
  };
  CHECK(in_child(sizes) == "100 right, compiled 1");
  CHECK(in_child(sizes) == "100 right, compiled 0");
  CHECK(fs::status(folder.path).permissions() == fs::perms::owner_all);
}

TEST_CASE("a changed program does not get the old kernel") {
  const Folder folder;
  CHECK(in_child(one_plus<2>) == "3, compiled 1");
  CHECK(in_child(one_plus<3>).starts_with("4, "));
  CHECK(in_child(one_plus<2>) == "3, compiled 0");
}

TEST_CASE("processes fill the cache at once, and replace an entry that is damaged or refused") {
  const Folder folder;
  const Child children[] = {Child(one_plus<2>), Child(one_plus<2>), Child(one_plus<2>)};
  for (const Child& child : children) CHECK(child.finish().starts_with("3, "));
  REQUIRE(folder.files().size() == 1);
  const fs::path entry = folder.files()[0];

  const std::string intact = read(entry);
  write(entry, intact.substr(0, intact.size() - 9));
  CHECK(in_child(one_plus<2>) == "3, compiled 1");

  const std::string key = intact.substr(intact.find('\n') + 1, std::stoul(intact.substr(intact.find("of ") + 3)));
  for (const char* part : {"NVRTC 1", "--gpu-architecture=", "--fmad=false", "__global__"})
    CHECK(key.find(part) != key.npos);
  DiskCache::from_environment().store(key, std::string(100, '?'));
  CHECK(in_child(one_plus<2>) == "3, compiled 1");
  CHECK(in_child(one_plus<2>) == "3, compiled 0");
}

TEST_CASE("with no folder, or one that cannot be written, each process compiles") {
  for (const char* path : {"", "/dev/null/kernels"}) {
    setenv("PLAIT_CACHE_DIR", path, 1);
    for (int run = 0; run < 2; ++run) CHECK(in_child(one_plus<2>) == "3, compiled 1");
  }
}

TEST_CASE("any changed or missing byte is a miss, as is another key's entry") {
  const Folder folder;
  const DiskCache cache(folder.path, 1000);
  const std::string payload("pay\0load", 8);
  cache.store("key", payload);
  const fs::path entry = folder.files().at(0);
  const std::string intact = read(entry);
  CHECK(cache.find("key") == payload);
  for (std::size_t at = 0; at < intact.size(); ++at) {
    std::string changed = intact;
    changed[at] ^= 1;
    for (const std::string& bytes : {changed, intact.substr(0, at)}) {
      write(entry, bytes);
      CHECK(cache.find("key").empty());
    }
  }

  fs::remove(entry);
  cache.store("yek", payload);
  fs::rename(folder.files().at(0), entry);
  CHECK(cache.find("key").empty());

  fs::remove(entry);
  fs::create_directory(entry);
  cache.store("key", payload);
  CHECK(cache.find("key").empty());
  CHECK(folder.files().size() == 1);
}

TEST_CASE("a full disk, or a kill during the write, leaves the old entry") {
  const Folder folder;
  const DiskCache cache(folder.path, 1 << 20);
  cache.store("key", "old");
  for (const bool is_killed : {false, true}) {
    const std::string outcome = in_child([&] {
      std::signal(SIGXFSZ, is_killed ? +[](int) { std::raise(SIGKILL); } : SIG_IGN);
      // The system sends the signal only when not one byte fits.
      const rlimit room = {is_killed ? 0U : 100U, 100};
      setrlimit(RLIMIT_FSIZE, &room);
      cache.store("key", std::string(1000, 'n'));
      return "it goes on";
    });
    CHECK(outcome == (is_killed ? "the process died" : "it goes on"));
    CHECK(cache.find("key") == "old");
  }
  cache.store("key", "new");
  CHECK(cache.find("key") == "new");
}

TEST_CASE("the least recently used entries make room, and other files stay") {
  const Folder folder;
  const DiskCache cache(folder.path, 3500);
  const std::string payload(1000, 'x');
  for (const char* key : {"a", "b", "c"}) {
    cache.store(key, payload);
    write(folder.path / "notes.kernel", payload);
    for (const fs::path& file : folder.files())
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  CHECK(cache.find("a") == payload);
  cache.store("d", payload);
  cache.store("too large", std::string(4000, 'x'));
  CHECK(cache.find("b").empty());
  for (const char* key : {"a", "c", "d"}) CHECK(cache.find(key) == payload);
  CHECK(folder.files().size() == 4);
}

TEST_CASE("the environment chooses the folder and the bound") {
  const auto folder_with = [](const char* xdg, const char* home) {
    return in_child([=] {
      unsetenv("PLAIT_CACHE_DIR");
      setenv("XDG_CACHE_HOME", xdg, 1);
      setenv("HOME", home, 1);
      return DiskCache::from_environment().folder();
    });
  };
  CHECK(folder_with("/x", "/h") == "/x/plait/kernels");
  CHECK(folder_with("relative", "/h") == "/h/.cache/plait/kernels");
  CHECK(folder_with("", "").empty());

  const Folder folder;
  setenv("PLAIT_CACHE_BYTES", "1G", 1);
  CHECK_THROWS_WITH(DiskCache::from_environment(), "cuda: PLAIT_CACHE_BYTES must be a count of bytes, not '1G'");
  setenv("PLAIT_CACHE_BYTES", "0", 1);
  DiskCache::from_environment().store("key", "payload");
  CHECK_FALSE(fs::exists(folder.path));
  unsetenv("PLAIT_CACHE_BYTES");
}
