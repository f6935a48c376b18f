#pragma once
// Verdicts on the success rates of outcomes.

#include "analysis/change.hpp"

namespace host {

/// The change is the difference of the two rates, and the threshold is in percentage points.
[[nodiscard]] Change compare_success_rates(const MetricPair& pair, Method method, const SignificanceCriteria& criteria);

}  // namespace host
