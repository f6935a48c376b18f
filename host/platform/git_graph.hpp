#pragma once
// The ancestry of commits in the working directory's repository.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/names.hpp"

namespace host {

/// A commit and its ancestors. A commit's index is greater than those of its parents.
class CommitGraph {
 public:
  /// With `oldest`, which must be an ancestor of `tip`, the graph holds only that commit and its descendants. Both are
  /// full hashes. Throws an InputError with git's message if git fails.
  explicit CommitGraph(const std::string& tip, const std::string& oldest = "");

  [[nodiscard]] std::size_t get_size() const { return hashes_.size(); }
  [[nodiscard]] const std::string& get_hash(std::size_t index) const { return hashes_[index]; }
  /// `hash` may be abbreviated.
  [[nodiscard]] std::optional<std::size_t> find_commit(const std::string& hash) const;

  /// Returns the indices of a path from a root to the tip, in which each commit is a parent of the next. It is the path
  /// with the greatest sum of `weights` on the tip's first-parent line, and then on other commits. First parents break
  /// ties. `weights` has one for each commit.
  [[nodiscard]] std::vector<std::size_t> select_path(const std::vector<std::size_t>& weights) const;

 private:
  Names hashes_;
  std::vector<std::vector<std::size_t>> parents_;
  std::map<std::string, std::size_t> indices_;
};

/// Returns an empty string if the commits have no common ancestor.
[[nodiscard]] std::string find_merge_base(const std::string& first, const std::string& second);
/// Returns true if the repository has at least one of these commits.
[[nodiscard]] bool has_any_commit(const Names& hashes);
[[nodiscard]] bool is_shallow_clone();
[[nodiscard]] Names list_parent_commits(const std::string& commit);
[[nodiscard]] std::string read_commit_subject(const std::string& commit);

}  // namespace host
