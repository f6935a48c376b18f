#pragma once

#include <functional>

#include "measure/worker_group.hpp"

namespace host {

/// Starts the workers of a loop's variants: all at once if they can coexist, and otherwise one after another.
class GroupLauncher {
 public:
  /// Returns false if the members of its group disturb each other.
  using GroupFunction = std::function<bool(WorkerGroup&, const CpuAffinity&)>;

  explicit GroupLauncher(MeasurementContext& context) : context_(context) {}

  /// Calls `run` for one group of all variants, or for a group of each.
  std::optional<VariantFailure> run_groups(std::span<const JobVariant> variants, const RoundParameters& parameters,
                                           const GroupFunction& run);

  [[nodiscard]] bool can_interleave() const { return can_interleave_; }
  void disable_interleaving() { can_interleave_ = false; }

  /// Call this once the variants have run. A later failure to start is then not attributed to a conflict.
  void confirm_grouping() { is_grouping_confirmed_ = true; }
  [[nodiscard]] bool is_grouping_confirmed() const { return is_grouping_confirmed_; }

 private:
  MeasurementContext& context_;
  bool can_interleave_ = true;
  bool suspects_conflict_ = false;
  bool is_grouping_confirmed_ = false;
};

}  // namespace host
