#include "analysis/assessment.hpp"

#include <fmt/format.h>

namespace host {
namespace {

/// `ok` and `error_rate` describe the same failures, so a budget that allows more errors lowers the default for `ok`.
double relax_default_minimum(const std::string& metric, double minimum, const std::vector<Bound>& budgets) {
  const Bound* error_budget = metric == "ok" ? find_named(budgets, "error_rate") : nullptr;
  return error_budget != nullptr && error_budget->max ? std::min(minimum, 1 - error_budget->max->value) : minimum;
}

}  // namespace

ResultAssessment assess_result(const Result& result, const Policy& policy) {
  ResultAssessment assessment{&result, summarize_result(result), policy.get_scenario_policy(result.scenario)};
  assessment.status = result.status;
  for (const Check& check : result.metadata.checks) {
    if (check.passed) continue;
    assessment.failures.push_back(
        fmt::format("check failed: {}{}{}", check.name, check.detail.empty() ? "" : ": ", check.detail));
  }
  if (!assessment.metrics.empty()) {
    std::vector<Bound> budgets = assessment.scenario_policy.budgets;
    for (const auto& [name, minimum] : result.metadata.default_minimums) {
      if (find_named(budgets, name) != nullptr || contains(assessment.scenario_policy.disabled_budgets, name)) continue;
      budgets.push_back({.name = name, .min = Quantity{relax_default_minimum(name, minimum, budgets)}});
    }
    for (const Bound& budget : budgets) {
      const BudgetResult& budget_result = assessment.budgets.emplace_back(check_budget(budget, assessment.metrics));
      if (!budget_result.passed) assessment.failures.push_back(budget_result.reason);
    }
  }
  if (!assessment.failures.empty() && result.status != Status::error) assessment.status = Status::failed;
  return assessment;
}

std::vector<ResultAssessment> assess_results(const Variant& variant, const Policy& policy) {
  std::vector<ResultAssessment> assessments;
  assessments.reserve(variant.results.size());
  for (const Result& result : variant.results) assessments.push_back(assess_result(result, policy));
  return assessments;
}

}  // namespace host
