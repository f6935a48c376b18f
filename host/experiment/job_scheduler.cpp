#include "experiment/job_scheduler.hpp"

#include <algorithm>
#include <utility>

#include "experiment/cpu_pool.hpp"
#include "experiment/interim_evaluation.hpp"
#include "experiment/job_screening.hpp"

namespace host {

using namespace std::chrono_literals;

JobScheduler::JobScheduler(MeasurementContext& context, const Run& run, const SchedulingOptions& options,
                           SchedulerListener& listener)
    : context_(context),
      run_(run),
      options_(options),
      listener_(listener),
      alarm_alpha_(run, {}, Method::paired),
      started_(context.platform.read_clock()) {}

void JobScheduler::add_job(std::vector<JobVariant> variants) {
  ScenarioPolicy policy =
      run_.is_ranking() ? ScenarioPolicy{} : run_.policy.get_scenario_policy(variants.front().result->scenario);
  ScheduledJob& job =
      jobs_.emplace_back(context_, std::move(variants), std::move(policy), options_.max_time.has_value());
  job.may_end_as_same_code = may_end_as_same_code(job, run_, options_);
  ++progress_.total;
}

void JobScheduler::run() {
  const std::lock_guard lock(*context_.mutex);
  screen_jobs();
  // Only a round shows which metrics a scenario has, and every verdict depends on their number.
  for (ScheduledJob& job : jobs_) {
    if (!job.has_started && !job.screening && !would_exceed_max_time(job)) advance_job(job);
  }
  update_alarm_alpha();
  run_pending_jobs(StoppingDecision::sample);
  run_pending_jobs(StoppingDecision::defer);
  if (started_count_ < jobs_.size()) listener_.on_first_pass_finished();
  for (ScheduledJob& job : jobs_) {
    if (job.decision != StoppingDecision::stop) finish_job(job);
  }
}

void JobScheduler::screen_jobs() {
  cpus_ = context_.platform.list_concurrent_cpus(options_.max_concurrency);
  cpu_count_ = std::max<std::size_t>(cpus_.size(), 1);
  cpus_.resize(std::min<std::size_t>(cpus_.size(), std::ranges::count_if(jobs_, can_be_screened)));
  std::size_t next_index = 0;
  run_on_cpus(context_, cpus_, [&] {
    if (next_index == jobs_.size()) return false;
    ScheduledJob& job = jobs_[next_index++];
    // A screening also shows whether a job may run beside others.
    const bool is_needed =
        job.may_end_as_same_code || (cpus_.size() > 1 && can_be_screened(job) && !job.requires_absolute_values());
    if (!is_needed || would_exceed_max_time(job)) return true;
    report_progress(job);
    if (screen_job(job, context_, run_, listener_)) {
      job.decision = StoppingDecision::stop;
      finish_job(job);
      mark_started(job);
    }
    job.can_run_concurrently = job.screening && job.screening->can_run_concurrently && cpus_.size() > 1;
    return true;
  });
}

void JobScheduler::update_alarm_alpha() {
  if (run_.is_ranking()) return;
  std::vector<ResultAssessment> assessments = assess_results(run_.variants.front(), run_.policy);
  for (const ScheduledJob& job : jobs_) {
    if (job.screening && !job.has_started)
      assessments.push_back(assess_result(job.screening->results.front(), run_.policy));
  }
  alarm_alpha_ = AlarmAlpha(run_, assessments, Method::paired);
}

// Unpaired jobs take turns, so that a noisy period spreads over all of them. Of paired jobs, the one that has had the
// least time is next, so that cheap ones settle first; but jobs that share processes must stay in step.
void JobScheduler::enqueue(std::size_t index) {
  const ScheduledJob& job = jobs_[index];
  const auto round_count = static_cast<double>(job.sampler.get_usage().round_count);
  const Nanoseconds shared_time = get_shared_startup_time(job.variants);
  const double priority = run_.variants.size() == 1 ? round_count
                          : shared_time.count() > 0 ? round_count * shared_time.count()
                                                    : job.variants.front().result->wall_time.count();
  const bool is_concurrent = job.can_run_concurrently && job.sampler.is_single_threaded_loop();
  (is_concurrent ? concurrent_queue_ : exclusive_queue_).emplace(priority, index);
}

void JobScheduler::run_pending_jobs(StoppingDecision pending) {
  constexpr Nanoseconds min_concurrent_period = 2s;  // CPUs are idle at its end, until the last round has finished.
  for (std::size_t index = 0; index < jobs_.size(); ++index) {
    if (jobs_[index].decision == pending) enqueue(index);
  }
  const auto is_exclusive_next = [this] {
    return !exclusive_queue_.empty() &&
           (concurrent_queue_.empty() || *exclusive_queue_.begin() < *concurrent_queue_.begin());
  };
  while (!exclusive_queue_.empty() || !concurrent_queue_.empty()) {
    if (is_exclusive_next()) {
      run_next_job(exclusive_queue_);
      continue;
    }
    const Nanoseconds earliest_end = context_.platform.read_clock() + min_concurrent_period;
    run_on_cpus(context_, cpus_, [&] {
      if (concurrent_queue_.empty() || (is_exclusive_next() && context_.platform.read_clock() > earliest_end))
        return false;
      ++concurrent_job_count_;
      run_next_job(concurrent_queue_);
      --concurrent_job_count_;
      return true;
    });
  }
}

void JobScheduler::run_next_job(JobQueue& queue) {
  const std::size_t index = queue.extract(queue.begin()).value().second;
  ScheduledJob& job = jobs_[index];
  if (would_exceed_max_time(job)) return;
  const StoppingDecision pending = job.decision;
  advance_job(job);
  if (job.decision == pending) enqueue(index);
}

void JobScheduler::advance_job(ScheduledJob& job) {
  report_progress(job);
  add_round(job);
  // Calibration has traced each variant for as long as it looks for stalls.
  if (job.may_end_as_same_code && job.sampler.get_active_variants().size() == job.variants.size() &&
      passes_screening(run_, *job.variants.back().result, *job.variants.front().result, job.policy)) {
    for (const JobVariant& variant : job.variants) variant.result->is_screened = true;
    job.decision = StoppingDecision::stop;
  } else {
    job.decision = can_continue(job)
                       ? job.stopping_rule.decide(job.sampler.get_budget(), [&] { return evaluate_interim(job); })
                       : StoppingDecision::stop;
  }
  if (job.decision == StoppingDecision::stop) finish_job(job);
  mark_started(job);
}

void JobScheduler::mark_started(ScheduledJob& job) {
  if (!std::exchange(job.has_started, true) && ++started_count_ == jobs_.size()) listener_.on_first_pass_finished();
}

void JobScheduler::report_progress(const ScheduledJob& job) {
  progress_.current = job.variants.front().result->get_label();
  listener_.on_progress(get_progress());
}

void JobScheduler::add_round(ScheduledJob& job) {
  const std::uint64_t round_count = job.sampler.get_usage().round_count;
  // A failure deactivates a variant and discards the round, which the others then repeat. A candidate's skip counts as
  // a removal only if the baseline does run, so that is measured once.
  const auto needs_repeat = [&] {
    const bool has_skipped = job.variants.front().result->status == Status::skipped;
    return job.sampler.get_usage().round_count == round_count && !job.sampler.get_active_variants().empty() &&
           (can_continue(job) || has_skipped);
  };
  const std::size_t competing_count = concurrent_job_count_ == 0 ? 1 : concurrent_job_count_ + concurrent_queue_.size();
  do {
    job.sampler.add_round(std::max<std::size_t>(cpu_count_ / competing_count, 1));
  } while (needs_repeat());
  for (const JobVariant& variant : job.variants) listener_.on_result_changed(variant);
}

bool JobScheduler::can_continue(const ScheduledJob& job) const {
  const std::vector<JobVariant>& active = job.sampler.get_active_variants();
  return !active.empty() && (run_.is_ranking() || active.front().result == job.variants.front().result);
}

bool JobScheduler::would_exceed_max_time(const ScheduledJob& job) const {
  return options_.max_time &&
         context_.platform.read_clock() - started_ + job.sampler.get_usage().last_wall_time > *options_.max_time;
}

InterimEstimate JobScheduler::evaluate_interim(ScheduledJob& job) {
  const Result& first = *job.variants.front().result;
  const double alarm_alpha = alarm_alpha_.get_alpha(first);
  if (!run_.is_ranking()) {
    const SamplingBudget budget = job.sampler.get_budget();
    if (first.has_failed_check()) return {};
    if (!budget.is_paired) return estimate_precision(first, budget.get_used_share());
    return estimate_comparison(run_, *job.variants.back().result, first, job.policy, alarm_alpha);
  }
  const RankingEstimate estimate = estimate_ranking(run_, job.variants, alarm_alpha);
  // An entry whose rank is settled leaves, unless none would be left to be finished with the job.
  for (const JobVariant& variant : job.variants) {
    if (estimate.required_rounds == 0 || variant.result->status != Status::incomplete ||
        estimate.unsettled_results.contains(variant.result))
      continue;
    job.sampler.retire(*variant.result);
    variant.result->status = Status::ok;
    listener_.on_result_changed(variant);
  }
  return {estimate.required_rounds, estimate.suspects_regression};
}

void JobScheduler::finish_job(ScheduledJob& job) {
  const bool is_truncated = can_continue(job) && job.decision == StoppingDecision::sample;
  bool has_fixed_count = false;
  bool lacks_min_rounds = false;
  job.decision = StoppingDecision::stop;
  if (can_continue(job) && !job.variants.front().result->is_screened) {
    const SamplingBudget budget = job.sampler.get_budget();
    has_fixed_count = budget.get_exact_round_count().has_value();
    lacks_min_rounds = is_truncated && budget.usage.round_count < budget.get_min_round_count();
    if (!run_.is_ranking() && (!would_exceed_max_time(job) || job.requires_counters())) {
      const Result& candidate = *job.variants.front().result;
      job.variants.front().result->has_fixed_count = has_fixed_count;
      job.sampler.collect_counters(budget.is_paired &&
                                   has_time_regressed(run_, *job.variants.back().result, candidate, job.policy,
                                                      alarm_alpha_.get_alpha(candidate)));
      job.sampler.trace_started_programs();
    }
  }
  for (const JobVariant& variant : job.variants) {
    Result& result = *variant.result;
    if (result.status != Status::incomplete) continue;
    result.has_fixed_count = has_fixed_count;
    result.is_truncated = is_truncated;
    if (lacks_min_rounds) {
      result.message = "--max-time ran out after " + format_count(result.rounds.size(), "round");
    } else if (!result.rounds.empty()) {
      result.status = Status::ok;
    }
    listener_.on_result_changed(variant);
  }
  ++progress_.finished;
  listener_.on_job_finished(*job.variants.front().result, get_progress());
}

Progress JobScheduler::get_progress() {
  constexpr Nanoseconds estimate_interval = 200ms;
  progress_.elapsed = context_.platform.read_clock() - started_;
  if (last_estimated_ && progress_.elapsed - *last_estimated_ < estimate_interval) return progress_;
  last_estimated_ = progress_.elapsed;
  if (const auto remaining = estimate_remaining_time(jobs_))
    progress_.left = *remaining / (concurrent_queue_.empty() ? 1.0 : static_cast<double>(cpus_.size()));
  if (options_.max_time && progress_.left)
    progress_.left = std::clamp(*options_.max_time - progress_.elapsed, Nanoseconds{}, *progress_.left);
  return progress_;
}

}  // namespace host
