#include "experiment/scheduled_job.hpp"

#include <algorithm>
#include <cmath>

#include "model/instruction_counting.hpp"
#include "model/metric_names.hpp"

namespace host {
namespace {

/// Returns the number of singly timed operations that a round needs for the percentiles that the config gates.
double compute_min_tail_samples(const ScenarioPolicy& policy) {
  double sample_count = 0;
  for (const Threshold& threshold : policy.thresholds) {
    const Percentile* percentile = find_percentile(threshold.name);
    if (percentile != nullptr && threshold.fraction)
      sample_count = std::max(sample_count, 2 * percentile->min_samples());
  }
  return sample_count;
}

bool names_counter(const ScenarioPolicy& policy) {
  return std::ranges::any_of(policy.budgets, [](const Bound& each) { return find_counter(each.name) != nullptr; }) ||
         std::ranges::any_of(policy.thresholds,
                             [](const Threshold& each) { return each.fraction && find_counter(each.name) != nullptr; });
}

}  // namespace

ScheduledJob::ScheduledJob(MeasurementContext& context, std::vector<JobVariant> job_variants, ScenarioPolicy job_policy,
                           bool has_deadline)
    : variants(std::move(job_variants)),
      policy(std::move(job_policy)),
      sampler(context, variants, compute_min_tail_samples(policy), names_counter(policy)),
      stopping_rule(has_deadline) {
  const Threshold* threshold = find_named(policy.thresholds, instructions_metric);
  if ((threshold != nullptr && threshold->fraction) || find_named(policy.budgets, instructions_metric) != nullptr)
    sampler.require_instructions();
}

bool ScheduledJob::requires_counters() const {
  return names_counter(policy);
}

bool ScheduledJob::requires_absolute_values() const {
  return !policy.budgets.empty();
}

std::optional<Nanoseconds> estimate_remaining_time(const std::deque<ScheduledJob>& jobs) {
  constexpr double typical_per_min_rounds = 1.5;
  constexpr double min_used_share = 1e-3;
  Nanoseconds remaining{};
  Nanoseconds expected_total{};
  double started_count = 0;
  double unstarted_count = 0;
  for (const ScheduledJob& job : jobs) {
    const BudgetUsage& usage = job.sampler.get_usage();
    if (job.decision == StoppingDecision::stop || job.sampler.get_active_variants().empty()) continue;
    ++(usage.round_count == 0 ? unstarted_count : started_count);
    if (usage.round_count == 0) continue;
    // About half of the jobs that are unsettled after their minimum number of rounds use their whole budget.
    const SamplingBudget budget = job.sampler.get_budget();
    const auto round_count = static_cast<double>(usage.round_count);
    const auto min_count = static_cast<double>(budget.get_min_round_count());
    const double max_count = std::max(min_count, round_count / std::max(budget.get_used_share(), min_used_share));
    const double expected_count = round_count < min_count ? std::min(max_count, typical_per_min_rounds * min_count)
                                                          : (round_count + max_count) / 2;
    remaining += job.decision == StoppingDecision::defer ? Nanoseconds(INFINITY)
                                                         : usage.last_wall_time * (expected_count - round_count);
    expected_total += usage.first_wall_time + usage.last_wall_time * (expected_count - 1);
  }
  if (started_count == 0) return std::nullopt;
  return remaining + expected_total / started_count * unstarted_count;
}

}  // namespace host
