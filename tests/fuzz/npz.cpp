// The reader of .npz archives.
#include <plait/io/zip.hpp>

#include "npy_samples.hpp"

namespace fuzz {
namespace {

const auto number = little_endian;

std::string deflated(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return packed.substr(2, size - 6);  // A zip entry has neither zlib's header nor its checksum.
}

std::string archive(const std::vector<std::string>& files, bool packs, bool is_zip64) {
  std::string entries, directory;
  for (int count = 0; const std::string& file : files) {
    const std::string name = "arr_" + std::to_string(count++) + ".npy", data = packs ? deflated(file) : file;
    const std::string extras =
        is_zip64 ? number(1, 2) + number(16, 2) + number(file.size(), 8) + number(data.size(), 8) : "";
    const std::string shared = number(45, 2) + number(0, 2) + number(packs ? Z_DEFLATED : 0, 2) + number(0, 4) +
                               number(crc32_z(0, reinterpret_cast<const Bytef*>(file.data()), file.size()), 4) +
                               number(is_zip64 ? UINT32_MAX : data.size(), 4) +
                               number(is_zip64 ? UINT32_MAX : file.size(), 4) + number(name.size(), 2) +
                               number(extras.size(), 2);
    plait::detail::append(directory,
                          {"PK\1\2", number(45, 2), shared, number(0, 10), number(entries.size(), 4), name, extras});
    plait::detail::append(entries, {"PK\3\4", shared, name, extras, data});
  }
  const std::string wide_end = "PK\6\6" + number(44, 8) + number(0, 12) + number(files.size(), 8) +
                               number(files.size(), 8) + number(directory.size(), 8) + number(entries.size(), 8) +
                               "PK\6\7" + number(0, 4) + number(entries.size() + directory.size(), 8) + number(1, 4);
  return entries + directory + (is_zip64 ? wide_end : "") + "PK\5\6" + number(0, 4) + number(files.size(), 2) +
         number(files.size(), 2) + number(directory.size(), 4) + number(entries.size(), 4) + number(0, 2);
}

}  // namespace

std::vector<std::string> seeds() {
  std::vector<std::string> all;
  for (const bool packs : {false, true}) {
    for (const bool is_zip64 : {false, true}) {
      all.push_back(archive(npy_samples(), packs, is_zip64));
      all.push_back(archive({npy_samples()[1]}, packs, is_zip64));
    }
  }
  return all;
}

bool feed(std::string_view input) {
  using namespace plait::detail::io;
  return accepts([&] {
    InputFile file(as_file(input));
    for (const ZipEntry& entry : zip_entries(file)) {
      ZipInput unpacked(file, entry);
      read_npy(unpacked);
    }
  });
}

}  // namespace fuzz
