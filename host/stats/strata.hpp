#pragma once
// Samples whose values cycle through strata: the value at index i belongs to stratum i modulo `stratum_count`.

#include "stats/intervals.hpp"

namespace host {

/// Returns moments whose mean weighs the strata equally, and whose count and variance give that mean's degrees of
/// freedom and standard error. The spread between strata is no part of that error. With too few values for a sequential
/// interval, these are the plain moments, in which it is.
/// With `clip_width`, values are first clipped around their stratum's median, as in `compute_robust_moments`.
[[nodiscard]] Moments compute_stratified_moments(const std::vector<double>& values, std::size_t stratum_count,
                                                 std::optional<double> clip_width = std::nullopt);

/// Returns the difference between the highest and the lowest stratum's mean; 0 unless it is significant at `alpha`.
[[nodiscard]] double estimate_stratum_spread(const std::vector<double>& values, std::size_t stratum_count,
                                             double alpha);

}  // namespace host
