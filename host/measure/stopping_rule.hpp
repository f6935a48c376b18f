#pragma once
// Decides after each round whether a job gets another. It measures nothing and reads no clock.

#include <functional>

#include "measure/sampling_budget.hpp"

namespace host {

enum class StoppingDecision : std::uint8_t {
  sample,  ///< Measure another round.
  defer,   ///< The budget is exhausted; measure more only with the time that `--max-time` leaves over.
  stop,
};

/// What the rounds so far show.
struct InterimEstimate {
  double required_rounds = 0;        ///< About how many rounds in all could settle the result; 0 if it is settled.
  bool suspects_regression = false;  ///< An unsettled gated metric is estimated to be worse than its threshold.
};

class StoppingRule {
 public:
  /// `has_deadline` says that `--max-time` bounds the experiment, so that a paired job may exceed its default budget.
  explicit StoppingRule(bool has_deadline) : has_deadline_(has_deadline) {}

  /// `estimate` is called only when an evaluation is due.
  StoppingDecision decide(const SamplingBudget& budget, const std::function<InterimEstimate()>& estimate);

 private:
  bool has_deadline_;
  bool is_deferred_ = false;
  double budget_multiple_ = 1;
  std::uint64_t next_evaluation_round_ = 0;
};

}  // namespace host
