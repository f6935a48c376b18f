#pragma once

#include "measure/round_executor.hpp"

namespace host {

/// Adds rounds to the results of one job's variants. The caller decides when to stop, and holds the context's mutex.
class Sampler {
 public:
  /// `requires_counters` has the counters collected at any cost: if necessary, by one of an exact number of processes.
  Sampler(MeasurementContext& context, std::vector<JobVariant> variants, double min_tail_samples,
          bool requires_counters);

  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;

  /// Adds a round to the result of each active variant. If a variant skips or fails, no round is added: its result
  /// gets the status, and it is deactivated. Throws an InputError for a rejected parameter, and Interrupted.
  /// A costly set-up of several variants runs on up to `available_cpu_count` CPUs at once.
  void add_round(std::size_t available_cpu_count);

  /// Runs one more process for each active variant, which gives its result the counters; unless that would exceed an
  /// exact count, or would be slow and they are not `needed`.
  void collect_counters(bool needed);

  /// Has `collect_counters` count instructions under callgrind if the processor cannot.
  void require_instructions() { requires_instructions_ = true; }

  /// Runs one more process for each active variant that starts programs, and adds the files that those use to its
  /// result's dependencies; unless that would exceed an exact count. The process is not timed, and may fail.
  void trace_started_programs();

  /// Deactivates a variant that needs no more rounds.
  void retire(const Result& result);

  [[nodiscard]] const std::vector<JobVariant>& get_active_variants() const { return variants_; }
  [[nodiscard]] bool is_single_threaded_loop() const { return executor_->is_single_threaded_loop(); }
  [[nodiscard]] const BudgetUsage& get_usage() const { return usage_; }

  /// Valid until the next round. There must be an active variant.
  [[nodiscard]] SamplingBudget get_budget() const;

 private:
  void deactivate(const VariantFailure& failure);

  MeasurementContext context_;
  std::vector<JobVariant> variants_;
  std::unique_ptr<RoundExecutor> executor_;
  bool requires_counters_;
  bool requires_instructions_ = false;
  BudgetUsage usage_;
};

}  // namespace host
