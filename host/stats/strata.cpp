#include "stats/strata.hpp"

#include <algorithm>
#include <cmath>

namespace host {
namespace {

using Strata = std::vector<std::vector<double>>;

Strata split_into_strata(const std::vector<double>& values, std::size_t stratum_count) {
  Strata strata(stratum_count);
  for (std::size_t index = 0; index < values.size(); ++index) strata[index % stratum_count].push_back(values[index]);
  return strata;
}

double compute_pooled_variance(const Strata& strata) {
  double squared_deviations = 0;
  double degrees_of_freedom = 0;
  for (const std::vector<double>& stratum : strata) {
    const Moments moments = compute_moments(stratum);
    squared_deviations += moments.variance * (moments.count - 1);
    degrees_of_freedom += moments.count - 1;
  }
  return squared_deviations / degrees_of_freedom;
}

/// Clips the outliers of each stratum, and returns the share of the values that were not clipped.
double clip_strata(Strata& strata, double width) {
  constexpr double min_width_in_mads = 3;  // Wide, because the median of a few values is itself uncertain.
  std::vector<double> medians;
  std::vector<double> deviations;
  for (const std::vector<double>& stratum : strata) {
    medians.push_back(compute_median(stratum));
    for (const double value : stratum) deviations.push_back(std::abs(value - medians.back()));
  }
  width = std::max(width, min_width_in_mads * compute_median(deviations));
  for (std::size_t index = 0; index < strata.size(); ++index) {
    for (double& value : strata[index]) value = std::clamp(value, medians[index] - width, medians[index] + width);
  }
  const auto inlier_count = std::ranges::count_if(deviations, [width](double each) { return each <= width; });
  return static_cast<double>(inlier_count) / static_cast<double>(deviations.size());
}

}  // namespace

Moments compute_stratified_moments(const std::vector<double>& values, std::size_t stratum_count,
                                   std::optional<double> clip_width) {
  if (values.size() + 1 < min_sequential_count + stratum_count) return compute_moments(values);
  Strata strata = split_into_strata(values, stratum_count);
  const double inlier_share = clip_width ? clip_strata(strata, *clip_width) : 1;
  const double weight = 1 / static_cast<double>(stratum_count);
  Moments moments{.count = static_cast<double>(values.size() + 1 - stratum_count)};
  double variance_factor = 0;
  for (const std::vector<double>& stratum : strata) {
    moments.mean += weight * compute_moments(stratum).mean;
    variance_factor += weight * weight / static_cast<double>(stratum.size());
  }
  moments.variance = moments.count * variance_factor * compute_pooled_variance(strata) / (inlier_share * inlier_share);
  return moments;
}

double estimate_stratum_spread(const std::vector<double>& values, std::size_t stratum_count, double alpha) {
  if (values.size() <= stratum_count) return 0;
  const Strata strata = split_into_strata(values, stratum_count);
  std::vector<Moments> moments;
  for (const std::vector<double>& stratum : strata) moments.push_back(compute_moments(stratum));
  const auto [lowest, highest] = std::ranges::minmax(moments, {}, &Moments::mean);
  const auto count = static_cast<double>(values.size() + 1 - stratum_count);
  const double pair_count = static_cast<double>(stratum_count * (stratum_count - 1)) / 2;
  const Moments difference{count, highest.mean - lowest.mean,
                           count * compute_pooled_variance(strata) * (1 / lowest.count + 1 / highest.count)};
  return compute_mean_interval(difference, alpha / pair_count)->low > 0 ? difference.mean : 0;
}

}  // namespace host
