#include "platform/git_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "model/error.hpp"
#include "platform/git.hpp"
#include "platform/process.hpp"

namespace host {
namespace {

std::string query_git(Names arguments) {
  arguments.insert(arguments.begin(), "git");
  const CommandOutput output = capture_command(arguments);
  if (!output.succeeded) throw InputError(fmt::format("git {} failed: {}", arguments[1], trim(output.error_output)));
  return std::string(trim(output.output));
}

Names split_hashes(const std::string& line) {
  Names hashes;
  std::istringstream stream(line);
  for (std::string hash; stream >> hash;) hashes.push_back(hash);
  return hashes;
}

}  // namespace

CommitGraph::CommitGraph(const std::string& tip, const std::string& oldest) {
  Names arguments{"rev-list", "--topo-order", "--reverse", "--parents", tip};
  if (!oldest.empty()) arguments.insert(arguments.end(), {"--ancestry-path", "^" + oldest});
  arguments.emplace_back("--");
  std::istringstream lines(oldest + '\n' + query_git(arguments));
  for (std::string line; std::getline(lines, line);) {
    const Names hashes = split_hashes(line);  // A commit, and then its parents.
    if (hashes.empty()) continue;
    std::vector<std::size_t>& parents = parents_.emplace_back();
    for (auto parent = hashes.begin() + 1; parent != hashes.end(); ++parent) {
      if (const auto index = find_commit(*parent)) parents.push_back(*index);
    }
    indices_.emplace(hashes.front(), hashes_.size());
    hashes_.push_back(hashes.front());
  }
}

std::optional<std::size_t> CommitGraph::find_commit(const std::string& hash) const {
  const auto found = indices_.lower_bound(hash);
  if (!is_commit_hash(hash) || found == indices_.end() || !found->first.starts_with(hash)) return std::nullopt;
  return found->second;
}

std::vector<std::size_t> CommitGraph::select_path(const std::vector<std::size_t>& weights) const {
  const std::size_t tip = get_size() - 1;
  std::vector<bool> is_on_first_parent_line(get_size());
  for (std::size_t index = tip;; index = parents_[index].front()) {
    is_on_first_parent_line[index] = true;
    if (parents_[index].empty()) break;
  }
  std::vector<std::pair<std::size_t, std::size_t>> sums(get_size());  // Of the best path to each commit.
  const auto find_best_parent = [&](std::size_t index) {
    return *std::ranges::max_element(parents_[index], {}, [&](std::size_t parent) { return sums[parent]; });
  };
  for (std::size_t index = 0; index <= tip; ++index) {
    if (!parents_[index].empty()) sums[index] = sums[find_best_parent(index)];
    (is_on_first_parent_line[index] ? sums[index].first : sums[index].second) += weights[index];
  }
  std::vector<std::size_t> path{tip};
  while (!parents_[path.back()].empty()) path.push_back(find_best_parent(path.back()));
  std::ranges::reverse(path);
  return path;
}

std::string find_merge_base(const std::string& first, const std::string& second) {
  return std::string(trim(capture_command({"git", "merge-base", first, second}).output));
}

bool has_any_commit(const Names& hashes) {
  constexpr std::size_t batch_size = 1000;  // Far below the limit on a command line's length.
  for (std::size_t first = 0; first < hashes.size(); first += batch_size) {
    Names arguments{"rev-list", "--no-walk", "--ignore-missing"};
    for (std::size_t i = first; i < std::min(first + batch_size, hashes.size()); ++i) {
      if (is_commit_hash(hashes[i])) arguments.push_back(hashes[i]);
    }
    arguments.emplace_back("--");
    if (arguments.size() > 4 && !query_git(arguments).empty()) return true;
  }
  return false;
}

bool is_shallow_clone() {
  return query_git({"rev-parse", "--is-shallow-repository"}) == "true";
}

Names list_parent_commits(const std::string& commit) {
  return split_hashes(query_git({"rev-parse", commit + "^@"}));
}

std::string read_commit_subject(const std::string& commit) {
  return query_git({"log", "--max-count=1", "--no-show-signature", "--format=%s", commit, "--"});
}

}  // namespace host
