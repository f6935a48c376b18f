#pragma once
// How much a scenario's time depends on where its code lies.

#include "analysis/variant_comparison.hpp"

namespace host {

/// Returns the number of layouts of its code that a result was measured on.
[[nodiscard]] std::uint64_t count_layouts(const Result& result);

/// Returns the relative difference in `time` between the slowest and the fastest offset of a result's code; 0 if its
/// rounds show none.
[[nodiscard]] double estimate_placement_effect(const Metrics& metrics);

/// Adds a note that names the results whose placement effect exceeds their threshold.
void add_placement_note(Comparison& comparison);

}  // namespace host
