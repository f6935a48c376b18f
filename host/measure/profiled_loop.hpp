#pragma once

#include <deque>

#include "measure/loop_calibration.hpp"
#include "measure/profiled_process.hpp"

namespace host {

/// Runs the same slices on the processes of a loop. Each order of them is followed by its reverse.
class ProfiledLoop {
 public:
  ProfiledLoop(std::deque<ProfiledProcess>& processes, MeasurementPlatform& platform, int home_cpu,
               bool discounts_wait);

  /// Runs until `end_time` or `max_count`, and at least one turn unless that is 0. Returns the number of operations.
  /// With `splits_blocks`, each two turns are a block.
  std::uint64_t run_operations(std::uint64_t max_count, Nanoseconds end_time, bool is_counted, bool splits_blocks);

 private:
  [[nodiscard]] std::uint64_t estimate_remaining_operations(Nanoseconds end_time) const;

  std::deque<ProfiledProcess>& processes_;
  MeasurementPlatform& platform_;
  int home_cpu_;
  LoopCalibration calibration_;
  std::uint64_t completed_count_ = 0;
};

}  // namespace host
