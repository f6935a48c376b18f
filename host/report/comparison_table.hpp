#pragma once

#include "report/evaluation_notes.hpp"

namespace host {

/// Returns a row for each result, by severity, with its cause and its other changes below it. Unless `lists_all` is
/// set, one line replaces the unchanged results. `has_figures` adds each result's absolute values.
[[nodiscard]] Table make_comparison_table(const Evaluation& evaluation, const FailureMessages& failure_messages,
                                          bool lists_all, bool has_figures);

}  // namespace host
