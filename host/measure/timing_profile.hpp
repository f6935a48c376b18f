#pragma once
// How a loop's speed changes over the life of a process: its warm-up, and its rare stalls.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace host {

/// The relative differences from the final level that count as a warm-up: of one variant's speed, which varies with
/// the machine's, and of the ratio between interleaved variants, in which the machine's speed cancels.
inline constexpr double warmup_level_tolerance = 0.15;
inline constexpr double warmup_ratio_tolerance = 0.04;

/// Consecutive slices from the start of one process per variant. All variants ran the same operations.
struct TimingProfile {
  std::vector<std::uint64_t> counts;              ///< Operations, by slice.
  std::vector<std::vector<double>> operation_ns;  ///< Mean time per operation, by variant and slice.
};

/// The rare stalls of one process. Positions and lengths are in operations.
struct StallPattern {
  std::uint64_t window = 0;              ///< A length that contains them in proportion; 0 if they are negligible.
  double share = 0;                      ///< Their time, relative to the time without them.
  std::vector<std::uint64_t> positions;  ///< Of the slices in which they start, in ascending order.
  std::uint64_t resolution = 0;          ///< The typical length of a slice.
};

/// Positions and lengths in operations.
struct ProfileFeatures {
  std::uint64_t initial_warmup = 0;  ///< Until the speed of the first few milliseconds has settled.
  std::uint64_t long_warmup = 0;     ///< Until the speed, and the ratio between variants, reach their final level.
  std::vector<StallPattern> stalls;  ///< By variant.
};

/// `profile` must have a slice.
[[nodiscard]] ProfileFeatures analyze_timing_profile(const TimingProfile& profile);

/// A disturbance can imitate a stall, but seldom in two processes. Returns the stall window that the `patterns` of
/// one variant's processes confirm, or std::nullopt if another observation is required. A window of at most
/// `negligible_count` operations needs no confirmation.
[[nodiscard]] std::optional<std::uint64_t> confirm_stall_window(const std::vector<StallPattern>& patterns,
                                                                std::uint64_t negligible_count);

}  // namespace host
