#pragma once
// The parameters and the environment that a recorded run had, with their secrets filled in again.

#include "config/config.hpp"
#include "model/run.hpp"

namespace host {

/// Returns a recorded build's `env` and `preload`. A hidden value is taken from `current_launch`, today's settings of
/// that plugin, if that would be stored alike. Throws an InputError for one that cannot be restored.
[[nodiscard]] LaunchSettings restore_launch(const Build& build, const LaunchSettings& current_launch,
                                            Redactor& redactor);

/// Returns today's `job` with the parameters of `recorded`, apart from swept ones and those in `overrides`.
/// Throws an InputError if a parameter differs and its recorded value is hidden.
[[nodiscard]] Job restore_params(Job job, const Result& recorded, const Value& overrides, Redactor& redactor);

}  // namespace host
