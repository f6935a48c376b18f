#pragma once

#include <string>

namespace host {

struct Checkout {
  std::string commit;  ///< Empty outside a repository, and without git.
  bool dirty = false;  ///< Whether a tracked file differs from the commit.
};

/// Warns, with the reason, if `directory` is in a checkout that git cannot or will not read.
[[nodiscard]] Checkout describe_checkout(const std::string& directory);

/// The commit that a revision names in the working directory's repository; empty if it names none.
[[nodiscard]] std::string resolve_revision(const std::string& revision);

/// Returns true if the text could be a full or abbreviated commit hash.
[[nodiscard]] bool is_commit_hash(const std::string& text);

}  // namespace host
