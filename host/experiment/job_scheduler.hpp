#pragma once
// Decides which job gets the next round, and on which CPU.

#include <set>

#include "analysis/significance.hpp"
#include "experiment/scheduled_job.hpp"

namespace host {

class JobScheduler {
 public:
  /// `run` holds the jobs' results.
  JobScheduler(MeasurementContext& context, const Run& run, const SchedulingOptions& options,
               SchedulerListener& listener);

  /// If the run has a candidate, that must be the first of `variants`.
  void add_job(std::vector<JobVariant> variants);

  /// Throws Interrupted, an InputError, or what the listener throws; the results keep the rounds measured until then.
  void run();

  /// The caller holds the context's mutex.
  [[nodiscard]] Progress get_progress();

 private:
  /// Jobs by priority and index; the lowest is next.
  using JobQueue = std::set<std::pair<double, std::size_t>>;

  void screen_jobs();
  void update_alarm_alpha();

  void enqueue(std::size_t index);
  /// Gives rounds to the jobs whose last decision was `pending`, until none is left.
  void run_pending_jobs(StoppingDecision pending);
  void run_next_job(JobQueue& queue);
  void advance_job(ScheduledJob& job);
  void add_round(ScheduledJob& job);
  void mark_started(ScheduledJob& job);
  void report_progress(const ScheduledJob& job);

  [[nodiscard]] bool can_continue(const ScheduledJob& job) const;
  [[nodiscard]] bool would_exceed_max_time(const ScheduledJob& job) const;
  InterimEstimate evaluate_interim(ScheduledJob& job);
  void finish_job(ScheduledJob& job);

  MeasurementContext& context_;
  const Run& run_;
  SchedulingOptions options_;
  SchedulerListener& listener_;
  std::deque<ScheduledJob> jobs_;
  std::size_t cpu_count_ = 1;
  std::vector<int> cpus_;                 // At most one for each job.
  std::size_t concurrent_job_count_ = 0;  // Those whose round is under way.
  JobQueue exclusive_queue_;
  JobQueue concurrent_queue_;
  std::size_t started_count_ = 0;
  AlarmAlpha alarm_alpha_;
  Nanoseconds started_;
  std::optional<Nanoseconds> last_estimated_;
  Progress progress_;
};

}  // namespace host
