#pragma once
// Absolute limits on a run: budgets on metrics, and requirements on what was measured.

#include <optional>
#include <string>
#include <vector>

#include "analysis/summary.hpp"

namespace host {

struct BudgetResult {
  std::string metric;
  std::string unit;
  std::optional<double> min;
  std::optional<double> max;
  bool worst = false;
  std::optional<double> value;  ///< The value that was compared with the limits.
  bool passed = false;
  std::string reason;  ///< Why it failed.
};

[[nodiscard]] BudgetResult check_budget(const Bound& budget, const Metrics& metrics);

/// Returns an error message if the unit of `budget` is incompatible with `metric`, or an empty string.
[[nodiscard]] std::string describe_unit_mismatch(const Bound& budget, const Metric& metric);

/// Returns a message for each requirement of `policy` that the run does not meet.
[[nodiscard]] Names list_unmet_requirements(const Policy& policy, const Run& run);

}  // namespace host
