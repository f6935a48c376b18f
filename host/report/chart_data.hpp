#pragma once
// What the HTML report's charts need of one result.

#include "model/run.hpp"

namespace host {

/// Returns `{clock, count, values, max}`, or null for fewer than 2 samples. `values` has the latency at each of
/// `list_charted_quantiles` that the samples resolve.
[[nodiscard]] Value serialize_latency(const Result& result);

/// Merges each result's latency histograms into its first round, which frees most of a run's memory. Charts are
/// unaffected, but the run can no longer be summarised.
void merge_latency_histograms(Run& run);

/// Returns round quantiles in ascending order, with increasing density towards the tail.
[[nodiscard]] const std::vector<double>& list_charted_quantiles();

/// Returns the spans of the trial whose time is the median.
[[nodiscard]] Value serialize_timeline(const Result& result);

/// Returns the timelines of a load's first rounds, each with its marks.
[[nodiscard]] Value serialize_load_rounds(const Result& result);

}  // namespace host
