#pragma once
// Puts runs in the order of their commits.

#include <cstddef>
#include <string>
#include <vector>

#include "model/run.hpp"
#include "platform/git_graph.hpp"

namespace host {

struct RunOrder {
  std::vector<std::size_t> indices;  ///< Of the runs that are included, oldest first.
  /// False if git contradicts, or cannot confirm, that each run's commit descends from the previous run's.
  bool has_commit_ranges = true;
  std::string note;  ///< Why runs are left out, or are in date order; empty if neither needs saying.
};

/// Returns the commit that `--branch` names, or HEAD if `branch` is empty; empty if there is no HEAD. Throws an
/// InputError for an unknown branch.
[[nodiscard]] std::string resolve_branch(const std::string& branch);

/// Returns the indices of the runs on one path through `graph`, in the path's order. `runs` are in date order, which is
/// kept within a commit. A run without a commit follows the included run that precedes it by date.
[[nodiscard]] std::vector<std::size_t> order_by_commit(const std::vector<RunHeader>& runs, const CommitGraph& graph);

/// Orders `runs`, which are in date order, along the ancestry of the commit `tip`. They stay in date order if `tip` is
/// empty, the clone is shallow, or the repository has none of their commits.
[[nodiscard]] RunOrder order_runs(const std::vector<RunHeader>& runs, const std::string& tip);

}  // namespace host
