#pragma once

#include "report/evaluation_notes.hpp"

namespace host {

/// Returns a row for each result of a run without a comparison: the failures, then the others by plugin. Reported
/// metrics get rows of their own with `lists_all` or in a small run, and otherwise share the last column.
[[nodiscard]] Table make_results_table(const Evaluation& evaluation, const FailureMessages& failure_messages,
                                       bool lists_all);

/// Returns the values that the table of results would show, other than the mean, as one line.
[[nodiscard]] std::string describe_figures(const Metrics& metrics);

}  // namespace host
