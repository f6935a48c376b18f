#pragma once
// Keeps a copy of a revision's files. An unchanged file keeps its modification time, so builds stay incremental.

#include "builder/repository.hpp"

namespace host {

struct SourceUpdate {
  bool has_changed = false;
  Names missing_submodules;  ///< Those that the repository has not initialised.
};

/// Makes `slot`/source hold the revision's files and those of its initialised submodules. The working tree's include
/// the untracked ones that git does not ignore. A slot must always be used for commits, or always for the working tree.
SourceUpdate update_source_tree(const std::filesystem::path& root, const Revision& revision,
                                const std::filesystem::path& slot);

}  // namespace host
