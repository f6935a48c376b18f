#include "analysis/rate_budgets.hpp"

#include "analysis/assessment.hpp"

namespace host {

bool meets_rate_budgets(const Result& probe, const Policy& policy) {
  const ResultAssessment assessment = assess_result(probe, policy);
  return std::ranges::all_of(assessment.budgets, [&](const BudgetResult& budget) {
    const Metric* metric = find_named(assessment.metrics, budget.metric);
    return budget.passed || metric == nullptr || !budget.value || metric->unit.ends_with("/s");
  });
}

}  // namespace host
