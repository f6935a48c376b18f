#pragma once
// Compares one result with the corresponding result of the base.

#include <string>
#include <vector>

#include "analysis/change.hpp"

namespace host {

/// A result with its metrics. `result` is null if the variant lacks it.
struct SummarizedResult {
  const Result* result = nullptr;
  const Metrics* metrics = nullptr;
};

struct ComparisonContext {
  Method method = Method::stored;
  double alarm_alpha = default_alpha;  ///< See analysis/significance.hpp.
  std::string machine_difference;
  bool has_same_architecture = true;
  bool facts_may_differ = false;  ///< The user asked to compare different parameters.
  bool is_interim = false;        ///< Sampling may continue, depending on the verdicts.
  Selection base_selection;       ///< What the command line left out of a stored base.
};

/// Describes the parameters and facts that differ; empty if none does. One that only one result has is ignored, because
/// a baseline may predate it.
[[nodiscard]] std::string describe_fact_differences(const ScenarioMetadata& base, const ScenarioMetadata& current);

[[nodiscard]] double get_default_threshold(Method method, MetricId metric);

/// Returns, for each interleaved round of both results, the median over adjacent slices of log(current / base).
[[nodiscard]] std::vector<double> compute_slice_log_ratios(const Result& base, const Result& current);

/// Returns the number of gated noisy metrics, each of which could cause a false alarm.
[[nodiscard]] std::size_t count_gated(const Metrics& metrics, const ScenarioPolicy& scenario_policy);

/// Returns a change for each gated or scenario-reported metric. If the results are not comparable, returns one change,
/// for `time`, whose message gives the reason.
[[nodiscard]] std::vector<Change> compare_results(const SummarizedResult& base, const SummarizedResult& current,
                                                  const ScenarioPolicy& scenario_policy,
                                                  const ComparisonContext& context);

}  // namespace host
