#include "measure/profiled_loop.hpp"

#include <algorithm>

#include "measure/slice_runner.hpp"

namespace host {

ProfiledLoop::ProfiledLoop(std::deque<ProfiledProcess>& processes, MeasurementPlatform& platform, int home_cpu,
                           bool discounts_wait)
    : processes_(processes), platform_(platform), home_cpu_(home_cpu) {
  calibration_.is_single_threaded = discounts_wait;
}

std::uint64_t ProfiledLoop::run_operations(std::uint64_t max_count, Nanoseconds end_time, bool is_counted,
                                           bool splits_blocks) {
  // Long enough that refilling the cache after the other variant's slice is a small part of it.
  constexpr Nanoseconds slice_length = std::chrono::milliseconds(2);
  std::uint64_t count = 0;
  for (std::uint64_t turn = 0; count < max_count && (turn == 0 || platform_.read_clock() < end_time); ++turn) {
    protocol::Slice slice = calibration_.make_slice(slice_length);
    slice.count = std::min({slice.count, max_count - count, max_slice_growth * completed_count_ + 1});
    slice.counted = is_counted;
    slice.home_cpu = home_cpu_;
    count += slice.count;
    completed_count_ += slice.count;
    slice.remaining_operations = std::min(estimate_remaining_operations(end_time), max_count - count);
    std::vector<protocol::SliceDone> results;
    for (std::size_t index = 0; index < processes_.size(); ++index)
      results.push_back(processes_[turn % 2 == 0 ? index : processes_.size() - 1 - index].run_slice(slice));
    calibration_.update(slice.count, find_slowest(results));
    // A block of slow operations needs no second turn to have enough samples.
    if (splits_blocks && (turn % 2 == 1 || calibration_.operation_cost > 2 * slice_length))
      std::ranges::for_each(processes_, &ProfiledProcess::end_block);
  }
  return count;
}

// An adapter repeats the set-up for each number that is announced, and runs all of it.
std::uint64_t ProfiledLoop::estimate_remaining_operations(Nanoseconds end_time) const {
  constexpr double safe_share = 0.5;
  constexpr double max_growth = 1000;
  if (calibration_.operation_cost.count() == 0) return 0;
  const Nanoseconds turn_cost = calibration_.operation_cost * static_cast<double>(processes_.size());
  return static_cast<std::uint64_t>(std::clamp((end_time - platform_.read_clock()) / turn_cost * safe_share, 0.0,
                                               max_growth * static_cast<double>(completed_count_)));
}

}  // namespace host
