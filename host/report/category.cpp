#include "report/category.hpp"

#include <cmath>
#include <tuple>

#include "model/enum_names.hpp"

namespace host {

ResultCategory categorize_result(const ResultEvaluation& result_evaluation, const Policy& policy) {
  constexpr int failing_verdicts = 10;
  constexpr int passing_verdicts = 20;
  constexpr int other_statuses = 30;
  const Status status = result_evaluation.assessment != nullptr ? result_evaluation.assessment->status : Status::ok;
  const bool is_gated = result_evaluation.assessment == nullptr || result_evaluation.assessment->scenario_policy.gate;
  const std::string suffix = is_gated ? "" : " (not gated)";
  const TextStyle failure_style = is_gated ? TextStyle::bad : TextStyle::warning;
  if (status == Status::error) return {0, {"could not be measured" + suffix, failure_style}};

  const Change* change =
      result_evaluation.compared != nullptr ? result_evaluation.compared->find_deciding_change() : nullptr;
  const bool is_failing = change != nullptr && is_gate_failure(*change, policy);
  if (status == Status::failed && !(is_failing && change->verdict < Verdict::inconclusive))
    return {1, {"failed" + suffix, failure_style}};
  if (change == nullptr) return {other_statuses + static_cast<int>(status), {std::string(get_enum_name(status))}};

  std::string label(get_verdict_name(change->verdict));
  if (!change->accepted.empty()) label += " (accepted)";
  if (!change->gated && change->verdict < Verdict::inconclusive) label += " (not gated)";
  return {(is_failing ? failing_verdicts : passing_verdicts) + static_cast<int>(change->verdict),
          {std::move(label), get_verdict_style(*change, policy)},
          change};
}

bool fails_gate(const ResultEvaluation& result_evaluation, const Policy& policy) {
  const ResultAssessment* assessment = result_evaluation.assessment;
  if (assessment != nullptr && assessment->scenario_policy.gate &&
      (assessment->status == Status::error || assessment->status == Status::failed ||
       (assessment->status == Status::incomplete && assessment->metrics.empty())))
    return true;
  return result_evaluation.compared != nullptr &&
         std::ranges::any_of(result_evaluation.compared->changes,
                             [&policy](const Change& change) { return is_gate_failure(change, policy); });
}

std::vector<CategorizedResult> list_results_by_severity(const Evaluation& evaluation) {
  std::vector<CategorizedResult> results;
  for (const ResultEvaluation& each : list_result_evaluations(evaluation))
    results.push_back({each, categorize_result(each, evaluation.policy), fails_gate(each, evaluation.policy)});
  std::ranges::stable_sort(results, {}, [](const CategorizedResult& result) {
    const Change* change = result.category.change;
    const Verdict verdict = change != nullptr ? change->verdict : Verdict::unchanged;
    const bool is_significant = verdict == Verdict::regressed || verdict == Verdict::improved;
    // An improvement is counted after an inconclusive result, but listed before it.
    const bool is_promoted = verdict == Verdict::improved;
    return std::tuple(!result.is_gate_failure, result.category.order - (is_promoted ? 1 : 0), !is_promoted,
                      is_significant ? -std::abs(change->change.value_or(0)) : 0);
  });
  return results;
}

TextStyle get_verdict_style(const Change& change, const Policy& policy) {
  return is_gate_failure(change, policy)       ? TextStyle::bad
         : change.verdict == Verdict::improved ? TextStyle::good
         : change.verdict < Verdict::improved  ? TextStyle::warning
                                               : TextStyle::plain;
}

}  // namespace host
