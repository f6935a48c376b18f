#include "analysis/change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "stats/strata.hpp"

namespace host {
namespace {

// Two copies of one build differ by about this much, however long they are measured: their physical pages differ.
constexpr double build_resolution = 0.001;
// A ratio that decides without an interval. Noise seldom doubles the time of a whole process.
constexpr double decisive_ratio = 2;

/// Assigns the verdict of a change from a base of 0, which has a sign but no relative size.
void assign_verdict_from_zero(Change& change, const IntervalFunction& compute_difference,
                              const SignificanceCriteria& criteria, Better better) {
  change.threshold = criteria.threshold;
  const bool is_still_zero = change.current == 0.0 && criteria.threshold > 0;
  change.verdict = classify_interval(compute_difference(criteria.alarm_alpha), 0, better)
                       .value_or(is_still_zero ? Verdict::unchanged : Verdict::inconclusive);
}

/// Decides an inconclusive change if the whole range of observed `ratios` (new/base) is beyond `decisive_ratio`.
void assign_verdict_by_value(Change& change, const Interval& ratios, const SignificanceCriteria& criteria,
                             Better better) {
  const bool has_increased = ratios.low >= std::max(decisive_ratio, 1 + criteria.threshold);
  const bool has_decreased = ratios.high <= std::min(1 / decisive_ratio, 1 - criteria.threshold);
  if (change.verdict != Verdict::inconclusive || (!has_increased && !has_decreased)) return;
  change.verdict = has_increased == (better == Better::lower) ? Verdict::regressed : Verdict::improved;
  change.interval.reset();
  change.message = fmt::format("compared by value: every round differs by a factor of {} or more", decisive_ratio);
}

std::optional<Interval> convert_from_logs(const std::optional<Interval>& logs, double margin) {
  if (!logs) return std::nullopt;
  return Interval{std::expm1(logs->low - margin), std::expm1(logs->high + margin)};
}

double compute_relative_step(const MetricPair& pair) {
  return std::max(pair.base.step, pair.current.step) / std::min(*pair.base.value, *pair.current.value);
}

/// Returns the moments of the logarithm of a metric's value, to first order.
Moments compute_log_moments(const Metric& metric) {
  std::vector<double> known_values = metric.get_known_rounds();
  // A percentile of the pooled rounds can lie far beyond most rounds' own, so their spread would not cover it.
  if (metric.is_percentile && known_values.size() > 1 && std::ranges::min(known_values) > 0) {
    for (double& value : known_values) value = std::log(value);
    return compute_moments(known_values);
  }
  const Moments linear_moments = metric.compute_round_moments();
  return {linear_moments.count, std::log(*metric.value), linear_moments.variance / (*metric.value * *metric.value)};
}

Moments compute_scaled_moments(const Metric& metric, double scale) {
  const Moments linear_moments = compute_moments(metric.get_known_rounds());
  return {linear_moments.count, *metric.value / scale, linear_moments.variance / (scale * scale)};
}

void explain_if_inconclusive(Change& change, const IntervalFunction& compute_interval,
                             const SignificanceCriteria& criteria) {
  if (change.verdict != Verdict::inconclusive) return;
  constexpr double per_mille = 1000;
  const auto alarm_interval = compute_interval(criteria.alarm_alpha);
  const double detectable = alarm_interval && change.change
                                ? (1 + criteria.threshold) * (1 + *change.change) / (1 + alarm_interval->low) - 1
                                : -1;
  change.message =
      detectable > 0 && detectable < decisive_ratio - 1
          ? fmt::format("could have detected a change of {} or more",
                        format_percent(std::ceil(detectable * per_mille) / per_mille))
          : fmt::format("too few rounds to bound the change; only a factor of {} in every round would fail",
                        decisive_ratio);
}

/// Paired estimators weigh rounds differently from the plain means in `base` and `current`. Where that shows, the two
/// values are replaced by the base's median and the value that the estimated change implies.
void align_values_with_change(Change& change, const Metric& base) {
  constexpr double min_visible_difference = 0.001;
  constexpr double negligible_share_of_interval = 0.02;
  if (!change.change || *change.base <= 0) return;
  const double width = change.interval ? std::min(change.interval->high - change.interval->low, 1.0) : 0;
  const double difference = std::abs(*change.current / *change.base - 1 - *change.change);
  if (difference <= std::max(min_visible_difference, negligible_share_of_interval * width)) return;
  change.base = compute_median(base.get_known_rounds());
  change.current = *change.base * (1 + *change.change);
}

struct PairedSample {
  std::vector<double> log_ratios;  // Of the pairs in which both values are positive.
  std::vector<double> differences;
  Interval ratio_range{INFINITY, 0};
};

PairedSample collect_pairs(const MetricPair& pair) {
  PairedSample sample;
  const double scale = *pair.base.value != 0 ? std::abs(*pair.base.value) : 1;
  for (std::size_t i = 0; i < std::min(pair.base.rounds.size(), pair.current.rounds.size()); ++i) {
    const double base = pair.base.rounds[i];
    const double current = pair.current.rounds[i];
    if (!std::isfinite(base) || !std::isfinite(current)) continue;
    sample.differences.push_back((current - base) / scale);
    if (base > 0 && current > 0) sample.log_ratios.push_back(std::log(current / base));
    const double ratio = base == current || base < 0 ? 1 : current / base;
    sample.ratio_range = {std::min(sample.ratio_range.low, ratio), std::max(sample.ratio_range.high, ratio)};
  }
  return sample;
}

/// `values` has one for each pair, unless a pair had none. With `clip_width`, the moments resist outliers.
Moments reduce_pairs(const MetricPair& pair, const std::vector<double>& values, std::optional<double> clip_width) {
  if (!pair.base.has_layouts && !pair.current.has_layouts)
    return clip_width ? compute_robust_moments(values, *clip_width) : compute_moments(values);
  // One offset's ratio may be far from the others', and must not be clipped as an outlier.
  const bool is_complete = values.size() == std::min(pair.base.rounds.size(), pair.current.rounds.size());
  return is_complete ? compute_stratified_moments(values, layout_offset_count, clip_width) : compute_moments(values);
}

}  // namespace

std::string_view get_verdict_name(Verdict verdict) {
  constexpr auto verdict_names = std::to_array<std::string_view>(
      {"regressed", "removed", "incomparable", "inconclusive", "improved", "added", "unchanged"});
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

Change make_change(const MetricPair& pair) {
  Change change{.metric = pair.current.name,
                .id = pair.current.id,
                .unit = pair.current.unit,
                .base = pair.base.value,
                .current = pair.current.value};
  if (*change.base != 0) change.change = (*change.current - *change.base) / std::abs(*change.base);
  if (change.base == change.current) change.change = 0;
  return change;
}

std::optional<Verdict> classify_interval(const std::optional<Interval>& interval, double threshold, Better better) {
  if (!interval || (interval->low <= threshold && interval->high >= -threshold)) return std::nullopt;
  return (interval->low > threshold) == (better == Better::lower) ? Verdict::regressed : Verdict::improved;
}

void assign_verdict(Change& change, const IntervalFunction& compute_interval, const SignificanceCriteria& criteria,
                    Better better) {
  const double threshold = criteria.threshold;
  change.threshold = threshold;
  change.interval = compute_interval(default_alpha);
  if (!change.interval) return;
  if (classify_interval(change.interval, threshold, better)) {
    const auto alarm_interval = compute_interval(criteria.alarm_alpha);
    change.verdict = classify_interval(alarm_interval, threshold, better).value_or(Verdict::inconclusive);
    if (change.verdict == Verdict::inconclusive) change.interval = alarm_interval;
  } else if (threshold > 0 && change.interval->low >= -threshold && change.interval->high <= threshold) {
    change.verdict = Verdict::unchanged;
  }
}

Change compare_paired(const MetricPair& pair, const std::vector<double>& slice_log_ratios,
                      const SignificanceCriteria& criteria) {
  Change change = make_change(pair);
  const Better better = pair.current.better;
  const PairedSample pairs = collect_pairs(pair);
  const bool by_ratio = !pairs.log_ratios.empty() && pairs.log_ratios.size() == pairs.differences.size();
  constexpr double clip_widths_per_threshold = 3;
  // A percentile jumps when a few more samples than usual are disturbed. Unlike `time`, it need not count rare events.
  const auto clip_width = by_ratio && pair.current.is_percentile
                              ? std::optional(criteria.threshold / clip_widths_per_threshold)
                              : std::nullopt;
  const Moments sample = reduce_pairs(pair, by_ratio ? pairs.log_ratios : pairs.differences, clip_width);
  // No verdict stops sampling below `min_sequential_count` pairs, so such a count does not depend on the data.
  const bool has_few_pairs = sample.count < min_sequential_count;
  const bool is_fixed_sample = !criteria.is_interim && (criteria.has_fixed_count || has_few_pairs);
  const double alpha_share = slice_log_ratios.empty() ? 1 : 0.5;  // Two reductions share the error probability.
  const auto compute_bounds = [&](Moments values, double alpha) {
    const double resolution = by_ratio ? build_resolution : 0;
    values.variance = std::max(values.variance, resolution * resolution);
    const auto interval = is_fixed_sample ? compute_mean_interval(values, alpha * alpha_share)
                                          : compute_sequential_interval(values, alpha * alpha_share, resolution);
    return by_ratio ? convert_from_logs(interval, build_resolution + compute_relative_step(pair)) : interval;
  };
  const IntervalFunction compute_interval = [&](double alpha) { return compute_bounds(sample, alpha); };
  if (*change.base == 0) {
    assign_verdict_from_zero(change, compute_interval, criteria, better);
  } else {
    if (by_ratio) change.change = std::expm1(sample.mean);
    assign_verdict(change, compute_interval, criteria, better);
  }

  // The median of slices has far less noise than their sum, but ignores a rare slow path. So it never gives
  // `unchanged`, and gives a change only where the sum's estimate is beyond the threshold too.
  bool median_exceeds_threshold = false;
  if (change.verdict == Verdict::inconclusive && by_ratio && !slice_log_ratios.empty()) {
    constexpr double outlier_distance = 0.02;  // An occasional process has an unfavourable memory layout.
    const Moments slice_moments = reduce_pairs(pair, slice_log_ratios, outlier_distance);
    const auto verdict =
        classify_interval(compute_bounds(slice_moments, criteria.alarm_alpha), criteria.threshold, better);
    median_exceeds_threshold = std::abs(std::expm1(slice_moments.mean)) > criteria.threshold;
    if (verdict && verdict == classify_interval(Interval{*change.change, *change.change}, criteria.threshold, better)) {
      change.verdict = *verdict;
      change.change = std::expm1(slice_moments.mean);
      change.interval = compute_bounds(slice_moments, default_alpha);
    }
  }
  if (sample.count > 0 && (is_fixed_sample || !has_few_pairs))
    assign_verdict_by_value(change, pairs.ratio_range, criteria, better);
  align_values_with_change(change, pair.base);
  explain_if_inconclusive(change, compute_interval, criteria);
  if (change.verdict != Verdict::inconclusive) return change;

  change.required_pairs = 1;
  if (change.interval && change.change && criteria.threshold > 0 && !median_exceeds_threshold) {
    const double required_margin = std::max(criteria.threshold, std::abs(*change.change) - criteria.threshold);
    change.required_pairs +=
        sample.count * std::pow((change.interval->high - change.interval->low) / 2 / required_margin, 2);
  }
  return change;
}

Change compare_stored(const MetricPair& pair, const SignificanceCriteria& criteria, const DriftAllowance& drift,
                      bool is_aggregate) {
  Change change = make_change(pair);
  const Better better = pair.current.better;
  const bool by_ratio = *change.base > 0 && *change.current > 0;
  const double scale = *change.base != 0 ? std::abs(*change.base) : 1;
  const Moments base = by_ratio ? compute_log_moments(pair.base) : compute_scaled_moments(pair.base, scale);
  const Moments current = by_ratio ? compute_log_moments(pair.current) : compute_scaled_moments(pair.current, scale);
  const double difference = current.mean - base.mean;
  if (by_ratio) change.change = std::expm1(difference);
  const bool by_value = is_aggregate && (base.count < 2 || current.count < 2);
  const IntervalFunction compute_interval = [&](double alpha) {
    auto interval = by_value ? Interval{difference, difference} : compute_difference_interval(base, current, alpha);
    if (interval && by_ratio && !by_value) interval = {interval->low - drift.increase, interval->high + drift.decrease};
    return by_ratio ? convert_from_logs(interval, compute_relative_step(pair)) : interval;
  };
  (*change.base == 0 ? assign_verdict_from_zero : assign_verdict)(change, compute_interval, criteria, better);
  if (by_ratio && base.count > 0 && current.count > 0) {
    const auto [base_min, base_max] = std::ranges::minmax(pair.base.get_known_rounds());
    const auto [current_min, current_max] = std::ranges::minmax(pair.current.get_known_rounds());
    assign_verdict_by_value(
        change, {current_min / base_max / std::exp(drift.increase), current_max / base_min * std::exp(drift.decrease)},
        criteria, better);
  }
  align_values_with_change(change, pair.base);
  explain_if_inconclusive(change, compute_interval, criteria);
  if (change.verdict == Verdict::inconclusive && !drift.cause.empty()) change.message = drift.cause;
  if (by_value) {
    change.interval.reset();
    change.message = "compared by value: one of the results has a single round";
  }
  return change;
}

}  // namespace host
