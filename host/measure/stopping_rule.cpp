#include "measure/stopping_rule.hpp"

namespace host {

StoppingDecision StoppingRule::decide(const SamplingBudget& budget, const std::function<InterimEstimate()>& estimate) {
  // An evaluation takes time in proportion to the rounds so far, so evaluations become less frequent.
  constexpr std::uint64_t evaluation_interval_divisor = 32;
  constexpr std::uint64_t min_rounds_for_noise_estimate = 20;
  constexpr double max_budget_multiple = 3;
  constexpr double suspicion_budget_multiple = 5;  // An inconclusive result passes, so a likely regression gets more.

  const std::uint64_t round_count = budget.usage.round_count;
  const auto continue_sampling = [this] { return is_deferred_ ? StoppingDecision::defer : StoppingDecision::sample; };
  if (!budget.permits_round()) return StoppingDecision::stop;
  if (round_count < budget.get_min_round_count()) return continue_sampling();
  const auto is_exhausted = [&] { return !is_deferred_ && budget.is_exhausted(budget_multiple_); };
  if (round_count < next_evaluation_round_ && !is_exhausted()) return continue_sampling();
  next_evaluation_round_ = round_count + 1 + round_count / evaluation_interval_divisor;

  const auto [required_rounds, suspects_regression] = estimate();
  if (required_rounds == 0) return StoppingDecision::stop;
  budget_multiple_ = suspects_regression ? suspicion_budget_multiple : 1;
  // If several times the budget could not settle the result, spending it would only delay the same answer.
  const bool is_futile = round_count >= min_rounds_for_noise_estimate &&
                         required_rounds * budget.get_used_share() >
                             max_budget_multiple * budget_multiple_ * static_cast<double>(round_count);
  if (!is_exhausted() && !is_futile) return continue_sampling();
  is_deferred_ = has_deadline_ && budget.is_paired;
  return is_deferred_ ? StoppingDecision::defer : StoppingDecision::stop;
}

}  // namespace host
