#include "stats/intervals.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>

namespace host {
namespace {

namespace math = boost::math;
using Precision = math::policies::policy<math::policies::promote_double<false>>;

double compute_t_critical(double degrees_of_freedom, double alpha) {
  return quantile(complement(math::students_t_distribution<double, Precision>(degrees_of_freedom), alpha / 2));
}

double compute_z_critical(double alpha) {
  return quantile(complement(math::normal_distribution<double, Precision>(), alpha / 2));
}

Interval make_centered_interval(double centre, double half_width) {
  return {centre - half_width, centre + half_width};
}

}  // namespace

Moments compute_moments(std::span<const double> values) {
  Moments result;
  double squared_deviations = 0;
  for (const double value : values) {
    const double delta = value - result.mean;
    result.count += 1;
    result.mean += delta / result.count;
    squared_deviations += delta * (value - result.mean);
  }
  if (result.count > 1) result.variance = squared_deviations / (result.count - 1);
  return result;
}

double compute_median(std::vector<double> values) {
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), upper, values.end());
  return values.size() % 2 == 1 ? *upper : (*std::max_element(values.begin(), upper) + *upper) / 2;
}

Moments compute_robust_moments(const std::vector<double>& values, double width) {
  if (values.empty()) return {};
  double centre = compute_median(values);
  std::vector<double> scratch = values;
  for (double& value : scratch) value = std::abs(value - centre);
  constexpr double min_width_in_mads = 1.5;  // Median absolute deviations.
  constexpr int iteration_count = 10;
  width = std::max(width, min_width_in_mads * compute_median(scratch));
  Moments clipped;
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    std::ranges::transform(values, scratch.begin(),
                           [&](double value) { return std::clamp(value, centre - width, centre + width); });
    clipped = compute_moments(scratch);
    centre = clipped.mean;
  }
  const auto inlier_count =
      std::ranges::count_if(values, [&](double value) { return std::abs(value - centre) <= width; });
  clipped.variance *= std::pow(clipped.count / static_cast<double>(std::max<long>(inlier_count, 1)), 2);
  return clipped;
}

std::optional<Interval> compute_mean_interval(const Moments& sample, double alpha) {
  if (sample.count < 2) return std::nullopt;
  return make_centered_interval(
      sample.mean, compute_t_critical(sample.count - 1, alpha) * std::sqrt(sample.variance / sample.count));
}

std::optional<Interval> compute_sequential_interval(const Moments& sample, double alpha, double resolution) {
  // The precision of the normal prior on the effect size. A wide prior settles large effects in few values.
  constexpr double c = 0.1;
  const double n = sample.count;
  if (n < min_sequential_count) return std::nullopt;
  const double q = std::pow(alpha * alpha * c / (n + c), 1 / n);
  const double denominator = (n + c) * q - c;
  if (denominator <= 0) return std::nullopt;
  const double k = std::sqrt((n - 1) * (n + c) * (1 - q) / denominator);
  return make_centered_interval(sample.mean, k * std::max(std::sqrt(sample.variance), resolution) / std::sqrt(n));
}

// Robbins's normal-mixture boundary, with a prior of unit precision.
double compute_sequential_alpha(double alpha, double count) {
  const double z_squared = (1 + 1 / count) * std::log((1 + count) / (alpha * alpha));
  return std::erfc(std::sqrt(z_squared / 2));
}

std::optional<Interval> compute_difference_interval(const Moments& first, const Moments& second, double alpha) {
  if (first.count < 2 || second.count < 2) return std::nullopt;
  const double a = first.variance / first.count;
  const double b = second.variance / second.count;
  const double difference = second.mean - first.mean;
  if (!std::isfinite(a + b)) return std::nullopt;
  if (a + b == 0) return make_centered_interval(difference, 0);
  const double variance_fraction = a / (a + b);
  const double degrees_of_freedom = 1 / (variance_fraction * variance_fraction / (first.count - 1) +
                                         (1 - variance_fraction) * (1 - variance_fraction) / (second.count - 1));
  return make_centered_interval(difference, compute_t_critical(degrees_of_freedom, alpha) * std::sqrt(a + b));
}

Interval compute_rate_interval(const Proportion& sample, double alpha) {
  const double z = compute_z_critical(alpha);
  const double n = sample.attempts;
  const double half_width = z * std::sqrt(sample.successes * (n - sample.successes) / n + z * z / 4) / (n + z * z);
  const Interval wilson = make_centered_interval((sample.successes + z * z / 2) / (n + z * z), half_width);
  return {std::clamp(wilson.low, 0.0, sample.rate()), std::clamp(wilson.high, sample.rate(), 1.0)};
}

Interval compute_rate_difference_interval(const Proportion& first, const Proportion& second, double alpha) {
  const Interval a = compute_rate_interval(first, alpha);
  const Interval b = compute_rate_interval(second, alpha);
  const double difference = second.rate() - first.rate();
  return {difference - std::hypot(second.rate() - b.low, a.high - first.rate()),
          difference + std::hypot(b.high - second.rate(), first.rate() - a.low)};
}

Interval compute_matched_rate_interval(double gained_count, double lost_count, double pairs, double alpha) {
  const double n = pairs + 2;
  const double net = gained_count - lost_count;
  const Interval wald = make_centered_interval(
      net / n, compute_z_critical(alpha) * std::sqrt(gained_count + lost_count + 1 - net * net / n) / n);
  return {std::clamp(wald.low, -1.0, net / pairs), std::clamp(wald.high, net / pairs, 1.0)};
}

}  // namespace host
