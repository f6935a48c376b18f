#pragma once
// Reads the user's git repository, and never writes to it.

#include <filesystem>
#include <map>

#include "model/names.hpp"

namespace host {

/// Returns the output of git, run in `repository`. Throws an InputError with git's message if it fails.
std::string run_git(const std::filesystem::path& repository, const Names& arguments,
                    const std::map<std::string, std::string>& variables = {});

/// Splits the output of a git command with `-z`.
[[nodiscard]] Names split_git_records(const std::string& output);

/// Returns the root of the working tree that holds the working directory. Throws an InputError if there is none.
[[nodiscard]] std::filesystem::path find_repository_root();

struct Revision {
  std::string description;
  std::string commit;  ///< For the working tree, its HEAD.
  bool is_working_tree = false;
};

struct RevisionPair {
  Revision base;
  Revision current;
};

/// Resolves the operands of `diff`. Throws an InputError that names an unknown revision, or a shallow clone.
[[nodiscard]] RevisionPair resolve_revisions(const std::filesystem::path& root, const Names& operands);

}  // namespace host
