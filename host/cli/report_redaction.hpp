#pragma once

#include "model/redactor.hpp"
#include "report/report.hpp"

namespace host::cli {

/// Returns `report` with the known secrets hidden in every text. It works on the structure, so it changes no number
/// and keeps each format valid. The result refers to both arguments.
[[nodiscard]] Report redact_report(const Report& report, const Redactor& redactor);

/// Notes in the comparison which hidden values were assumed to be equal in both variants.
void add_redaction_note(Evaluation& evaluation);

}  // namespace host::cli
