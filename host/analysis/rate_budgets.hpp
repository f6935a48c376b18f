#pragma once

#include "model/run.hpp"

namespace host {

/// Returns true if a probe of `rate: max` meets the budgets that a lower rate could help it to meet. The others, such
/// as a minimum for the throughput or a budget on a metric that the probe lacks, judge only the final result.
[[nodiscard]] bool meets_rate_budgets(const Result& probe, const Policy& policy);

}  // namespace host
