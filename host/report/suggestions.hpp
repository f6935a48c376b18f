#pragma once
// The commands and config entries that an evaluation suggests.

#include "report/report.hpp"

namespace host {

/// Returns the steps that follow from the verdicts. The most useful command is last.
[[nodiscard]] std::vector<Suggestion> make_evaluation_suggestions(const Evaluation& evaluation, Scope scope,
                                                                  const PageOptions& options);

/// Returns the command that shows more of the evaluation, for when no verdict calls for another.
[[nodiscard]] Suggestion make_viewing_suggestion(const Evaluation& evaluation, Scope scope, const PageOptions& options);

}  // namespace host
