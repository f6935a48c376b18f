#pragma once

#include "experiment/experiment.hpp"

namespace host {

/// Plans to measure the archived builds of two recorded runs together, each with the parameters that it had. The run
/// has the header of `current`, and is not recorded. A result that is in `known` keeps its recorded rounds.
[[nodiscard]] ExperimentPlan plan_remeasurement(const Run& base, const Run& current, const Policy& policy,
                                                const SchedulingOptions& scheduling, RunRepository& repository,
                                                ExperimentContext& context, const KnownComparisons& known = {});

}  // namespace host
