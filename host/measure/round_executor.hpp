#pragma once
// Measures one round of a job. There is one executor for each shape.

#include "measure/instrumented_run.hpp"
#include "measure/sampling_budget.hpp"
#include "measure/worker_group.hpp"

namespace host {

struct RoundOutcome {
  std::vector<Round> rounds;  ///< By variant. Not valid after a failure.
  std::optional<VariantFailure> failure;
  Nanoseconds work_time{};  ///< Of the slowest variant.
};

class RoundExecutor {
 public:
  virtual ~RoundExecutor() = default;

  /// Runs the processes that precede the first round and are not recorded. Does nothing once it has succeeded.
  virtual std::optional<VariantFailure> prepare(std::span<const JobVariant> /*variants*/,
                                                const SamplingBudget& /*budget*/) {
    return std::nullopt;
  }

  /// Runs one process for each variant.
  virtual RoundOutcome execute_round(std::span<const JobVariant> variants, const SamplingBudget& budget) = 0;

  /// Returns how much the process that collects counters must run.
  [[nodiscard]] virtual InstrumentedRunPlan plan_counter_process(const SamplingBudget& budget) const {
    return {.round = budget.usage.round_count};
  }

  /// Returns true if the job is a loop whose work is all done by one thread.
  [[nodiscard]] virtual bool is_single_threaded_loop() const { return false; }
};

/// `min_tail_samples` is the number of singly timed operations that each round must have.
[[nodiscard]] std::unique_ptr<RoundExecutor> make_loop_executor(MeasurementContext& context, double min_tail_samples);
[[nodiscard]] std::unique_ptr<RoundExecutor> make_trial_executor(MeasurementContext& context);
[[nodiscard]] std::unique_ptr<RoundExecutor> make_load_executor(MeasurementContext& context);

/// Returns the indices from 0 to `count` - 1 in random order.
[[nodiscard]] std::vector<std::size_t> make_random_order(std::size_t count, std::mt19937_64& random);

}  // namespace host
