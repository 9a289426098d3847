// Reading a zip archive, which is what a .npz file is. It needs zlib, so no door includes it.
#pragma once

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <plait/core/escape.hpp>
#include <plait/io/file.hpp>

namespace plait::detail::io {

/// The little-endian fields of one record, in order.
class ZipRecord {
 public:
  explicit ZipRecord(std::string bytes) : bytes_(std::move(bytes)) {}
  /// The `size` bytes at `position`, which must start with `signature`.
  ZipRecord(InputFile& file, std::int64_t position, std::string_view signature, int size) {
    if (position < 0 || position > file.size() - size) fail({"it is damaged: a record lies outside it"});
    file.seek(position);
    bytes_ = file.read_text(size, "a record");
    if (text(4) != signature) fail({"it is damaged: there is no record at byte ", position});
  }

  bool at_end() const { return at_ == bytes_.size(); }

  std::string text(std::int64_t size) {
    const auto count = static_cast<std::size_t>(size);
    if (count > bytes_.size() - at_) fail({"it is damaged: a field runs past the end of its record"});
    return bytes_.substr(std::exchange(at_, at_ + count), count);
  }
  ZipRecord& skip(int size) {
    text(size);
    return *this;
  }
  std::int64_t number(int size) {
    std::uint64_t value = 0;
    for (int shift = 0; const char digit : text(size)) {
      value |= std::uint64_t{static_cast<unsigned char>(digit)} << std::exchange(shift, shift + 8);
    }
    if (value > INT64_MAX / 2) fail({"it is damaged: a size is above 2^62"});
    return static_cast<std::int64_t>(value);
  }

 private:
  std::string bytes_;
  std::size_t at_ = 0;
};

struct ZipEntry {
  /// For messages: it is made printable.
  std::string name;
  std::int64_t flags = 0, method = 0, checksum = 0, packed_size = 0, size = 0, position = 0;
};

struct ZipDirectory {
  std::int64_t count = 0, position = 0;
};

/// A field of all ones says that the true one, of 64 bits, is among the extras.
inline void read_zip64_fields(ZipEntry& entry, ZipRecord extras) {
  while (!extras.at_end()) {
    const bool is_zip64 = extras.number(2) == 1;
    ZipRecord extra(extras.text(extras.number(2)));
    for (std::int64_t* field : {&entry.size, &entry.packed_size, &entry.position}) {
      if (is_zip64 && *field == UINT32_MAX) *field = extra.number(8);
    }
  }
}

/// An archive that is cut off has lost its directory, but each entry starts with its own name and size.
[[noreturn]] inline void refuse_without_directory(InputFile& file) {
  constexpr int header_size = 30;
  std::string last;
  for (std::int64_t position = 0; position <= file.size() - header_size;) {
    file.seek(position);
    ZipRecord record(file.read_text(header_size, "a record"));
    if (record.text(4) != "PK\3\4") break;
    ZipEntry entry = {.name = {}, .packed_size = record.skip(14).number(4), .size = record.number(4)};
    const std::int64_t name_size = record.number(2), extras_size = record.number(2);
    if (name_size > file.bytes_left()) break;
    last = printable(file.read_text(name_size, "a name"));
    read_zip64_fields(entry, ZipRecord(file.read_text(extras_size, "the header of " + last)));
    file.expect(entry.packed_size, last);
    position = file.size() - file.bytes_left() + entry.packed_size;
  }
  if (!last.empty()) fail({"it is cut off after ", last});
  fail({"it is not a .npz archive, or it is cut off; make one with np.savez"});
}

inline ZipDirectory find_zip_directory(InputFile& file) {
  constexpr int end_size = 22, locator_size = 20, longest_comment = 0xFFFF;
  const std::int64_t start = std::max<std::int64_t>(file.size() - end_size - longest_comment - locator_size, 0);
  file.seek(start);
  const std::string tail = file.read_text(file.bytes_left(), "its end");
  const std::size_t found = tail.size() < end_size ? std::string::npos : tail.rfind("PK\5\6", tail.size() - end_size);
  if (found == std::string::npos) refuse_without_directory(file);

  if (found >= locator_size && tail.compare(found - locator_size, 4, "PK\6\7") == 0) {
    ZipRecord end(file, ZipRecord(tail.substr(found - locator_size)).skip(8).number(8), "PK\6\6", 56);
    return {.count = end.skip(28).number(8), .position = end.skip(8).number(8)};
  }
  ZipRecord end(tail.substr(found));
  return {.count = end.skip(10).number(2), .position = end.skip(4).number(4)};
}

/// In the archive's order, without folders.
inline std::vector<ZipEntry> zip_entries(InputFile& file) {
  std::vector<ZipEntry> entries;
  for (ZipDirectory rest = find_zip_directory(file); rest.count > 0; --rest.count) {
    ZipRecord record(file, rest.position, "PK\1\2", 46);
    ZipEntry entry = {.name = {},
                      .flags = record.skip(4).number(2),
                      .method = record.number(2),
                      .checksum = record.skip(4).number(4),
                      .packed_size = record.number(4),
                      .size = record.number(4)};
    entry.name = printable(file.read_text(record.number(2), "a name"));
    ZipRecord extras(file.read_text(record.number(2), "an entry"));
    rest.position = file.size() - file.bytes_left() + record.number(2);
    entry.position = record.skip(8).number(4);
    read_zip64_fields(entry, std::move(extras));
    if (!entry.name.ends_with('/')) entries.push_back(std::move(entry));
  }
  return entries;
}

/// The contents of one entry, which are checked as the last of them is read. Nothing else may read the file meanwhile.
class ZipInput final : public Input {
 public:
  ZipInput(InputFile& file, const ZipEntry& entry) : file_(file), entry_(entry) {
    if ((entry.flags & 1) != 0) fail({"it is encrypted"});
    if (entry.method != stored && entry.method != Z_DEFLATED) {
      fail({"it is compressed by method ", entry.method, "; only deflate, as in np.savez_compressed, can be read"});
    }
    ZipRecord header(file, entry.position, "PK\3\4", 30);
    const std::int64_t name_size = header.skip(22).number(2);
    file.read_text(name_size + header.number(2), "its header");
    file.expect(entry.packed_size, "the entry");
    constexpr int deflates_best = 1032;
    if (entry.size / (entry.method == stored ? 1 : deflates_best) > entry.packed_size) {
      fail({"it is damaged: ", entry.packed_size, " bytes cannot unpack to ", entry.size});
    }
    if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) fail({"zlib has no memory to unpack it"});
  }
  ZipInput(const ZipInput&) = delete;
  ZipInput& operator=(const ZipInput&) = delete;
  ~ZipInput() { inflateEnd(&stream_); }

  std::int64_t bytes_left() const override { return entry_.size; }

  void read(void* memory, std::int64_t bytes) override {
    auto* const first = static_cast<Bytef*>(memory);
    entry_.method == stored ? file_.read(first, bytes) : unpack(first, first + bytes);
    if (bytes > 0) checksum_ = crc32_z(checksum_, first, static_cast<std::size_t>(bytes));
    entry_.size -= bytes;
    if (entry_.size == 0 && checksum_ != static_cast<uLong>(entry_.checksum))
      fail({"it is damaged: its checksum is wrong"});
  }

 private:
  static constexpr int stored = 0;

  void unpack(Bytef* first, const Bytef* end) {
    for (stream_.next_out = first; stream_.next_out != end;) {
      if (stream_.avail_in == 0) {
        const std::int64_t count = std::min(entry_.packed_size, std::ssize(packed_));
        file_.read(packed_.data(), count);
        entry_.packed_size -= count;
        stream_.next_in = packed_.data();
        stream_.avail_in = static_cast<uInt>(count);
      }
      stream_.avail_out = static_cast<uInt>(one_transfer(end - stream_.next_out));
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && (status != Z_STREAM_END || stream_.next_out != end)) {
        fail({"it is damaged: ", stream_.msg != nullptr ? stream_.msg : "its compressed data ends too soon"});
      }
    }
  }

  InputFile& file_;
  /// Its sizes count what is left.
  ZipEntry entry_;
  z_stream stream_ = {};
  uLong checksum_ = 0;
  std::vector<Bytef> packed_ = std::vector<Bytef>(1 << 16);
};

}  // namespace plait::detail::io
