#pragma once
// Verdicts on values that have no sampling noise.

#include "analysis/change.hpp"

namespace host {

/// Compares the two values. A relative difference of at most `tolerance` is `unchanged`.
[[nodiscard]] Change compare_values(const MetricPair& pair, std::optional<double> tolerance);

/// Compares an exact metric case by case, where round r measures case r % `case_count`: one case that is worse
/// regresses, whatever the others do. Without cases (`case_count` 0), a paired comparison matches the rounds by the
/// rank of their values, and a stored one compares the worst rounds.
[[nodiscard]] Change compare_exact(const MetricPair& pair, Method method, std::size_t case_count,
                                   std::optional<double> tolerance);

}  // namespace host
