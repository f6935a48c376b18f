#include "stats/steps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "stats/intervals.hpp"

namespace host {
namespace {

double compute_span_median(std::span<const double> values) {
  return compute_median({values.begin(), values.end()});
}

/// The standard deviation of the noise, from the differences of neighbours, which steps and outliers barely move.
double estimate_noise(std::span<const double> values) {
  constexpr double normal_quartile = 0.6745;
  std::vector<double> differences;
  for (std::size_t i = 1; i < values.size(); ++i) differences.push_back(std::abs(values[i] - values[i - 1]));
  return compute_median(std::move(differences)) / normal_quartile / std::numbers::sqrt2;
}

/// Replaces each outlier with the median of its neighbourhood, which preserves the edge of a step.
std::vector<double> replace_outliers(const std::vector<double>& values) {
  constexpr std::size_t width = 2 * min_level_length - 1;
  constexpr double outlier_deviations = 4;
  const double outlier_distance = outlier_deviations * estimate_noise(values);
  std::vector<double> filtered = values;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t first = std::min(i - std::min(i, width / 2), values.size() - width);
    const double local_median = compute_span_median(std::span(values).subspan(first, width));
    if (std::abs(values[i] - local_median) > outlier_distance) filtered[i] = local_median;
  }
  return filtered;
}

/// Means and squared errors of any range of a series, each in constant time.
class PrefixSums {
 public:
  explicit PrefixSums(const std::vector<double>& values) : sums_(1), squares_(1) {
    for (const double value : values) {
      const double centred = value - values.front();
      sums_.push_back(sums_.back() + centred);
      squares_.push_back(squares_.back() + centred * centred);
    }
  }

  [[nodiscard]] double compute_squared_error(std::size_t first, std::size_t end) const {
    const double centre = compute_mean(first, end);
    return std::max(squares_[end] - squares_[first] - static_cast<double>(end - first) * centre * centre, 0.0);
  }

  /// The squared error that a step at `split` saves.
  [[nodiscard]] double compute_gain(std::size_t first, std::size_t split, std::size_t end) const {
    const double mean_difference = compute_mean(split, end) - compute_mean(first, split);
    return mean_difference * mean_difference * static_cast<double>((split - first) * (end - split)) /
           static_cast<double>(end - first);
  }

 private:
  [[nodiscard]] double compute_mean(std::size_t first, std::size_t end) const {
    return (sums_[end] - sums_[first]) / static_cast<double>(end - first);
  }

  std::vector<double> sums_;
  std::vector<double> squares_;
};

struct Split {
  std::size_t index = 0;
  double gain = 0;
};

/// Searches windows of every scale, so that a short level in a long series is not averaged away.
Split find_best_split(const PrefixSums& prefix_sums, std::size_t first, std::size_t end) {
  Split best;
  for (std::size_t width = end - first; width >= 2 * min_level_length; width /= 2) {
    for (std::size_t start = first; start + width / 2 < end; start += width / 2) {
      const std::size_t window_start = std::min(start, end - width);
      for (std::size_t split = window_start + min_level_length; split + min_level_length <= window_start + width;
           ++split) {
        const double gain = prefix_sums.compute_gain(window_start, split, window_start + width);
        if (gain > best.gain) best = {split, gain};
      }
    }
  }
  return best;
}

/// Returns the level boundaries, including 0 and `length`. Each split reduces the squared error by over `min_gain`.
std::vector<std::size_t> find_candidate_edges(const PrefixSums& prefix_sums, std::size_t length, double min_gain) {
  std::vector<std::size_t> edges{0, length};
  for (std::size_t i = 1; i < edges.size();) {
    const Split split = find_best_split(prefix_sums, edges[i - 1], edges[i]);
    if (split.gain > min_gain) {
      edges.insert(edges.begin() + static_cast<std::ptrdiff_t>(i), split.index);
    } else {
      ++i;
    }
  }
  return edges;
}

/// Returns the edges that minimise the squared error plus `edge_cost` for each, among the indices near `rough_edges`.
/// One split at a time cannot isolate a short level, so a rough edge may be misplaced, or lack its counterpart.
std::vector<std::size_t> refine_edges(const std::vector<std::size_t>& rough_edges, const PrefixSums& prefix_sums,
                                      double edge_cost) {
  constexpr std::size_t radius = 2 * min_level_length;
  std::vector<std::size_t> indices{0};
  for (const std::size_t edge : rough_edges) {
    const std::size_t first = std::max(edge - std::min(edge, radius), indices.back() + 1);
    for (std::size_t index = first; index <= std::min(edge + radius, rough_edges.back()); ++index)
      indices.push_back(index);
  }
  std::vector<double> costs(indices.size(), INFINITY);  // Of the best partition of the values before each index.
  std::vector<std::size_t> previous(indices.size());
  costs.front() = 0;
  for (std::size_t end = 1; end < indices.size(); ++end) {
    for (std::size_t first = 0; first < end && indices[first] + min_level_length <= indices[end]; ++first) {
      const double cost = costs[first] + prefix_sums.compute_squared_error(indices[first], indices[end]) + edge_cost;
      if (cost >= costs[end]) continue;
      costs[end] = cost;
      previous[end] = first;
    }
  }
  std::vector<std::size_t> edges{indices.back()};
  for (std::size_t end = indices.size() - 1; end != 0; end = previous[end]) edges.push_back(indices[previous[end]]);
  std::ranges::reverse(edges);
  return edges;
}

/// Removes, weakest first, the edges that the variance of their two adjacent levels could explain.
void drop_weak_edges(std::vector<std::size_t>& edges, const PrefixSums& prefix_sums, double penalty,
                     double min_variance) {
  const auto compute_strength = [&](std::size_t i) {
    const double degrees_of_freedom = static_cast<double>(edges[i + 1] - edges[i - 1]) - 2;
    const double variance = (prefix_sums.compute_squared_error(edges[i - 1], edges[i]) +
                             prefix_sums.compute_squared_error(edges[i], edges[i + 1])) /
                            degrees_of_freedom;
    // Few values bound their variance poorly, as in Student's t.
    constexpr double small_sample_correction = 12;
    return prefix_sums.compute_gain(edges[i - 1], edges[i], edges[i + 1]) / std::max(variance, min_variance) /
           (1 + small_sample_correction / degrees_of_freedom);
  };
  while (edges.size() > 2) {
    std::size_t weakest = 1;
    for (std::size_t i = 2; i + 1 < edges.size(); ++i)
      weakest = compute_strength(i) < compute_strength(weakest) ? i : weakest;
    if (compute_strength(weakest) > penalty) return;
    edges.erase(edges.begin() + static_cast<std::ptrdiff_t>(weakest));
  }
}

}  // namespace

std::vector<Step> find_steps(std::span<const double> values, double min_relative_change) {
  if (values.size() < 2 * min_level_length) return {};
  // The noise of a timing grows with its level, and that of its logarithm does not.
  const auto [min_value, max_value] = std::ranges::minmax(values);
  constexpr double min_scale = 1e-300;  // Avoids division by zero.
  std::vector<double> scaled(values.begin(), values.end());
  for (double& value : scaled)
    value = min_value > 0 ? std::log(value) : value / std::max({-min_value, max_value, min_scale});
  const std::vector<double> filtered = replace_outliers(scaled);
  const PrefixSums prefix_sums(filtered);

  constexpr double min_noise = 1e-6;
  const double variance = std::pow(std::max(estimate_noise(scaled), min_noise), 2);
  constexpr double base_penalty = 6;
  constexpr double penalty_per_log_length = 3;
  const double penalty = base_penalty + penalty_per_log_length * std::log(static_cast<double>(values.size()));
  const double edge_cost = penalty * variance / 2;
  std::vector<std::size_t> edges =
      refine_edges(find_candidate_edges(prefix_sums, values.size(), edge_cost), prefix_sums, edge_cost);
  drop_weak_edges(edges, prefix_sums, penalty, variance);

  constexpr std::size_t level_window = 20;  // Limits the contribution of slow drift to a step's size.
  std::vector<Step> steps;
  for (std::size_t i = 1; i + 1 < edges.size(); ++i) {
    const std::size_t before_count = std::min(edges[i] - edges[i - 1], level_window);
    const Step step{edges[i], compute_span_median(values.subspan(edges[i] - before_count, before_count)),
                    compute_span_median(values.subspan(edges[i], std::min(edges[i + 1] - edges[i], level_window)))};
    if (std::abs(step.after - step.before) > min_relative_change * std::abs(step.before)) steps.push_back(step);
  }
  return steps;
}

}  // namespace host
