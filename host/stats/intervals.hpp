#pragma once
// Confidence intervals. `alpha` is the probability that an interval excludes the true value.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace host {

struct Interval {
  double low = 0;
  double high = 0;
};

/// The count, mean and sample variance of some values.
struct Moments {
  double count = 0;
  double mean = 0;
  double variance = 0;
};

[[nodiscard]] Moments compute_moments(std::span<const double> values);

/// NaN when there are no values.
[[nodiscard]] double compute_median(std::vector<double> values);

/// Returns Huber's outlier-resistant estimate of the centre, with the variance that gives its standard error. Values
/// are clipped at `width` from the centre, or further out if the median absolute deviation is larger.
[[nodiscard]] Moments compute_robust_moments(const std::vector<double>& values, double width);

/// Returns Student's interval for the mean, valid for a fixed sample size; std::nullopt for fewer than 2 values.
[[nodiscard]] std::optional<Interval> compute_mean_interval(const Moments& sample, double alpha);

/// The minimum sample size of `compute_sequential_interval`.
inline constexpr int min_sequential_count = 6;

/// An interval for the mean that stays valid under repeated evaluation: a mixture-t confidence sequence.
/// The standard deviation counts as at least `resolution`. Empty when there are too few values for this `alpha`.
[[nodiscard]] std::optional<Interval> compute_sequential_interval(const Moments& sample, double alpha,
                                                                  double resolution);

/// Returns the alpha at which an interval that is based on the normal distribution must be computed from `count`
/// values so that, evaluated after every value, it ever misses with a probability of at most `alpha`.
[[nodiscard]] double compute_sequential_alpha(double alpha, double count);

/// Welch's interval for the difference of means, `second` - `first`. Empty if either has fewer than 2 values.
[[nodiscard]] std::optional<Interval> compute_difference_interval(const Moments& first, const Moments& second,
                                                                  double alpha);

struct Proportion {
  double successes = 0;
  double attempts = 0;
  [[nodiscard]] double rate() const { return successes / attempts; }
};

/// Wilson's interval for a success rate. Requires `sample.attempts` > 0.
[[nodiscard]] Interval compute_rate_interval(const Proportion& sample, double alpha);

/// Newcombe's interval for the difference of two independent rates, `second` - `first`.
[[nodiscard]] Interval compute_rate_difference_interval(const Proportion& first, const Proportion& second,
                                                        double alpha);

/// Agresti and Min's interval for the change in a rate over `pairs` matched attempts, of which `gained_count` succeeded
/// only the second time and `lost_count` only the first.
[[nodiscard]] Interval compute_matched_rate_interval(double gained_count, double lost_count, double pairs,
                                                     double alpha);

}  // namespace host
