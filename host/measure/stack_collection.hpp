#pragma once
// Profiles the variants of a job in turns, in processes whose timings do not count.

#include "measure/profiled_process.hpp"

namespace host {

struct StackCollectionPlan {
  Nanoseconds duration{};  ///< For which each variant works.
  /// If set, it bounds the whole, set-up included: a ProfileError says that the scenario does not fit.
  std::optional<Nanoseconds> max_wall_time;
  bool is_interleaved = true;     ///< Whether the processes of a loop's variants may exist at the same time.
  bool discounts_wait = false;    ///< Whether a loop's time for which it had no CPU is left out.
  bool logs_allocations = false;  ///< Records the stack of each allocation in one process, in place of samples.
};

struct StackCollection {
  std::vector<StackRecording> recordings;  ///< By variant, with equal numbers of blocks.
  std::vector<ScenarioMetadata> metadata;
};

/// Throws as ProfiledProcess does.
[[nodiscard]] StackCollection collect_stacks(MeasurementPlatform& platform, const Workspace& workspace,
                                             std::span<const JobVariant> variants, const StackCollectionPlan& plan);

}  // namespace host
