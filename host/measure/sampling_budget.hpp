#pragma once
// How many rounds a job gets, and how long they may take. docs/method.md gives the figures.

#include "model/plan.hpp"
#include "protocol/messages.hpp"

namespace host {

/// What a job has consumed so far.
struct BudgetUsage {
  std::uint64_t round_count = 0;
  Nanoseconds work_time{};  ///< In the slowest variant, without set-up and warm-up.
  Nanoseconds wall_time{};
  Nanoseconds first_wall_time{};  ///< Up to the end of the first round, with calibration and fixtures.
  Nanoseconds last_work_time{};
  Nanoseconds last_wall_time{};
};

/// A job's limits and usage at one moment.
struct SamplingBudget {
  const Job& job;
  BudgetUsage usage;
  std::optional<std::uint64_t> case_count;  ///< The number of cases that a trial has declared.
  bool is_paired = false;
  bool requires_counters = false;  ///< One of an exact number of processes then collects the counters.
  bool is_single_threaded = true;

  /// Returns the number of rounds if it is fixed in advance.
  [[nodiscard]] std::optional<std::uint64_t> get_exact_round_count() const;

  /// Returns the number of rounds that are measured regardless of their results.
  [[nodiscard]] std::uint64_t get_min_round_count() const;

  /// Returns false if another round would exceed a limit that the config sets.
  [[nodiscard]] bool permits_round() const;
  [[nodiscard]] bool permits_counter_process() const;
  /// Returns false if the config or the scenario sets the exact amount of work, or turns `counters` off.
  [[nodiscard]] bool permits_extra_process() const;
  /// Returns true if the next round must log the files that its programs open, because no extra process may.
  [[nodiscard]] bool must_log_child_files() const;

  /// Returns true if another round would exceed `multiple` times the time budget.
  [[nodiscard]] bool is_exhausted(double multiple = 1) const;

  /// Returns the consumed share of the time budget, at most 1.
  [[nodiscard]] double get_used_share() const;

  /// Returns the sampling of a loop's next process, with its share of an exact number of iterations.
  [[nodiscard]] Sampling get_loop_sampling() const;
};

/// Returns the plan of one load process that measures for `duration`.
[[nodiscard]] protocol::LoadPlan make_load_plan(const Job& job, Nanoseconds duration);

}  // namespace host
