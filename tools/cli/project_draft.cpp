#include "project_draft.hpp"

#include <sys/file.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

namespace plait::cli {
namespace {

using namespace detail;
namespace fs = std::filesystem;

constexpr const char *marker = ".plait-project", *draft_name = ".plait-draft";

/// A draft may be left by a command that was killed.
bool is_free(const fs::path& root) {
  const auto is_draft = [](const fs::directory_entry& entry) { return entry.path().filename() == draft_name; };
  return std::all_of(fs::directory_iterator(root), {}, is_draft);
}

bool is_unchanged(const fs::path& draft, const fs::path& old) {
  if (!fs::is_regular_file(old) || fs::file_size(old) != fs::file_size(draft)) return false;
  io::InputFile first(draft), second(old);
  while (const int64_t piece = std::min<int64_t>(first.bytes_left(), 1 << 16)) {
    if (first.read_text(piece, "") != second.read_text(piece, "")) return false;
  }
  return true;
}

/// A kill must not leave one model's program with another's weights. Where the file system cannot swap two folders, it
/// may leave neither in place.
void replace_folder(const fs::path& draft, const fs::path& old) {
  if (renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, old.c_str(), RENAME_EXCHANGE) == 0) return;
  if (fs::exists(fs::symlink_status(old))) fs::rename(old, draft.string() + "-old");
  fs::rename(draft, old);
}

}  // namespace

ProjectDraft::ProjectDraft(const fs::path& root) : root_(root), draft_(root / draft_name), made_(root) {
  io::concerning(root.string(), [&] {
    if (!lock_.open(root, O_RDONLY | O_DIRECTORY)) io::fail_with_errno("open it");
    if (flock(lock_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) fail({"another command is writing it"});
    if (!fs::exists(root / marker) && !is_free(root)) {
      fail({"it is not empty, and plait compile did not write it; name a new folder"});
    }
    fs::remove_all(draft_);
    if (mkdir(draft_.c_str(), 0777) != 0) io::fail_with_errno("write in it");
  });
}

ProjectDraft::~ProjectDraft() {
  std::error_code ignored;
  fs::remove_all(draft_, ignored);
}

void ProjectDraft::spare(const fs::path& input) const {
  std::error_code absent;
  for (fs::path above = fs::weakly_canonical(input, absent); above.has_relative_path(); above = above.parent_path()) {
    if (fs::equivalent(above, root_ / generated, absent)) {
      fail({input.string(), ": it is in the folder that this command rewrites; move it out of ", generated, "/"});
    }
  }
}

fs::path ProjectDraft::place(const std::string& path) {
  paths_.push_back(path);
  fs::create_directories((draft_ / path).parent_path());
  return draft_ / path;
}

// Not an OutputFile, which would wait for the disk after each of hundreds of files.
void ProjectDraft::write(const std::string& path, std::string_view bytes) {
  std::ofstream file(place(path), std::ios::binary);
  file << bytes;
  file.close();
  if (!file) io::concerning((root_ / path).string(), [] { io::fail_with_errno("write it"); });
}

void ProjectDraft::commit() {
  write(marker, "`plait compile` wrote this folder, and may write it again.\n");
  // The marker goes first, so that a folder which is left half done can still be written again.
  std::swap(paths_.front(), paths_.back());
  for (const std::string& path : paths_) {
    const bool is_same = is_unchanged(draft_ / path, root_ / path);
    if (path.starts_with(join({generated, "/"}))) {
      if (is_same) fs::last_write_time(draft_ / path, fs::last_write_time(root_ / path));
    } else if (!is_same) {
      fs::create_directories((root_ / path).parent_path());
      fs::rename(draft_ / path, root_ / path);
    }
  }
  replace_folder(draft_ / generated, root_ / generated);
  made_.keep();
}

}  // namespace plait::cli
