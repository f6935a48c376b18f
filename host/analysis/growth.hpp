#pragma once
// How time grows with a size that was swept.

#include <string>
#include <vector>

#include "analysis/evaluation.hpp"

namespace host {

struct Growth {
  std::string series;     ///< The label that its results share, without the size.
  std::string size_name;  ///< The parameter that n stands for.
  std::size_t size_count = 0;
  std::string order;             ///< The curve that fits best, such as "O(n log n)".
  double coefficient_ns = 0;     ///< The curve's coefficient.
  double relative_residual = 0;  ///< The typical relative deviation from the curve.
  double exponent = 0;           ///< The slope of log time over log n.
};

/// One estimate for each series of at least three sizes, the largest at least four times the smallest. A size is a
/// swept number, or what a scenario records as `growth_n` beside a `growth_family`.
[[nodiscard]] std::vector<Growth> estimate_growth(const std::vector<ResultAssessment>& results);

}  // namespace host
