#pragma once
// Orders the variants of a ranking run by their time, with error control over all pairs.

#include "analysis/change.hpp"

namespace host {

struct GroupMember {
  const Variant* variant = nullptr;
  const Result* result = nullptr;
};

/// The results that are measured together and ranked against each other.
using RankingGroup = std::vector<GroupMember>;

/// Returns the key that the results of one group share.
[[nodiscard]] std::string make_group_key(RunKind kind, const std::string& scenario, const Value& swept);

/// Returns the groups in the order in which they first occur.
[[nodiscard]] std::vector<RankingGroup> group_results(const Run& run);

struct RankedEntry {
  std::string name;
  const Result* result = nullptr;
  std::size_t rank = 1;
  double value = 0;                  ///< The best entry's time, multiplied by `ratio`.
  double ratio = 1;                  ///< To the best entry.
  std::optional<Interval> interval;  ///< Of `ratio`.
  /// The estimated total of rounds that could decide its closest undecided comparison; 0 if its rank is final.
  double required_rounds = 0;
};

struct UnrankedEntry {
  std::string name;
  Status status = Status::error;
  std::string reason;
};

struct Ranking {
  std::string scenario;  ///< For scenarios against each other, their pattern.
  Value swept;
  double threshold = 0;
  std::vector<RankedEntry> entries;  ///< Best first.
  std::vector<UnrankedEntry> unranked;
  bool has_open_tie = false;         ///< Two entries share a rank only because their comparison is inconclusive.
  bool suspects_difference = false;  ///< The estimate of an open comparison exceeds the threshold.
  bool is_truncated = false;         ///< `--max-time` left a comparison open.
};

/// An entry starts a new rank if it is significantly slower, by more than the threshold, than any entry of the current
/// one. `criteria.has_fixed_count` is taken from the results.
[[nodiscard]] Ranking rank_group(const Run& run, const RankingGroup& group, SignificanceCriteria criteria);

/// Returns the threshold for `time` that applies to a group.
[[nodiscard]] double get_ranking_threshold(const RankingGroup& group, const Policy& policy);

[[nodiscard]] std::vector<Ranking> rank_run(const Run& run, const Policy& policy);

/// Two adjacent values of a swept parameter between which the best entries are replaced by others.
struct WinnerChange {
  std::string series;  ///< The label that the two rankings share, without `param`.
  std::string param;
  Value before;
  Value after;
  Names winners_before;
  Names winners_after;
};

[[nodiscard]] std::vector<WinnerChange> find_winner_changes(const std::vector<Ranking>& rankings);

}  // namespace host
