#pragma once

#include "measure/loop_calibration.hpp"
#include "measure/worker_group.hpp"

namespace host {

/// Runs slices on a group of loop workers in a balanced order, and records the timings of the counted ones.
/// Its loops end as soon as the group has failed.
class SliceRunner {
 public:
  /// `planned_operations` is what the group's workers were started with.
  SliceRunner(WorkerGroup& group, LoopCalibration& calibration, std::mt19937_64& random,
              std::uint64_t planned_operations);

  /// Announces the number of operations that follow, which an adapter runs in one call of the benchmark function.
  void announce_operations(std::uint64_t count);

  /// Runs one slice on one member.
  protocol::SliceDone run_slice(std::size_t member, protocol::Slice slice);

  /// Runs `turn` on every member, and returns the last slice of each.
  std::vector<protocol::SliceDone> run_turn(const std::vector<protocol::Slice>& turn);

  /// Runs uncounted slices until `max_count` operations have run or `max_time` has passed. Returns their number.
  std::uint64_t warm_up(std::uint64_t max_count, Nanoseconds max_time = Nanoseconds::max());

  /// Runs the warm-up that `sampling` sets, and returns its number of operations; std::nullopt if it sets none.
  std::optional<std::uint64_t> run_configured_warmup(const Sampling& sampling);

  void run_phases(const std::vector<Phase>& phases);

  /// Runs exactly `count` operations on each member.
  void run_exact_count(std::uint64_t count);

  /// Returns the slowest member's mean durations of a counted operation.
  [[nodiscard]] protocol::SliceDone get_slowest_operation() const;

  /// Returns a member's mean time per operation in each counted slice.
  [[nodiscard]] const std::vector<double>& get_slice_times(std::size_t member) const {
    return members_[member].slice_operation_ns;
  }

  /// Returns those that a round stores. Consecutive slices are kept in twos, which ran in opposite orders.
  [[nodiscard]] std::vector<double> sample_slice_times(std::size_t member) const;

  /// Returns how long the slowest member has worked since its warm-up.
  [[nodiscard]] Nanoseconds get_work_time() const;

 private:
  struct MemberState {
    std::uint64_t completed_count = 0;
    std::uint64_t planned_count = 0;
    std::vector<double> slice_operation_ns;
    std::uint64_t counted_operations = 0;
    protocol::SliceDone counted_total;
    Nanoseconds work_time{};
  };

  protocol::SliceDone run_scaled_slice(std::size_t member, const protocol::Slice& slice);
  void start_counting(std::uint64_t operation_count);

  WorkerGroup& group_;
  LoopCalibration& calibration_;
  std::mt19937_64& random_;
  std::vector<MemberState> members_;
  std::vector<std::size_t> order_;
  std::uint64_t turn_count_ = 0;
};

/// Returns the largest timed and the largest total duration among `slices`.
[[nodiscard]] protocol::SliceDone find_slowest(const std::vector<protocol::SliceDone>& slices);

/// Limits the growth of slice sizes while an operation's cost is still being estimated.
inline constexpr std::uint64_t max_slice_growth = 4;

}  // namespace host
