#pragma once

#include "measure/worker_process.hpp"

namespace host {

/// Returns the platform of real processes and clocks. Both arguments must outlive it.
[[nodiscard]] std::unique_ptr<MeasurementPlatform> make_system_platform(const Workspace& workspace,
                                                                        WorkerMonitor& monitor);

}  // namespace host
