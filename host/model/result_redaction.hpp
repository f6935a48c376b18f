#pragma once
// Applies a redactor to every text of a result.

#include <vector>

#include "model/cause.hpp"
#include "model/redactor.hpp"
#include "model/run.hpp"

namespace host {

void redact_metadata(ScenarioMetadata& metadata, const Redactor& redactor);
[[nodiscard]] Cause redact_cause(Cause cause, const Redactor& redactor);
void redact_observation(Observation& observation, const Redactor& redactor);

/// Leaves each result's `recipe`, which is YAML. The credentials among a result's parameters are also hidden in its
/// other texts. Results whose labels become equal get distinct labels and a warning.
void redact_results(std::vector<Result>& results, const Redactor& redactor, bool is_from_other_tool);

/// The names of the result's parameters and facts whose values are hidden, wholly or in part.
[[nodiscard]] Names list_redacted_names(const Result& result);

}  // namespace host
