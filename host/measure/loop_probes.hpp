#pragma once
// The uncounted experiments that calibrate a loop.

#include "measure/slice_runner.hpp"
#include "measure/timing_profile.hpp"

namespace host {

/// A timing profile ends once the slowest member has worked for this multiple of its duration, without stalls.
inline constexpr double max_profile_factor = 2;

/// Each probe updates the calibration with what it finds.
class LoopProbes {
 public:
  LoopProbes(MeasurementPlatform& platform, WorkerGroup& group, SliceRunner& runner, LoopCalibration& calibration);

  /// Records slices until every member has worked for `duration` in all, or the slowest for several times that.
  void extend_timing_profile(Nanoseconds duration);
  [[nodiscard]] const TimingProfile& get_timing_profile() const { return profile_; }

  /// Returns each member's cost of an operation at the end of the timing profile, which must have a slice.
  [[nodiscard]] std::vector<Nanoseconds> get_recent_costs() const;

  /// Determines whether other threads or processes do any of the work. Returns true if they also run between slices,
  /// where they would disturb the other members.
  bool detect_background_activity();

  /// Interleaves `fresh`, which has new processes of the same variants in the same order, with the members after their
  /// timing profile. Returns the number of operations after which their speeds agree within the warm-up tolerances: 0
  /// if they do from the start, and `max_count` if they do not by then or either group fails.
  std::uint64_t find_warmup_of_fresh_processes(WorkerGroup& fresh, std::uint64_t max_count, std::mt19937_64& random);

  /// Measures how long a member takes to recover from the cache eviction that the others cause.
  void measure_rewarm_time();

 private:
  void record_slice(std::uint64_t max_count);
  bool differs_in_speed(SliceRunner& fresh_runner, const protocol::Slice& slice, std::uint64_t slice_count);

  MeasurementPlatform& platform_;
  WorkerGroup& group_;
  SliceRunner& runner_;
  LoopCalibration& calibration_;
  TimingProfile profile_;
  std::vector<Nanoseconds> work_times_;
  Nanoseconds typical_time_{};                          // Of the slowest member, without its stalls.
  std::vector<std::vector<double>> operation_cost_ns_;  // By member and slice.
};

}  // namespace host
