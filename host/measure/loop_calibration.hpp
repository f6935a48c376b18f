#pragma once
// The lengths of a loop's slices and rounds. docs/method.md gives the reasons for the figures.

#include <map>
#include <optional>
#include <vector>

#include "model/plan.hpp"
#include "protocol/messages.hpp"

namespace host {

/// The slice length at which interleaved variants alternate.
inline constexpr std::chrono::microseconds interleaved_slice_length{100};

/// The time that is assumed for an operation whose measured time is less, or negative.
inline constexpr Nanoseconds min_operation_time{0.05};

/// The most fresh inputs that a worker prepares at once.
inline constexpr std::uint64_t max_batch_size = 4096;

/// What is known about a loop. All variants of a job follow the same calibration.
struct LoopCalibration {
  Nanoseconds operation_time{};  ///< Timed, in the slowest variant; 0 until an operation has run.
  Nanoseconds operation_cost{};  ///< The same, with the untimed work such as making inputs.
  Nanoseconds setup_time{};
  Nanoseconds rewarm_time{};  ///< How long a variant takes to refill its cache after another one's slice.
  std::optional<std::uint64_t> warmup_count;
  std::uint64_t stall_window = 0;  ///< The operations that a round needs to contain its share of rare stalls.
  bool is_single_threaded = true;  ///< No other thread or process does any of the work.
  /// A trace shows all that it depends on: it has no second thread, child process, generated code or unlogged input.
  bool is_traceable = true;
  bool writes_files = false;
  bool has_long_warmup = false;  ///< The warm-up was found by calibration, and takes longer than a typical round.
  std::map<std::size_t, std::uint64_t> operation_scales;  ///< As in `RoundParameters`.

  /// Lowers `setup_time` to `time`, or sets it if it is unknown.
  void update_setup_time(Nanoseconds time);

  /// Sets the time and cost of an operation from a slice of `count` operations.
  void update(std::uint64_t count, const protocol::SliceDone& done);

  /// Returns an uncounted slice of about `length`.
  [[nodiscard]] protocol::Slice make_slice(Nanoseconds length) const;

  /// Returns a counted slice, whose operations are timed singly if that overhead is negligible.
  [[nodiscard]] protocol::Slice make_counted_slice(Nanoseconds length) const;

  [[nodiscard]] Nanoseconds get_slice_length(bool is_interleaved) const;

  /// Returns 0 unless `has_long_warmup`.
  [[nodiscard]] Nanoseconds get_long_warmup_time() const;

  /// Estimates the operations that follow the first `completed_count`, where no plan exists. An adapter runs all that
  /// are announced, so a high estimate wastes time.
  [[nodiscard]] std::uint64_t estimate_remaining_operations(std::uint64_t completed_count) const;
};

/// `turn` is the slices that one variant runs before the next variant runs the same; it is repeated `turn_count` times.
struct Phase {
  std::vector<protocol::Slice> turn;
  std::uint64_t turn_count = 0;
};

[[nodiscard]] std::uint64_t count_operations(const std::vector<Phase>& phases);

struct RoundRequirements {
  bool is_paired = false;
  bool is_interleaved = false;
  double min_tail_samples = 0;  ///< Singly timed operations, for the percentiles that the config gates.
  Nanoseconds max_length = Nanoseconds::max();
};

/// Returns the phases after the warm-up: the counted one, and one for percentiles unless the first provides them.
[[nodiscard]] std::vector<Phase> plan_round(const LoopCalibration& calibration, const RoundRequirements& requirements);

}  // namespace host
