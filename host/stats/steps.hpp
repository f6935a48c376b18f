#pragma once
// Change points: where a series moves to a new level and stays there.

#include <cstddef>
#include <span>
#include <vector>

namespace host {

/// A level must hold for this many values. Anything shorter is an outlier.
inline constexpr std::size_t min_level_length = 3;

struct Step {
  std::size_t index = 0;  ///< Of the first value on the new level.
  double before = 0;      ///< The median of the values that lead up to it.
  double after = 0;       ///< The median of those that follow.
};

/// Returns the steps that are significant against the series' noise and exceed `min_relative_change` of the level
/// before them, in order. The values must be finite.
[[nodiscard]] std::vector<Step> find_steps(std::span<const double> values, double min_relative_change);

}  // namespace host
