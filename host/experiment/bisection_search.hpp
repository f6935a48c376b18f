#pragma once
// What `bisect` searches: the recorded runs between two runs, and the commits between two commits.

#include <functional>

#include "analysis/bisection.hpp"
#include "experiment/run_repository.hpp"

namespace host {

/// Returns the last complete run on the ancestry of `branch`, or of HEAD if that is empty; 0 if there is none.
[[nodiscard]] std::int64_t find_last_run_on_branch(RunRepository& repository, const std::string& branch);

/// Returns the complete runs with archived code between the two, in commit order, or by date if the repository lacks
/// the commit of either. If the two are of one config, only that config's. Throws an InputError unless `good` is first.
[[nodiscard]] std::vector<RunHeader> list_bisection_runs(RunRepository& repository, const RunHeader& good,
                                                         const RunHeader& bad);

/// Builds two commits and compares the results with these labels; all results if there are none. Throws an InputError
/// if either does not build.
using CommitComparer = std::function<Probe(const std::string& base, const std::string& commit, const Names& labels)>;

/// Searches the commits after `good`, up to `bad`. If the first that regressed is a merge, the search continues in the
/// merged branch. Both are full hashes. Throws an InputError unless `good` is an ancestor of `bad` and both build.
[[nodiscard]] CommitBisection bisect_commits(const std::string& good, const std::string& bad, const Names& labels,
                                             const CommitComparer& compare);

}  // namespace host
