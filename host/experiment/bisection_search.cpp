#include "experiment/bisection_search.hpp"

#include <fmt/format.h>

#include "experiment/run_order.hpp"
#include "platform/git.hpp"
#include "store/archive.hpp"

namespace host {
namespace {

void require_ancestor(const std::string& good, const std::string& bad) {
  const std::string base = find_merge_base(good, bad);
  if (base == good) return;
  const std::string advice = is_shallow_clone()            ? "; this clone is shallow, so run `git fetch --unshallow`"
                             : base.empty() || base == bad ? ""
                                                           : fmt::format("; their merge base is {:.7}", base);
  throw InputError(
      fmt::format("GOOD must be an ancestor of BAD, and {:.7} is no ancestor of {:.7}{}", good, bad, advice));
}

/// A commit that does not build is undecided.
Probe probe_commit(const std::string& base, const std::string& commit, const Names& labels,
                   const CommitComparer& compare) try {
  return compare(base, commit, labels);
} catch (const InputError& error) {
  return {.run = {.commit = commit}, .message = error.what()};
}

/// `bad_probe` is the comparison of `bad` with `good`.
Bisection bisect_first_parents(const std::string& good, const Probe& bad_probe, const CommitComparer& compare) {
  const CommitGraph graph(bad_probe.run.commit, good);
  const std::vector<std::size_t> path = graph.select_path(std::vector<std::size_t>(graph.get_size()));
  std::vector<RunHeader> between;
  for (std::size_t i = 1; i + 1 < path.size(); ++i) between.push_back({.commit = graph.get_hash(path[i])});
  return bisect({.commit = good}, std::move(between), bad_probe.run, [&](const RunHeader& run, const Names& labels) {
    return labels.empty() ? bad_probe : probe_commit(good, run.commit, labels, compare);
  });
}

/// Returns the search of the branch that the first regressed commit merges, if it is a merge.
std::optional<Bisection> bisect_merged_branch(const Bisection& search, const CommitComparer& compare) {
  const auto& [last_good, first] = *search.bounds;
  std::optional<Bisection> branch_search;
  for (const std::string& parent : list_parent_commits(first.run.commit)) {
    // The branch is compared with its own start, because it lacks the later changes of the other parent.
    const std::string base = find_merge_base(last_good.commit, parent);
    if (parent == last_good.commit || base.empty() || base == parent) continue;
    branch_search = bisect_first_parents(base, probe_commit(base, parent, first.regressed, compare), compare);
    if (branch_search->bounds) break;
  }
  return branch_search;
}

}  // namespace

std::int64_t find_last_run_on_branch(RunRepository& repository, const std::string& branch) {
  const std::vector<Run> outlines = repository.history().load_outlines();
  const RunOrder order = order_runs({outlines.begin(), outlines.end()}, resolve_branch(branch));
  return order.indices.empty() ? 0 : outlines[order.indices.back()].id;
}

std::vector<RunHeader> list_bisection_runs(RunRepository& repository, const RunHeader& good, const RunHeader& bad) {
  std::vector<RunHeader> runs = repository.history().load_headers();
  std::erase_if(runs, [&](const RunHeader& run) {
    const bool is_candidate = (good.name != bad.name || run.name == bad.name) && !run.is_ranking() &&
                              run.status == RunStatus::complete && has_builds(repository.history().database(), run.id);
    return !is_candidate && run.id != good.id && run.id != bad.id;
  });
  const std::string good_commit = is_commit_hash(good.commit) ? resolve_revision(good.commit) : "";
  const std::string bad_commit = is_commit_hash(bad.commit) ? resolve_revision(bad.commit) : "";
  const bool has_commits = !good_commit.empty() && !bad_commit.empty();
  if (has_commits) require_ancestor(good_commit, bad_commit);
  const std::vector<std::size_t> indices =
      has_commits ? order_by_commit(runs, CommitGraph(bad_commit, good_commit))
                  : order_runs(runs, bad_commit.empty() ? resolve_branch("") : bad_commit).indices;
  std::vector<RunHeader> ordered;
  for (const std::size_t index : indices) ordered.push_back(runs[index]);
  // An end whose commit the repository lacks has no position but its date.
  if (std::ranges::count_if(ordered, [&](const RunHeader& run) { return run.id == good.id || run.id == bad.id; }) == 2)
    runs = std::move(ordered);
  const auto first = std::ranges::find(runs, good.id, &RunHeader::id);
  const auto last = std::ranges::find(runs, bad.id, &RunHeader::id);
  if (first >= last)
    throw InputError(fmt::format("GOOD must be older than BAD, and run {} is not older than run {}", good.id, bad.id));
  return {first + 1, last};
}

CommitBisection bisect_commits(const std::string& good, const std::string& bad, const Names& labels,
                               const CommitComparer& compare) {
  if (good == bad) throw InputError(fmt::format("GOOD and BAD are the same commit, {:.7}", good));
  require_ancestor(good, bad);
  CommitBisection result{{bisect_first_parents(good, compare(good, bad, labels), compare)}};
  while (result.searches.back().bounds && result.searches.back().undecided.empty()) {
    auto branch_search = bisect_merged_branch(result.searches.back(), compare);
    if (!branch_search) break;
    result.searches.push_back(std::move(*branch_search));
  }
  const Bisection& search = result.get_deciding_search();
  if (!search.bounds || !search.undecided.empty()) return result;
  const auto& [last_good, first] = *search.bounds;
  result.subject = read_commit_subject(first.run.commit);
  result.parent_comparison = last_good.commit == search.good.commit
                                 ? first
                                 : probe_commit(last_good.commit, first.run.commit, first.regressed, compare);
  return result;
}

}  // namespace host
