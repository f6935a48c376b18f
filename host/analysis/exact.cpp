#include "analysis/exact.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace host {
namespace {

/// Returns the worst value of each case that was measured; NaN for a case that did not report the metric.
std::vector<double> collect_case_values(const Metric& metric, std::size_t case_count) {
  std::vector<double> values(std::min(case_count, metric.rounds.size()), std::nan(""));
  for (std::size_t round = 0; round < metric.rounds.size(); ++round) {
    double& worst = values[round % case_count];
    const double value = metric.rounds[round];
    worst = metric.better == Better::lower ? std::fmax(worst, value) : std::fmin(worst, value);
  }
  return values;
}

/// Returns the known values of the first `round_count` rounds, worst first.
std::vector<double> collect_ranked_values(Metric metric, std::size_t round_count) {
  metric.rounds.resize(round_count);
  std::vector<double> values = metric.get_known_rounds();
  std::ranges::sort(values);
  if (metric.better == Better::lower) std::ranges::reverse(values);
  return values;
}

}  // namespace

Change compare_values(const MetricPair& pair, std::optional<double> tolerance) {
  Change change = make_change(pair);
  change.threshold = tolerance;
  // A sum that is taken in another order must not fail a gate.
  constexpr double rounding_error = 1e-12;
  const bool are_integers = *change.base == std::round(*change.base) && *change.current == std::round(*change.current);
  const double allowed = (tolerance.value_or(0) + (are_integers ? 0 : rounding_error)) * std::abs(*change.base);
  const double difference = *change.current - *change.base;
  change.verdict =
      classify_interval(Interval{difference, difference}, allowed, pair.current.better).value_or(Verdict::unchanged);
  return change;
}

Change compare_exact(const MetricPair& pair, Method method, std::size_t case_count, std::optional<double> tolerance) {
  Change overall = compare_values(pair, tolerance);
  if (case_count == 0 && method == Method::stored) return overall;
  const std::size_t round_count = std::min(pair.base.rounds.size(), pair.current.rounds.size());
  const auto collect = [&](const Metric& metric) {
    return case_count > 0 ? collect_case_values(metric, case_count) : collect_ranked_values(metric, round_count);
  };
  const std::vector<double> base_values = collect(pair.base);
  const std::vector<double> current_values = collect(pair.current);
  const std::size_t compared_count = std::min(base_values.size(), current_values.size());

  Metric base{pair.base};
  Metric current{pair.current};
  std::vector<std::pair<std::size_t, Change>> changed;
  for (std::size_t index = 0; index < compared_count; ++index) {
    if (std::isnan(base_values[index])) continue;
    base.value = base_values[index];
    current.value = current_values[index];
    Change change = std::isnan(*current.value) ? Change{.metric = base.name,
                                                        .id = base.id,
                                                        .unit = base.unit,
                                                        .base = base.value,
                                                        .verdict = Verdict::removed}
                                               : compare_values({base, current}, tolerance);
    if (change.verdict != Verdict::unchanged) changed.emplace_back(index, std::move(change));
  }
  if (changed.empty()) return overall;

  const auto get_verdict = [](const auto& entry) { return entry.second.verdict; };
  auto [index, change] = *std::ranges::min_element(changed, {}, get_verdict);
  const auto count = std::ranges::count(changed, change.verdict, get_verdict);
  if (case_count > 0) {
    change.message = fmt::format("{} of {} cases; the values are those of case {}", count, compared_count, index + 1);
  } else if (change.verdict == overall.verdict) {
    return overall;
  }
  return change;
}

}  // namespace host
