#include "measure/sampling_budget.hpp"

#include <algorithm>

#include "stats/intervals.hpp"

namespace host {
namespace {

using namespace std::chrono_literals;

std::optional<std::uint64_t> get_exact_process_count(const SamplingBudget& budget) {
  constexpr std::uint64_t default_processes_for_iterations = 10;
  const Sampling& sampling = budget.job.sampling;
  if (budget.job.descriptor.shape == Shape::trial) return sampling.trials ? sampling.trials : budget.case_count;
  if (!budget.job.load.stages.empty() && budget.job.descriptor.shape == Shape::load && !budget.is_paired)
    return sampling.min_rounds.value_or(1);
  if (budget.job.descriptor.shape == Shape::load) return sampling.min_rounds.value_or(min_sequential_count);
  if (!sampling.iterations) return std::nullopt;
  return std::min(*sampling.iterations, sampling.min_rounds.value_or(default_processes_for_iterations));
}

bool has_counters(const Job& job) {
  return job.sampling.counters && job.descriptor.shape != Shape::load;
}

Nanoseconds get_time_limit(const SamplingBudget& budget) {
  constexpr Nanoseconds paired_trial_limit = 10s;
  constexpr Nanoseconds unpaired_trial_limit = 2s;
  constexpr Nanoseconds unpaired_loop_limit = 750ms;
  constexpr Nanoseconds min_paired_loop_limit = 1500ms;
  constexpr Nanoseconds min_multithreaded_limit = 6s;  // On a busy machine its operations vary by about a third.
  constexpr Nanoseconds max_paired_loop_limit = 20s;
  constexpr double paired_loop_round_count = 20;
  if (budget.job.sampling.time) return *budget.job.sampling.time;
  if (budget.job.descriptor.shape == Shape::trial) return budget.is_paired ? paired_trial_limit : unpaired_trial_limit;
  if (!budget.is_paired) return unpaired_loop_limit;
  return std::clamp(paired_loop_round_count * budget.usage.last_work_time,
                    budget.is_single_threaded ? min_paired_loop_limit : min_multithreaded_limit, max_paired_loop_limit);
}

// An unpaired run has no verdict to settle. Once it has enough rounds for a stored comparison to find a large change,
// set-up time counts too, so that a costly set-up is not repeated for a narrower interval.
Nanoseconds compute_charged_time(const SamplingBudget& budget, Nanoseconds work_time, Nanoseconds wall_time) {
  constexpr std::uint64_t sufficient_round_count = 12;
  constexpr double max_wall_per_work = 2;
  if (budget.is_paired || budget.usage.round_count < sufficient_round_count) return work_time;
  return std::max(work_time, (wall_time - budget.usage.first_wall_time) / max_wall_per_work);
}

}  // namespace

std::optional<std::uint64_t> SamplingBudget::get_exact_round_count() const {
  const auto process_count = get_exact_process_count(*this);
  return requires_counters && has_counters(job) && process_count > 1 ? *process_count - 1 : process_count;
}

std::uint64_t SamplingBudget::get_min_round_count() const {
  constexpr Nanoseconds slow_round_time = 200ms;
  constexpr std::uint64_t slow_round_count = 5;
  constexpr std::uint64_t fast_round_count = 8;
  const std::uint64_t default_count = is_paired                                ? min_sequential_count
                                      : usage.last_wall_time > slow_round_time ? slow_round_count
                                                                               : fast_round_count;
  return get_exact_round_count().value_or(job.sampling.min_rounds.value_or(default_count));
}

bool SamplingBudget::permits_round() const {
  if (const auto exact_count = get_exact_round_count()) return usage.round_count < *exact_count;
  return usage.round_count < get_min_round_count() || !job.sampling.time || !is_exhausted();
}

bool SamplingBudget::permits_counter_process() const {
  const auto process_count = get_exact_process_count(*this);
  return has_counters(job) && (!process_count || usage.round_count < *process_count);
}

bool SamplingBudget::permits_extra_process() const {
  return job.descriptor.shape == Shape::load ||
         (job.sampling.counters && job.descriptor.iterations == 0 && !get_exact_process_count(*this));
}

// The second round, because the first shows which programs are started.
bool SamplingBudget::must_log_child_files() const {
  return !permits_extra_process() && usage.round_count == (get_min_round_count() > 1 ? 1 : 0);
}

bool SamplingBudget::is_exhausted(double multiple) const {
  constexpr std::uint64_t max_unpaired_round_count = 60;
  if (!is_paired && !job.sampling.time && usage.round_count >= max_unpaired_round_count) return true;
  constexpr Nanoseconds max_extended_limit = 20s;
  const Nanoseconds limit = get_time_limit(*this);
  return compute_charged_time(*this, usage.work_time + usage.last_work_time, usage.wall_time + usage.last_wall_time) >
         std::min(multiple * limit, std::max(limit, max_extended_limit));
}

double SamplingBudget::get_used_share() const {
  return std::min(compute_charged_time(*this, usage.work_time, usage.wall_time) / get_time_limit(*this), 1.0);
}

Sampling SamplingBudget::get_loop_sampling() const {
  Sampling sampling = job.sampling;
  if (const auto total = job.sampling.iterations) {
    const std::uint64_t process_count = *get_exact_process_count(*this);
    sampling.iterations = *total / process_count + (usage.round_count < *total % process_count ? 1 : 0);
  } else if (job.descriptor.iterations != 0) {
    sampling.iterations = job.descriptor.iterations;
  }
  if (sampling.iterations && !sampling.warmup_time) sampling.warmup_count = sampling.warmup_count.value_or(0);
  return sampling;
}

protocol::LoadPlan make_load_plan(const Job& job, Nanoseconds duration) {
  constexpr std::uint32_t default_users_at_fixed_rate = 100;
  constexpr double default_warmup_share = 0.2;
  constexpr Nanoseconds max_default_warmup = 200ms;
  const Nanoseconds default_warmup =
      job.sampling.warmup_count == 0 ? 0ns : std::min(default_warmup_share * duration, max_default_warmup);
  std::vector<protocol::LoadStage> stages;
  for (const Load::Stage& stage : job.load.stages) stages.push_back({stage.rate_per_s, stage.duration.count()});
  const bool has_rate = job.load.rate_per_s || job.load.searches_rate;
  return {.users = job.load.users.value_or(has_rate ? default_users_at_fixed_rate : 1),
          .rate_per_s = job.load.rate_per_s.value_or(0),
          .warmup_ns = job.sampling.warmup_time.value_or(default_warmup).count(),
          .duration_ns = duration.count(),
          .total_duration_ns = job.load.duration.count(),
          .stages = std::move(stages)};
}

}  // namespace host
