#pragma once
// How one metric changed between two results, and the verdict on that.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/summary.hpp"

namespace host {

enum class Method : std::uint8_t { paired, stored };
enum class Verdict : std::uint8_t { regressed, removed, incomparable, inconclusive, improved, added, unchanged };

[[nodiscard]] std::string_view get_verdict_name(Verdict verdict);

struct Change {
  std::string metric;
  MetricId id = MetricId::other;
  std::string unit;
  std::optional<double> base;
  std::optional<double> current;
  /// Relative to the base; for an outcome, the difference of the rates. Empty where the base is 0.
  std::optional<double> change;
  std::optional<Interval> interval;
  std::optional<double> threshold;  ///< Empty for an exact metric.
  Verdict verdict = Verdict::inconclusive;
  bool gated = true;
  std::string message;
  std::string accepted;  ///< The reason of the config's matching `accept` entry; empty if there is none.
  /// The estimated minimum number of pairs that could decide an inconclusive change; otherwise 0.
  double required_pairs = 0;
  bool is_unmeasured = false;  ///< A variant has no measurement, so the gate cannot pass.
  bool is_same_code = false;   ///< It is `unchanged` because the fingerprints are equal.
  bool is_moved = false;       ///< The samples differ, or may, because that code is at other addresses.
};

struct SignificanceCriteria {
  double threshold = 0;
  /// For `regressed` and `improved`: the suite's false-alarm probability, shared among its gated noisy metrics.
  double alarm_alpha = default_alpha;
  bool is_interim = false;       ///< Sampling may continue, depending on the verdict.
  bool has_fixed_count = false;  ///< The number of rounds was fixed in advance.
};

/// Two measurements of one metric. Both have a value.
struct MetricPair {
  const Metric& base;
  const Metric& current;
};

/// Returns a change that holds the two values and their relative difference, and is `inconclusive`.
[[nodiscard]] Change make_change(const MetricPair& pair);

/// Returns `regressed` or `improved` if all of `interval` lies beyond `threshold`, in either direction.
[[nodiscard]] std::optional<Verdict> classify_interval(const std::optional<Interval>& interval, double threshold,
                                                       Better better);

/// Returns the interval of a change at a given alpha, or std::nullopt if the data cannot bound the change.
using IntervalFunction = std::function<std::optional<Interval>(double alpha)>;

/// Sets the verdict of `change`, and the interval that supports it.
void assign_verdict(Change& change, const IntervalFunction& compute_interval, const SignificanceCriteria& criteria,
                    Better better);

/// Pairs rounds by index. `slice_log_ratios` is a second, lower-variance reduction of each pair, or empty.
[[nodiscard]] Change compare_paired(const MetricPair& pair, const std::vector<double>& slice_log_ratios,
                                    const SignificanceCriteria& criteria);

/// How much of the logarithm of new/base the state of the machine could account for.
struct DriftAllowance {
  double increase = 0;
  double decrease = 0;
  std::string cause;  ///< The observed difference between the two machine states; empty if there is none.
};

/// Compares independent rounds. With `is_aggregate`, a single round is another tool's mean of many samples, and the
/// values alone decide.
[[nodiscard]] Change compare_stored(const MetricPair& pair, const SignificanceCriteria& criteria,
                                    const DriftAllowance& drift, bool is_aggregate);

}  // namespace host
