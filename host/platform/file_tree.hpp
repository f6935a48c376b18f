#pragma once
// The location, age and content digest of a file or directory.

#include <cstdint>
#include <string>
#include <vector>

#include "model/run.hpp"

namespace host {

struct FileTree {
  std::string digest;            ///< Of relative paths, modes and content. Empty if the tree could not be read whole.
  std::vector<BuildFile> files;  ///< Relative to the root; a root that is a file has one, with an empty path.
  std::uint64_t size_bytes = 0;
  bool has_only_files = true;  ///< False if `files` omits an empty directory, a link to one or a special file.
};

/// Gives up, with an empty digest, on an unreadable file and on a directory with more than 100,000 entries.
[[nodiscard]] FileTree read_file_tree(const std::string& root);

/// Returns the newest modification time in the tree, in milliseconds since the epoch; 0 if `root` does not exist.
[[nodiscard]] std::int64_t get_modification_ms(const std::string& root);

/// Returns true if `path` is `directory` or lies below it, after symbolic links are resolved.
[[nodiscard]] bool is_within(const std::string& path, const std::string& directory);

/// Returns true if `path` resolves into a directory of the system's package manager. /usr/local is not one.
[[nodiscard]] bool is_system_path(const std::string& path);

/// Returns true if `path` is a regular file that is executable or a shared library.
[[nodiscard]] bool is_code_file(const std::string& path);

}  // namespace host
