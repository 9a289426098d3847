// .npy files that are written here byte by byte, whole and damaged. tests/python has those that NumPy writes.
#include <doctest/doctest.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <vector>

#include <plait/complex.hpp>
#include <plait/npy.hpp>

namespace {

using namespace plait;
using namespace std::string_literals;
namespace fs = std::filesystem;

/// A directory for one test, and a file in it.
class Folder {
 public:
  Folder() {
    std::string name = fs::temp_directory_path() / "plait-npy-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    root = name;
    file = root / "a.npy";
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(root); }

  const fs::path& holding(const std::string& bytes) const {
    std::ofstream(file, std::ios::binary) << bytes;
    return file;
  }
  std::string contents() const {
    std::string bytes(fs::file_size(file), '\0');
    std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }
  auto entries() const { return std::distance(fs::directory_iterator(root), fs::directory_iterator()); }

  fs::path root, file;
};

std::string npy(const std::string& header, const std::string& elements = "", char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY"s + version + '\0' + length + header + elements;
}

std::string header(const std::string& descr, const std::string& shape, const std::string& fortran = "False") {
  return "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
}

template <class T>
std::vector<T> elements(const Tensor<T>& tensor) {
  return std::vector<T>(tensor.data(), tensor.data() + tensor.size());
}

template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string about(const char* op, const fs::path& path, const std::string& cause) {
  return op + ": \""s + path.string() + "\": " + cause;
}

TEST_CASE_TEMPLATE("what is saved loads again", T, bool, std::int8_t, std::uint64_t, f16, bf16, double) {
  const Folder folder;
  for (const Shape& shape : {Shape{}, Shape{0}, Shape{7}, Shape{2, 0, 3}, Shape{3, 1, 5}}) {
    Tensor<T> saved(shape);
    for (int at = 0; at < saved.size(); ++at) saved.data()[at] = static_cast<T>(at * 7 % 5);
    save_npy(folder.file, saved);
    const Tensor<T> loaded = load_npy<T>(folder.file);
    CHECK(loaded.shape() == shape);
    CHECK((elements(loaded) == elements(saved)));
    const NpyInfo info = npy_info(folder.file);
    CHECK((info.holds<T>() && !info.holds<float>() && info.shape == shape));
  }
  CHECK(folder.entries() == 1);
}

TEST_CASE("a saved file has an aligned header of version 1.0") {
  const Folder folder;
  save_npy(folder.file, Tensor<std::int16_t>({2}, {1, 258}));
  const std::string dictionary = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  CHECK(folder.contents() == npy(dictionary + std::string(117 - dictionary.size(), ' ') + '\n', "\1\0\2\1"s));
}

TEST_CASE("views and expressions are saved row by row") {
  const Folder folder;
  const Tensor<float> x({2, 3}, {1, 2, 3, 4, 5, 6});
  save_npy(folder.file, transpose(x));
  CHECK(elements(load_npy<float>(folder.file)) == std::vector<float>{1, 4, 2, 5, 3, 6});
  save_npy(folder.file, x * 2);
  CHECK(elements(load_npy<float>(folder.file)) == std::vector<float>{2, 4, 6, 8, 10, 12});
}

TEST_CASE("every version, order and byte order loads") {
  const Folder folder;
  for (const char version : {'\1', '\2', '\3'}) {
    const auto loaded = load_npy<std::int16_t>(
        folder.holding(npy(header("'>i2'", "(2, 3)", "True"), "\0\1\0\4\0\2\0\5\0\3\1\6"s, version)));
    CHECK(loaded.shape() == Shape{2, 3});
    CHECK(elements(loaded) == std::vector<std::int16_t>{1, 2, 3, 4, 5, 262});
  }
}

TEST_CASE("complex elements in Fortran order keep their parts together") {
  const Folder folder;
  const float parts[] = {1, -1, 3, -3, 2, -2, 4, -4};
  const auto loaded = load_npy<std::complex<float>>(
      folder.holding(npy(header("'<c8'", "(2, 2)", "True"), {reinterpret_cast<const char*>(parts), sizeof parts})));
  CHECK(loaded(0, 1) == std::complex<float>(2, -2));
  CHECK(loaded(1, 0) == std::complex<float>(3, -3));
}

TEST_CASE("headers from other writers load") {
  const Folder folder;
  for (const char* text : {R"({"shape":(1,2),"fortran_order":False,"descr":"u1"})",
                           " { 'descr' : '<u1' , 'fortran_order' : False , 'shape' : ( 1L , 2L , ) , }\r\n"}) {
    const auto loaded = load_npy<std::uint8_t>(folder.holding(npy(text, "\7\5 and a second array")));
    CHECK(loaded.shape() == Shape{1, 2});
    CHECK(elements(loaded) == std::vector<std::uint8_t>{7, 5});
  }
}

TEST_CASE("any byte but zero is true") {
  const Folder folder;
  const auto loaded = load_npy<bool>(folder.holding(npy(header("'|b1'", "(4,)"), "\0\1\2\xFF"s)));
  CHECK(std::string(reinterpret_cast<const char*>(loaded.data()), 4) == "\0\1\1\1"s);
}

TEST_CASE("a bad file is refused with its cause, before anything is allocated") {
  const Folder folder;
  const std::string damaged = "its header is damaged";
  const std::pair<std::string, std::string> cases[] = {
      {"", "it is empty"},
      {"1,2,3\n4,5,6\n", "it is not a .npy file: it starts with \"1,2,3?\""},
      {"PK\3\4 and more", "it is a .npz archive; unzip it, and load one of the .npy files inside"},
      {"\x80\4\x95 and more", "it is a Python pickle; save the array with np.save instead"},
      {npy("{}", "", 4), "its version is 4.0, not 1.0, 2.0 or 3.0"},
      {"\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "its header claims 4294967295 bytes, but the limit is 1048576"},
      {"\x93NUMPY\1\0\x76\0{'de"s, "it is cut off: the header takes 118 bytes, but only 4 are left"},
      {npy(header("'<f4'", "(1000000, 1000000)"), "1234"),
       "it is cut off: f32 [1000000, 1000000] takes 4000000000000 bytes, but only 4 are left"},
      {npy(header("'<f4'", "(4611686018427387904,)")),
       damaged + ": the size of f32 [4611686018427387904] overflows 64 bits"},
      {npy(header("'<f8'", "()"), "12345678"), "it holds double, not float; write cast<float>(load_npy<double>(path))"},
      {npy(header("'|u1'", "()"), "1"), "it holds uint8_t, not float; write cast<float>(load_npy<uint8_t>(path))"},
      {npy(header("'|O'", "(2,)")), "it holds pickled Python objects; save an array of numbers instead"},
      {npy(header("[('x', '<f4')]", "(2,)")), "it holds a structured array; save each field by itself"},
      {npy(header("'<c8'", "(0,)")),
       "it holds std::complex<float>, not float; write load_npy<std::complex<float>>(path)"},
      {npy(header("'<U3'", "(2,)")),
       "its element type, \"U3\", is not bool, an integer, or a float of 16, 32 or 64 bits"},
      {npy(header("'<f4'", "(1,1,1,1,1,1,1,1,1,1,1,1,1)")), "it has more than 12 axes"},
      {npy("{'shape': (-1,)}"), damaged + " at character 11: expected a size from 0 to 2^63 - 1, found \"-1,)}\""},
      {npy("{'shape': (99999999999999999999,)}"),
       damaged + " at character 11: expected a size from 0 to 2^63 - 1, found \"9999999999999999\""},
      {npy("{'shape': (2 3)}"), damaged + " at character 13: expected ',' or ')', found \"3)}\""},
      {npy("{'shape': ()"), damaged + " at character 12: expected ',' or '}', found its end"},
      {npy("{'fortran_order': 0}"), damaged + " at character 18: expected True or False, found \"0}\""},
      {npy("{'descr"), damaged + " at character 1: expected a string that ends, found \"'descr\""},
      {npy("{} x"), damaged + " at character 3: expected nothing more, found \"x\""},
      {npy("{'descr': '<f4', 'shape': ()}"), damaged + ": it has no 'fortran_order'"},
      {npy("{'shape': (), 'shape': ()}"), damaged + ": the key \"shape\" is unknown or repeated"},
  };
  const auto allocated = stats().bytes_allocated;
  for (const auto& bad : cases) {
    CHECK(error_of([&] { load_npy<float>(folder.holding(bad.first)); }) == about("load_npy", folder.file, bad.second));
  }
  folder.holding(npy(header("'<f4'", "(4294967296, 4294967296)")));
  CHECK(error_of([&] { npy_info(folder.file); }).find("overflow") != std::string::npos);
  CHECK(stats().bytes_allocated == allocated);
}

TEST_CASE("a file that is cut off anywhere, or has a stray byte anywhere in its header, is refused") {
  const Folder folder;
  const std::string whole = npy(header("'<f4'", "(2,)"), "12345678");
  for (std::size_t length = 1; length < whole.size(); ++length) {
    const std::string error = error_of([&] { load_npy<float>(folder.holding(whole.substr(0, length))); });
    CHECK(error.starts_with(about("load_npy", folder.file, "it is cut off")));
  }
  for (std::size_t at = 0; at < whole.size() - 8; ++at) {
    CHECK_THROWS_AS(load_npy<float>(folder.holding(std::string(whole).replace(at, 1, "\xF7"))), Error);
  }
}

TEST_CASE("a path that is not a file") {
  const Folder folder;
  const Tensor<float> x({1}, {1});
  const fs::path lost = folder.root / "missing" / "a.npy";
  CHECK(error_of([&] { npy_info(lost); }) == about("npy_info", lost, "cannot open it: No such file or directory"));
  CHECK(error_of([&] { save_npy(lost, x); }) == about("save_npy", lost, "cannot create it: No such file or directory"));
  CHECK(error_of([&] { npy_info(folder.root); }) == about("npy_info", folder.root, "it is a directory"));
  CHECK(error_of([&] { save_npy(folder.root, x); }) ==
        about("save_npy", folder.root, "cannot write it: Is a directory"));

  REQUIRE(mkfifo(folder.file.c_str(), 0600) == 0);
  CHECK(error_of([&] { npy_info(folder.file); }) == about("npy_info", folder.file, "it is not a regular file"));
  const int reader = open(folder.file.c_str(), O_RDONLY | O_NONBLOCK);
  save_npy(folder.file, x);
  char piped[256];
  CHECK(read(reader, piped, sizeof piped) == 132);
  close(reader);
}

TEST_CASE("a save that runs out of room says so, and leaves the old file") {
  const Folder folder;
  folder.holding("old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small = {.rlim_cur = 1000, .rlim_max = before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string error = error_of([&] { save_npy(folder.file, Tensor<float>(Shape{1000})); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  CHECK(error == about("save_npy", folder.file, "cannot write it: File too large"));
  CHECK(folder.contents() == "old");
  CHECK(folder.entries() == 1);
}

TEST_CASE("a save keeps the permissions of a file, and a link to it") {
  const Folder folder;
  const auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.holding("old"), owner_only);
  fs::create_symlink("a.npy", folder.root / "link.npy");
  save_npy(folder.root / "link.npy", Tensor<float>({1}, {5}));
  CHECK(fs::is_symlink(folder.root / "link.npy"));
  CHECK(elements(load_npy<float>(folder.file)) == std::vector<float>{5});
  CHECK(fs::status(folder.file).permissions() == owner_only);
}

}  // namespace
