// Writing a standalone project: all of it, or nothing.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <plait/io/file.hpp>

#include "folder.hpp"

namespace plait::cli {

/// Its files wait in a hidden folder until `commit`.
class ProjectDraft {
 public:
  /// All in this folder of a project belongs to the command, which removes what it no longer writes.
  static constexpr std::string_view generated = "generated";

  /// Throws unless `root` is missing, is empty or holds such a project.
  explicit ProjectDraft(const std::filesystem::path& root);
  ProjectDraft(const ProjectDraft&) = delete;
  ~ProjectDraft();

  /// Throws if `commit` could remove or replace `input`.
  void spare(const std::filesystem::path& input) const;

  /// Where to write the file that will be at `path` in the project.
  std::filesystem::path place(const std::string& path);
  void write(const std::string& path, std::string_view bytes);

  /// A file that has not changed keeps its time, so that the next build compiles only what is new. All of
  /// `generated` changes in one step.
  void commit();

 private:
  std::filesystem::path root_, draft_;
  Folder made_;
  detail::io::Descriptor lock_;
  std::vector<std::string> paths_;
};

}  // namespace plait::cli
