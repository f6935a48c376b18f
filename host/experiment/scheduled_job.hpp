#pragma once

#include <deque>

#include "experiment/observer.hpp"
#include "measure/loop_screening.hpp"
#include "measure/sampler.hpp"
#include "measure/stopping_rule.hpp"

namespace host {

class SchedulerListener {
 public:
  virtual ~SchedulerListener() = default;

  /// The variant's result, which may be a screening's copy, has gained a round, and its fingerprint needs the settings.
  virtual void update_fingerprint(const JobVariant& variant) = 0;
  /// The variant's result has gained a round or a status. It is called before the result is evaluated.
  virtual void on_result_changed(const JobVariant& variant) = 0;
  /// Every job has had a round, unless `max_time` prevented that.
  virtual void on_first_pass_finished() = 0;
  /// It is called before each round.
  virtual void on_progress(const Progress& progress) = 0;
  virtual void on_job_finished(const Result& result, const Progress& progress) = 0;
};

/// A job, and how far its measurement has come.
struct ScheduledJob {
  ScheduledJob(MeasurementContext& context, std::vector<JobVariant> job_variants, ScenarioPolicy job_policy,
               bool has_deadline);

  [[nodiscard]] bool requires_counters() const;
  /// Returns true if the policy needs values that are accurate by themselves, and not only beside the base's.
  [[nodiscard]] bool requires_absolute_values() const;

  std::vector<JobVariant> variants;  ///< If the run has a candidate, that is the first.
  ScenarioPolicy policy;
  Sampler sampler;
  StoppingRule stopping_rule;
  StoppingDecision decision = StoppingDecision::sample;
  bool may_end_as_same_code = false;
  std::optional<Screening> screening;
  bool can_run_concurrently = false;
  bool has_started = false;
};

/// Estimates how long the unfinished jobs will take in turn. Returns std::nullopt until one has had a round.
[[nodiscard]] std::optional<Nanoseconds> estimate_remaining_time(const std::deque<ScheduledJob>& jobs);

}  // namespace host
