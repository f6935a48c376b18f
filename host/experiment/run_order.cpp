#include "experiment/run_order.hpp"

#include <fmt/format.h>

#include <numeric>

#include "platform/git.hpp"

namespace host {

std::string resolve_branch(const std::string& branch) {
  std::string commit = resolve_revision(branch.empty() ? "HEAD" : branch);
  if (commit.empty() && !branch.empty())
    throw InputError(fmt::format("--branch: \"{}\" is no revision of a repository in the working directory", branch));
  return commit;
}

std::vector<std::size_t> order_by_commit(const std::vector<RunHeader>& runs, const CommitGraph& graph) {
  std::vector<std::size_t> run_counts(graph.get_size());
  for (const RunHeader& run : runs) {
    if (const auto commit = graph.find_commit(run.commit)) ++run_counts[*commit];
  }
  std::vector<bool> is_on_path(graph.get_size());
  for (const std::size_t commit : graph.select_path(run_counts)) is_on_path[commit] = true;

  std::vector<std::pair<std::size_t, std::size_t>> sort_keys;  // The indices of a commit and of its run.
  std::size_t previous_commit = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto commit = runs[i].commit.empty() ? previous_commit : graph.find_commit(runs[i].commit);
    if (!runs[i].commit.empty() && (!commit || !is_on_path[*commit])) continue;
    sort_keys.emplace_back(previous_commit = *commit, i);
  }
  std::ranges::sort(sort_keys);
  std::vector<std::size_t> indices;
  for (const auto& [commit, index] : sort_keys) indices.push_back(index);
  return indices;
}

RunOrder order_runs(const std::vector<RunHeader>& runs, const std::string& tip) {
  RunOrder order{std::vector<std::size_t>(runs.size())};
  std::iota(order.indices.begin(), order.indices.end(), 0);
  Names commits;
  for (const RunHeader& run : runs) {
    if (!run.commit.empty()) commits.push_back(run.commit);
  }
  if (tip.empty() || commits.empty()) return order;
  if (is_shallow_clone()) {
    order.has_commit_ranges = false;
    order.note = "Runs of all branches are in date order, because this clone is shallow; run `git fetch --unshallow`.";
  } else if (!has_any_commit(commits)) {
    order.has_commit_ranges = false;
    order.note = "Runs are in date order, because this repository has none of their commits.";
  } else {
    order.indices = order_by_commit(runs, CommitGraph(tip));
    if (const std::size_t omitted_count = runs.size() - order.indices.size(); omitted_count > 0)
      order.note =
          fmt::format("Left out: {} of other branches; --branch selects one.", format_count(omitted_count, "run"));
  }
  return order;
}

}  // namespace host
