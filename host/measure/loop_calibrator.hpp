#pragma once
// Runs the uncounted processes that precede a loop's rounds.

#include "measure/group_launcher.hpp"
#include "measure/loop_calibration.hpp"

namespace host {

/// Sets `calibration` to the loop's speed, warm-up, stall window and operation scales.
std::optional<VariantFailure> calibrate_loop(MeasurementContext& context, GroupLauncher& launcher,
                                             std::span<const JobVariant> variants, const Sampling& sampling,
                                             LoopCalibration& calibration);

}  // namespace host
