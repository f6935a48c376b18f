#pragma once
// Tells the stopping rule what a job's rounds show so far.

#include <set>

#include "measure/context.hpp"
#include "measure/stopping_rule.hpp"

namespace host {

/// For a result without a baseline. `used_share` is the consumed share of its time budget.
[[nodiscard]] InterimEstimate estimate_precision(const Result& result, double used_share);

/// The comparison is settled once every gated verdict is, or `time` has regressed.
[[nodiscard]] InterimEstimate estimate_comparison(const Run& run, const Result& base, const Result& candidate,
                                                  const ScenarioPolicy& policy, double alarm_alpha);

/// Returns true if the final verdict on `time` is `regressed`.
[[nodiscard]] bool has_time_regressed(const Run& run, const Result& base, const Result& candidate,
                                      const ScenarioPolicy& policy, double alarm_alpha);

/// Returns true if the results executed the same code, and their few rounds show nothing that contradicts it.
[[nodiscard]] bool passes_screening(const Run& run, const Result& base, const Result& candidate,
                                    const ScenarioPolicy& policy);

struct RankingEstimate : InterimEstimate {
  std::set<const Result*> unsettled_results;
};

[[nodiscard]] RankingEstimate estimate_ranking(const Run& run, const std::vector<JobVariant>& variants,
                                               double alarm_alpha);

}  // namespace host
