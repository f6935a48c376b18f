#include "measure/group_launcher.hpp"

#include <utility>

#include "measure/round_executor.hpp"

namespace host {

std::optional<VariantFailure> GroupLauncher::run_groups(std::span<const JobVariant> variants,
                                                        const RoundParameters& parameters, const GroupFunction& run) {
  const std::vector<std::size_t> order = make_random_order(variants.size(), context_.random);
  const auto affinity = context_.platform.pin_to_current_cpu();
  if (can_interleave_ && order.size() > 1) {
    WorkerGroup group(context_, variants, order, parameters, *affinity);
    const auto& failure = group.get_failure();
    // An earlier member may hold a port or a lock that the one which failed to start needs.
    const bool may_conflict =
        failure && failure->status == Status::error && group.size() > 1 && !is_grouping_confirmed_;
    if (failure ? !may_conflict : run(group, *affinity)) return failure;
    suspects_conflict_ = may_conflict;
    can_interleave_ = false;
  }
  for (const std::size_t& variant : order) {
    WorkerGroup group(context_, variants, std::span(&variant, 1), parameters, *affinity);
    if (!group.get_failure()) run(group, *affinity);
    if (!group.get_failure()) continue;
    // It also fails alone, so the remaining variants may still be interleaved.
    if (std::exchange(suspects_conflict_, false)) can_interleave_ = true;
    return group.get_failure();
  }
  suspects_conflict_ = false;
  return std::nullopt;
}

}  // namespace host
