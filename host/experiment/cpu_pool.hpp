#pragma once

#include <functional>

#include "measure/context.hpp"

namespace host {

/// Calls `step` on a thread for each of `cpus` until it has returned false there; with fewer than two, on this thread.
/// The caller and each call hold the context's mutex. The first exception ends the calls, and is rethrown.
void run_on_cpus(MeasurementContext& context, const std::vector<int>& cpus, const std::function<bool()>& step);

}  // namespace host
