#pragma once

#include "measure/round_executor.hpp"

namespace host {

/// Searches for each variant's highest rate that meets its budgets, with one process of `plan` for each probe. A
/// variant's round is its probe at that rate, with the reading `max_rate`.
[[nodiscard]] RoundOutcome run_rate_search_round(MeasurementContext& context, std::span<const JobVariant> variants,
                                                 std::uint64_t round_number, const protocol::LoadPlan& plan);

}  // namespace host
