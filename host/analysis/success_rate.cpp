#include "analysis/success_rate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace host {

Change compare_success_rates(const MetricPair& pair, Method method, const SignificanceCriteria& criteria) {
  Change change = make_change(pair);
  change.change = *change.current - *change.base;
  const auto make_proportion = [](const Metric& metric) {
    return Proportion{std::round(*metric.value * static_cast<double>(metric.samples)),
                      static_cast<double>(metric.samples)};
  };
  const std::vector<double> base = pair.base.get_known_rounds();
  const std::vector<double> current = pair.current.get_known_rounds();
  const bool has_one_attempt_per_round = pair.base.samples == base.size() && pair.current.samples == current.size();
  const bool is_matched = method == Method::paired && has_one_attempt_per_round &&
                          base.size() == pair.base.rounds.size() && current.size() == pair.current.rounds.size() &&
                          base.size() == current.size();
  double gained_count = 0;
  double lost_count = 0;
  for (std::size_t i = 0; is_matched && i < base.size(); ++i)
    (current[i] > base[i] ? gained_count : lost_count) += std::abs(current[i] - base[i]);

  const IntervalFunction compute_interval = [&](double alpha) -> std::optional<Interval> {
    // Paired sampling continues while the rate looks worse, so the interval must hold under repeated evaluation.
    if (method == Method::paired && !criteria.has_fixed_count)
      alpha = compute_sequential_alpha(alpha, static_cast<double>(std::max<std::size_t>(current.size(), 1)));
    if (is_matched)
      return compute_matched_rate_interval(gained_count, lost_count, static_cast<double>(base.size()), alpha);
    const Interval independent =
        compute_rate_difference_interval(make_proportion(pair.base), make_proportion(pair.current), alpha);
    const auto between_rounds =
        has_one_attempt_per_round ? std::nullopt
                                  : compute_difference_interval(compute_moments(base), compute_moments(current), alpha);
    if (!between_rounds) return independent;
    return Interval{std::max(std::min(independent.low, between_rounds->low), -1.0),
                    std::min(std::max(independent.high, between_rounds->high), 1.0)};
  };
  assign_verdict(change, compute_interval, criteria, Better::higher);
  if (change.verdict == Verdict::inconclusive) {
    const double detectable = criteria.threshold + compute_interval(criteria.alarm_alpha)->high - *change.change;
    change.message = fmt::format("{} attempts could have shown a fall of {:.0f} points or more", pair.current.samples,
                                 std::min(detectable, 1.0) * 100);
    // Proving equal rates takes dozens of possibly slow trials, so only a decrease requests more.
    change.required_pairs = *change.change < 0 ? 1 : 0;
  }
  return change;
}

}  // namespace host
