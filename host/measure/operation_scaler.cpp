#include "measure/operation_scaler.hpp"

#include <algorithm>

namespace host {

bool requires_scaling(const std::vector<Nanoseconds>& costs) {
  return std::ranges::max(costs) >= min_operation_scale * std::ranges::min(costs);
}

bool OperationScaler::update_scales(const std::vector<Nanoseconds>& costs) {
  constexpr int max_update_count = 3;  // The first costs are of cold operations, so the first scales are too low.
  constexpr double max_speedup_loss = 2;
  std::vector<Nanoseconds> operation_costs;
  for (std::size_t variant = 0; variant < costs.size(); ++variant)
    operation_costs.push_back(costs[variant] / static_cast<double>(scales_[variant]));
  std::vector<double> speedups;
  for (const Nanoseconds cost : operation_costs) speedups.push_back(std::ranges::max(operation_costs) / cost);
  if (update_count_ == 0) unscaled_speedups_ = speedups;

  // A variant whose state grows is slowed by the extra operations, so it is comparable only at equal counts.
  for (std::size_t variant = 0; variant < costs.size(); ++variant) {
    if (scales_[variant] == 1 || max_speedup_loss * speedups[variant] >= unscaled_speedups_[variant]) continue;
    std::ranges::fill(scales_, 1);
    update_count_ = max_update_count;
    return true;
  }
  if (update_count_ == max_update_count || !requires_scaling(costs)) return false;
  ++update_count_;
  for (std::size_t variant = 0; variant < costs.size(); ++variant) {
    const auto scale = static_cast<std::uint64_t>(speedups[variant]);
    scales_[variant] = scale < min_operation_scale ? 1 : scale;
  }
  return true;
}

}  // namespace host
