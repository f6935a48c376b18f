#pragma once

#include "measure/context.hpp"
#include "measure/instrumented_run.hpp"

namespace host {

/// Runs one instrumented process, and gives the variant's result its counters per operation; or a warning, if the
/// process fails. `plan` is updated so that the next variant runs the same operations.
void collect_result_counters(MeasurementContext& context, const JobVariant& variant, bool is_single_threaded_loop,
                             InstrumentedRunPlan& plan);

}  // namespace host
