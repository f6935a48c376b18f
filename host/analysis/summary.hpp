#pragma once
// A result's metrics, derived from its rounds.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/metric_names.hpp"
#include "model/run.hpp"
#include "stats/intervals.hpp"

namespace host {

/// The probability that a reported interval excludes the true value.
inline constexpr double default_alpha = 0.05;

enum class MetricSource : std::uint8_t {
  operations,   ///< The host derives it from the operations, or measures it by itself.
  span_detail,  ///< A percentile or the maximum of a span's durations.
  scenario,     ///< The scenario reported it: a metric, a span's mean or an outcome.
  counter,      ///< A separate process counted it, once.
};

struct Metric : MetricInfo {
  MetricSource source = MetricSource::operations;
  std::optional<double> value;  ///< Empty where it was NaN or infinite in any round.
  std::optional<Interval> interval;
  std::vector<double> rounds;    ///< One value for each round; NaN where that round has none.
  std::uint64_t samples = 0;     ///< The operations, spans, attempts or rounds behind the value.
  double step = 0;               ///< The finest difference that its measurement can show.
  bool upper_bound = false;      ///< The true value is lower, by an amount below the clock's resolution.
  bool has_few_samples = false;  ///< A round has too few samples for this percentile.
  bool is_percentile = false;
  bool has_layouts = false;      ///< Its rounds cycle through the offsets of its code.
  bool depends_on_rate = false;  ///< It was measured at a rate that a search chose, which differs between variants.
  MetricId id = MetricId::other;

  /// The rounds that have a value.
  [[nodiscard]] std::vector<double> get_known_rounds() const;
  /// Returns the moments of those rounds; over layouts, the stratified ones.
  [[nodiscard]] Moments compute_round_moments() const;
  /// Returns the interval's half-width, relative to the value.
  [[nodiscard]] std::optional<double> compute_relative_margin() const;
};

using Metrics = std::vector<Metric>;

/// Empty for a result with no rounds, and for one that ended in an error or a skip.
[[nodiscard]] Metrics summarize_result(const Result& result);

/// Returns true if the relative half-width of the interval of `time` is at most `required_margin`.
[[nodiscard]] bool is_precise(const Metrics& metrics, double required_margin);

}  // namespace host
