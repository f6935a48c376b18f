#pragma once
// Divides a run's probability of a false alarm among its comparisons (Bonferroni). Sampling and the final verdicts
// both take their alpha from here.

#include <map>

#include "analysis/assessment.hpp"
#include "analysis/change.hpp"

namespace host {

class AlarmAlpha {
 public:
  /// `assessments` are those of the candidate's results. A ranking has none.
  AlarmAlpha(const Run& run, const std::vector<ResultAssessment>& assessments, Method method);

  /// Returns the alpha at which a change of `result` may be called `regressed` or `improved`.
  [[nodiscard]] double get_alpha(const Result& result) const;

 private:
  std::map<int, std::size_t> comparison_counts_;  // By shard.
  std::size_t shard_count_ = 1;
};

}  // namespace host
