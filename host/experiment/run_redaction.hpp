#pragma once

#include "model/redactor.hpp"
#include "model/run.hpp"

namespace host {

/// Hides the credentials in a run that was read from a history or a file, which an earlier release or another tool may
/// have written. Leaves its archived files.
[[nodiscard]] Run redact_run(Run run);

/// Hides the credentials in a run's header, environment, selection and build descriptions.
void redact_run_description(Run& run, const Redactor& redactor);

}  // namespace host
