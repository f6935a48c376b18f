#include "profile/cost_profile.hpp"

#include <algorithm>

namespace host {
namespace {

struct BlockWeights {
  double running_ns = 0;  ///< Of the timed threads, as are the next two.
  double blocked_ns = 0;
  double overhead_ns = 0;
  double helper_ns = 0;  ///< For which other threads and processes ran, or were delayed.
};

BlockWeights sum_weights(const SampleBlock& block, const std::vector<std::optional<StackId>>& stacks) {
  BlockWeights weights;
  for (std::size_t index = 0; index < stacks.size(); ++index) {
    const StackSample& sample = block.samples[index];
    (sample.is_timed_thread ? weights.overhead_ns : weights.helper_ns) += sample.overhead_ns;
    if (!stacks[index]) continue;
    (!sample.is_timed_thread              ? weights.helper_ns
     : sample.kind == SampleKind::blocked ? weights.blocked_ns
                                          : weights.running_ns) += sample.weight;
  }
  return weights;
}

}  // namespace

std::map<StackId, double> CostProfile::compute_mean_costs() const {
  std::map<StackId, double> costs;
  for (const auto& block : blocks) {
    for (const auto& [stack, cost] : block) costs[stack] += cost.mean / static_cast<double>(blocks.size());
  }
  return costs;
}

void CostProfile::scale_costs(double factor) {
  for (auto& block : blocks) {
    for (auto& [stack, cost] : block) cost = {cost.mean * factor, cost.variance * factor * factor};
  }
}

// The samples of the timed threads divide the measured time, which is more exact than their number. While those wait
// for another thread or process, the time is that one's, and not blocking.
CostProfile build_cost_profile(const StackRecording& recording, std::size_t variant, StackTable& table) {
  constexpr double max_overhead_share = 0.5;
  CostProfile profile{.operation_ns = recording.time_ns / recording.operation_count};
  double measured_ns = 0;  // The sums of the blocks' times per operation.
  double attributed_ns = 0;
  for (const SampleBlock& block : recording.blocks) {
    std::vector<std::optional<StackId>> stacks;
    for (const StackSample& sample : block.samples) stacks.push_back(table.add_sample(variant, sample));
    const BlockWeights weights = sum_weights(block, stacks);
    const double sampled_ns = weights.running_ns + weights.blocked_ns;
    const double timed_ns = block.timed_ns
                                ? *block.timed_ns - std::min(weights.overhead_ns, max_overhead_share * *block.timed_ns)
                                : sampled_ns;
    measured_ns += timed_ns / block.operation_count;
    if (sampled_ns > 0) attributed_ns += timed_ns / block.operation_count;
    const double timed_factor = sampled_ns > 0 ? timed_ns / sampled_ns : 0;
    const double blocked_factor =
        weights.blocked_ns > 0 ? std::max(timed_factor - weights.helper_ns / weights.blocked_ns, 0.0) : 0;

    auto& costs = profile.blocks.emplace_back();
    for (std::size_t index = 0; index < stacks.size(); ++index) {
      const StackSample& sample = block.samples[index];
      if (!stacks[index]) continue;
      const double factor = !sample.is_timed_thread              ? 1
                            : sample.kind == SampleKind::blocked ? blocked_factor
                                                                 : timed_factor;
      const double cost_ns = sample.weight * factor / block.operation_count;
      // The length of a system call is measured, and no estimate.
      const double estimated_ns =
          (sample.kind == SampleKind::user ? sample.weight : std::min(sample.weight, recording.period_ns)) * factor /
          block.operation_count;
      SampledCost& cost = costs[*stacks[index]];
      cost = {cost.mean + cost_ns, cost.variance + estimated_ns * estimated_ns};
      ++profile.sample_count;
    }
  }
  // A block of a variant that is far faster than the other may be too short for a sample.
  if (attributed_ns > 0) profile.scale_costs(measured_ns / attributed_ns);
  if (!recording.blocks.empty() && recording.blocks.front().timed_ns)
    profile.operation_ns = measured_ns / static_cast<double>(recording.blocks.size());
  return profile;
}

}  // namespace host
