#pragma once

#include "experiment/input_scanner.hpp"
#include "measure/context.hpp"

namespace host {

/// Sets `settings` and `build` in the fingerprint of the variant's result. Call it after each round, while the result
/// still lists the files that its processes used. `settings` is empty if a file cannot be read, or if the scenario's
/// subject is not archived.
void update_settings_fingerprint(const JobVariant& variant, InputScanner& scanner, const Redactor& redactor);

}  // namespace host
