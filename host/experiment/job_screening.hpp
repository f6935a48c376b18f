#pragma once
// Ends a job after one short pair, if its variants run the same code.

#include "experiment/scheduled_job.hpp"

namespace host {

[[nodiscard]] bool can_be_screened(const ScheduledJob& job);

/// Returns false if the options or the policy of `job` need more than a screening can show.
[[nodiscard]] bool may_end_as_same_code(const ScheduledJob& job, const Run& run, const SchedulingOptions& options);

/// Sets `job.screening`. Returns true if that shows the same code; its rounds then become the job's results.
/// The caller holds the context's mutex.
[[nodiscard]] bool screen_job(ScheduledJob& job, MeasurementContext& context, const Run& run,
                              SchedulerListener& listener);

}  // namespace host
