#pragma once
// The metrics, checks and budgets of one result, independent of any baseline.

#include "analysis/budgets.hpp"

namespace host {

struct ResultAssessment {
  const Result* result = nullptr;
  Metrics metrics;
  ScenarioPolicy scenario_policy;
  std::vector<BudgetResult> budgets;
  Status status = Status::ok;  ///< The result's own, or `failed`.
  Names failures;              ///< A message for each failed check and budget.
};

[[nodiscard]] ResultAssessment assess_result(const Result& result, const Policy& policy);

[[nodiscard]] std::vector<ResultAssessment> assess_results(const Variant& variant, const Policy& policy);

}  // namespace host
