#pragma once
// Converts samples to time per operation.

#include "profile/stack_table.hpp"

namespace host {

/// Nanoseconds per operation.
struct SampledCost {
  double mean = 0;
  double variance = 0;  ///< From sampling alone.
};

struct CostProfile {
  std::vector<std::map<StackId, SampledCost>> blocks;
  std::size_t sample_count = 0;
  double operation_ns = 0;  ///< The scenario's time, less the sampler's overhead where that is known.

  /// Returns each stack's mean over the blocks.
  [[nodiscard]] std::map<StackId, double> compute_mean_costs() const;
  void scale_costs(double factor);
};

[[nodiscard]] CostProfile build_cost_profile(const StackRecording& recording, std::size_t variant, StackTable& table);

}  // namespace host
