#include "experiment/interim_evaluation.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/comparison.hpp"
#include "analysis/ranking.hpp"

namespace host {
namespace {

bool is_time_regression(const Change& change) {
  return change.id == MetricId::time && change.verdict == Verdict::regressed;
}

/// A result with `gate: false` is sampled like any other.
std::vector<Change> compare_as_gated(const Run& run, const Result& base, const SummarizedResult& candidate,
                                     ScenarioPolicy policy, double alarm_alpha, bool is_interim) {
  const Metrics base_metrics = summarize_result(base);
  policy.gate = true;
  return compare_results({&base, &base_metrics}, candidate, policy,
                         {.method = Method::paired,
                          .alarm_alpha = alarm_alpha,
                          .facts_may_differ = !run.find_baseline()->varied_params.empty(),
                          .is_interim = is_interim});
}

void lower_required_rounds(InterimEstimate& estimate, double required_rounds) {
  if (estimate.required_rounds == 0 || required_rounds < estimate.required_rounds)
    estimate.required_rounds = required_rounds;
}

}  // namespace

// The first part of the budget is for precision. The rest is spent only while a stored comparison could not decide.
InterimEstimate estimate_precision(const Result& result, double used_share) {
  constexpr double precision_share = 0.2;
  constexpr double preferred_margin = 0.02;
  constexpr double sufficient_margin = 0.07;
  const double margin = used_share < precision_share ? preferred_margin : sufficient_margin;
  return {is_precise(summarize_result(result), margin) ? 0.0 : 1.0};
}

InterimEstimate estimate_comparison(const Run& run, const Result& base, const Result& candidate,
                                    const ScenarioPolicy& policy, double alarm_alpha) {
  const Metrics metrics = summarize_result(candidate);
  InterimEstimate estimate;
  for (const Change& change : compare_as_gated(run, base, {&candidate, &metrics}, policy, alarm_alpha, true)) {
    if (!change.gated) continue;
    if (is_time_regression(change)) return {};
    if (change.required_pairs == 0) continue;
    lower_required_rounds(estimate, change.required_pairs);
    const double sign = find_named(metrics, change.metric)->better == Better::lower ? 1 : -1;
    if (change.threshold > 0 && sign * change.change.value_or(0) > change.threshold)
      estimate.suspects_regression = true;
  }
  return estimate;
}

bool has_time_regressed(const Run& run, const Result& base, const Result& candidate, const ScenarioPolicy& policy,
                        double alarm_alpha) {
  const Metrics metrics = summarize_result(candidate);
  return std::ranges::any_of(compare_as_gated(run, base, {&candidate, &metrics}, policy, alarm_alpha, false),
                             is_time_regression);
}

bool passes_screening(const Run& run, const Result& base, const Result& candidate, const ScenarioPolicy& policy) {
  constexpr double tolerance = 0.1;      // Few processes of one build differ by more.
  constexpr double sum_tolerance = 0.3;  // One disturbance moves the sum of a short round, but not its median slice.
  if (!candidate.fingerprint.has_same_code(base.fingerprint) || candidate.has_failed_check()) return false;
  const std::vector<double> slice_log_ratios = compute_slice_log_ratios(base, candidate);
  if (!slice_log_ratios.empty() && std::abs(compute_median(slice_log_ratios)) > tolerance) return false;
  const Metrics metrics = summarize_result(candidate);
  const auto agrees = [&](const Change& change) {
    if (!change.gated) return true;
    if (change.is_unmeasured || (change.verdict != Verdict::unchanged && change.verdict != Verdict::inconclusive))
      return false;
    const double limit = change.id == MetricId::time && !slice_log_ratios.empty() ? sum_tolerance : tolerance;
    return find_percentile(change.metric) != nullptr ||
           std::abs(change.change.value_or(0)) <= std::max(limit, change.threshold.value_or(0));
  };
  return std::ranges::all_of(compare_as_gated(run, base, {&candidate, &metrics}, policy, default_alpha, false), agrees);
}

RankingEstimate estimate_ranking(const Run& run, const std::vector<JobVariant>& variants, double alarm_alpha) {
  RankingGroup group;
  for (const JobVariant& variant : variants) group.push_back({&run.variants[variant.variant_index], variant.result});
  const Ranking ranking = rank_group(
      run, group,
      {.threshold = get_ranking_threshold(group, run.policy), .alarm_alpha = alarm_alpha, .is_interim = true});
  RankingEstimate estimate;
  for (const RankedEntry& entry : ranking.entries) {
    if (entry.required_rounds == 0) continue;
    lower_required_rounds(estimate, entry.required_rounds);
    estimate.unsettled_results.insert(entry.result);
  }
  estimate.suspects_regression = ranking.suspects_difference;
  return estimate;
}

}  // namespace host
