#pragma once
// The report of `explain`.

#include "model/explanation.hpp"
#include "report/report.hpp"

namespace host {

/// The report refers to `explanation`, which must outlive it.
[[nodiscard]] Report make_explanation_report(const Explanation& explanation);

/// Adds a table of the functions that `cause` names, and a note for each of its resources and limitations.
void add_cause_to_page(Page& page, const Cause& cause, const std::string& title);

}  // namespace host
