#include "worker/load_schedule.hpp"

#include <algorithm>
#include <cmath>

#include "worker/clock.hpp"

namespace host::worker {

LoadSchedule::LoadSchedule(const protocol::LoadPlan& plan, double duration_ns) {
  constexpr double rounding_tolerance = 1e-6;  // In operations.
  const std::vector<protocol::LoadStage> constant_rate{{plan.rate_per_s, duration_ns}};
  double index = std::floor(plan.warmup_ns * plan.rate_per_s / ns_per_second);
  double start_ns = 0;
  for (const protocol::LoadStage& stage : plan.stages.empty() ? constant_rate : plan.stages) {
    const double period_ns = ns_per_second / stage.rate_per_s;
    const double length_ns = std::min(stage.duration_ns, duration_ns - start_ns);
    const double count = std::max(std::ceil(length_ns / period_ns - rounding_tolerance), 1.0);
    stages_.push_back({start_ns, period_ns, index, index + count});
    index += count;
    start_ns += length_ns;
    if (start_ns >= duration_ns) break;
  }
}

std::optional<std::int64_t> LoadSchedule::get_due_ns(std::uint64_t operation_index) const {
  const auto index = static_cast<double>(operation_index);
  const auto stage = std::ranges::upper_bound(stages_, index, {}, &Stage::end_index);
  if (stage == stages_.end()) return std::nullopt;
  return static_cast<std::int64_t>(stage->start_ns + (index - stage->first_index) * stage->period_ns);
}

double LoadSchedule::get_length_ns() const {
  const Stage& last = stages_.back();
  return last.start_ns + (last.end_index - last.first_index) * last.period_ns;
}

}  // namespace host::worker
