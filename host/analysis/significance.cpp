#include "analysis/significance.hpp"

#include "analysis/comparison.hpp"
#include "analysis/ranking.hpp"

namespace host {

// Each shard stopped sampling once its own verdicts were settled, so a joined run keeps each shard's equal share.
AlarmAlpha::AlarmAlpha(const Run& run, const std::vector<ResultAssessment>& assessments, Method method)
    : shard_count_(method == Method::paired ? static_cast<std::size_t>(run.selection.shards) : 1) {
  for (const ResultAssessment& each : assessments)
    comparison_counts_[shard_count_ > 1 ? each.result->shard : 0] += count_gated(each.metrics, each.scenario_policy);
  if (!run.is_ranking()) return;
  for (const RankingGroup& group : group_results(run)) comparison_counts_[0] += group.size() * (group.size() - 1) / 2;
}

double AlarmAlpha::get_alpha(const Result& result) const {
  const auto count = comparison_counts_.find(shard_count_ > 1 ? result.shard : 0);
  const std::size_t comparison_count = count != comparison_counts_.end() ? count->second : 0;
  return default_alpha / static_cast<double>(std::max<std::size_t>(comparison_count * shard_count_, 1));
}

}  // namespace host
