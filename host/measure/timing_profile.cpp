#include "measure/timing_profile.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <numeric>
#include <utility>

#include "model/units.hpp"
#include "stats/intervals.hpp"

namespace host {
namespace {

using namespace std::chrono_literals;

/// Returns the length of the prefix of `values` that lies mostly beyond `tolerance` of the level at their end.
std::size_t find_settling_index(std::span<const double> values, double tolerance) {
  constexpr std::size_t final_share_divisor = 5;
  constexpr std::size_t min_final_count = 3;
  const std::size_t final_count =
      std::min(std::max(values.size() / final_share_divisor, min_final_count), values.size());
  const double final_level = compute_median({values.end() - static_cast<std::ptrdiff_t>(final_count), values.end()});
  std::size_t settling_index = 0;
  for (const bool is_above : {true, false}) {
    int balance = 0;
    int max_balance = 0;
    for (std::size_t index = 0; index < values.size(); ++index) {
      const double value = values[index];
      const bool deviates = is_above ? value > final_level * (1 + tolerance) : value * (1 + tolerance) < final_level;
      balance += deviates ? 1 : -1;
      if (balance <= max_balance) continue;
      max_balance = balance;
      settling_index = std::max(settling_index, index + 1);
    }
  }
  return settling_index;
}

std::uint64_t sum_counts(std::span<const std::uint64_t> counts) {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

std::size_t find_initial_settling_index(std::span<const std::uint64_t> counts, std::span<const double> operation_ns) {
  constexpr Nanoseconds initial_period = 12ms;
  constexpr double tolerance = 0.05;
  std::size_t slice_count = 0;
  for (Nanoseconds elapsed{}; slice_count < counts.size() && elapsed < initial_period; ++slice_count)
    elapsed += Nanoseconds(static_cast<double>(counts[slice_count]) * operation_ns[slice_count]);
  return find_settling_index(operation_ns.first(slice_count), tolerance);
}

std::size_t find_final_settling_index(const TimingProfile& profile) {
  std::size_t settling_index = 0;
  const std::vector<double>& first = profile.operation_ns.front();
  for (const std::vector<double>& operation_ns : profile.operation_ns) {
    std::vector<double> ratios(first.size());
    std::ranges::transform(operation_ns, first, ratios.begin(),
                           [](double value, double reference) { return reference > 0 ? value / reference : 1; });
    settling_index = std::max({settling_index, find_settling_index(operation_ns, warmup_level_tolerance),
                               find_settling_index(ratios, warmup_ratio_tolerance)});
  }
  return settling_index;
}

struct Stall {
  std::uint64_t position = 0;
  double excess_ns = 0;
};

/// A stall is a sequence of slices that each take over twice the typical time. That is the final level or, before
/// `settling_index`, the level of the neighbouring slices, so that a slow warm-up is no stall.
std::vector<Stall> find_stalls(std::span<const std::uint64_t> counts, std::span<const double> operation_ns,
                               std::size_t settling_index, double final_ns) {
  constexpr std::size_t neighbour_count = 9;
  std::vector<Stall> stalls;
  std::uint64_t position = 0;
  bool is_stalled = false;
  for (std::size_t index = 0; index < counts.size(); position += counts[index++]) {
    double typical_ns = final_ns;
    if (index < settling_index && operation_ns[index] > 2 * typical_ns) {
      const auto neighbours = operation_ns.subspan(index - std::min(index, neighbour_count / 2));
      typical_ns = std::max(
          typical_ns,
          compute_median({neighbours.begin(), neighbours.begin() + std::min(neighbour_count, neighbours.size())}));
    }
    const bool was_stalled = std::exchange(is_stalled, operation_ns[index] > 2 * typical_ns);
    if (is_stalled && !was_stalled) stalls.push_back({position});
    if (is_stalled) stalls.back().excess_ns += (operation_ns[index] - typical_ns) * static_cast<double>(counts[index]);
  }
  return stalls;
}

/// `counts` starts after `first_position` operations.
StallPattern find_stall_pattern(std::span<const std::uint64_t> counts, std::span<const double> operation_ns,
                                std::size_t settling_index, std::uint64_t first_position) {
  constexpr double min_stall_share = 0.02;
  constexpr std::uint64_t periods_per_window = 2;
  if (counts.empty()) return {};
  const std::uint64_t operation_count = sum_counts(counts);
  settling_index = std::min(settling_index, counts.size() - 1);
  const double typical_ns =
      compute_median({operation_ns.begin() + static_cast<std::ptrdiff_t>(settling_index), operation_ns.end()});
  std::vector<Stall> stalls = find_stalls(counts, operation_ns, settling_index, typical_ns);

  // Only the largest stalls, which together matter, set the period. Smaller ones would make it look shorter.
  std::ranges::sort(stalls, std::greater(), &Stall::excess_ns);
  double missing_ns = min_stall_share * typical_ns * static_cast<double>(operation_count);
  const auto last =
      std::ranges::find_if(stalls, [&](const Stall& stall) { return (missing_ns -= stall.excess_ns) < 0; });
  if (last == stalls.end()) return {};
  std::erase_if(stalls, [min_ns = last->excess_ns / 2](const Stall& stall) { return stall.excess_ns < min_ns; });

  std::ranges::sort(stalls, {}, &Stall::position);
  StallPattern pattern{.window = operation_count, .resolution = operation_count / counts.size()};
  for (const Stall& stall : stalls) {
    pattern.share += stall.excess_ns / (typical_ns * static_cast<double>(operation_count));
    pattern.positions.push_back(first_position + stall.position);
  }
  if (stalls.size() == 1) return pattern;
  std::uint64_t period = std::max(stalls.front().position, operation_count - stalls.back().position);
  for (std::size_t index = 1; index < stalls.size(); ++index)
    period = std::max(period, stalls[index].position - stalls[index - 1].position);
  pattern.window = period * std::min(periods_per_window, operation_count / period);
  return pattern;
}

bool has_equal_intervals(const StallPattern& pattern) {
  constexpr double max_interval_ratio = 1.25;
  if (pattern.positions.size() < 3) return false;
  std::vector<std::uint64_t> intervals(pattern.positions.size());
  std::adjacent_difference(pattern.positions.begin(), pattern.positions.end(), intervals.begin());
  const auto [shortest, longest] = std::ranges::minmax(std::span(intervals).subspan(1));
  return static_cast<double>(longest) <= max_interval_ratio * static_cast<double>(shortest + pattern.resolution);
}

/// Returns true if `other` has stalls at over a third of the positions of `pattern`.
bool has_same_positions(const StallPattern& pattern, const StallPattern& other) {
  const std::uint64_t tolerance = std::max(pattern.resolution, other.resolution);
  const auto match_count = std::ranges::count_if(pattern.positions, [&](std::uint64_t position) {
    const auto nearest = std::ranges::lower_bound(other.positions, position - std::min(position, tolerance));
    return nearest != other.positions.end() && *nearest <= position + tolerance;
  });
  return 3 * match_count > std::ssize(pattern.positions);
}

/// A short round never reaches a stall that has its own position in a process, but it meets random ones in proportion.
/// So those need no window if they are small, and only their mean interval if they are frequent.
std::uint64_t get_required_window(const StallPattern& pattern, const std::vector<StallPattern>& patterns) {
  constexpr double max_minor_share = 0.05;
  constexpr std::size_t min_frequent_count = 4;
  const auto repeats = [&](const StallPattern& other) {
    return &other != &pattern && has_same_positions(pattern, other);
  };
  if (has_equal_intervals(pattern) || std::ranges::any_of(patterns, repeats)) return pattern.window;
  if (pattern.share <= max_minor_share) return 0;
  return pattern.positions.size() < min_frequent_count ? pattern.window
                                                       : pattern.positions.back() / pattern.positions.size();
}

}  // namespace

ProfileFeatures analyze_timing_profile(const TimingProfile& profile) {
  const std::span counts(profile.counts);
  const std::size_t settling_index = find_final_settling_index(profile);
  ProfileFeatures features{.long_warmup = sum_counts(counts.first(settling_index))};
  for (const std::span operation_ns : profile.operation_ns) {
    const std::size_t initial_index = find_initial_settling_index(counts, operation_ns);
    features.initial_warmup = std::max(features.initial_warmup, sum_counts(counts.first(initial_index)));
    features.stalls.push_back(find_stall_pattern(counts.subspan(initial_index), operation_ns.subspan(initial_index),
                                                 settling_index - std::min(settling_index, initial_index),
                                                 sum_counts(counts.first(initial_index))));
  }
  return features;
}

std::optional<std::uint64_t> confirm_stall_window(const std::vector<StallPattern>& patterns,
                                                  std::uint64_t negligible_count) {
  constexpr double max_agreeing_ratio = 1.25;
  constexpr std::size_t max_observation_count = 3;
  if (patterns.front().window <= negligible_count) return patterns.front().window;
  if (patterns.size() == 1) return std::nullopt;
  std::vector<std::uint64_t> windows;
  for (const StallPattern& pattern : patterns) windows.push_back(get_required_window(pattern, patterns));
  std::ranges::sort(windows);
  const bool do_agree = static_cast<double>(windows[1]) <= max_agreeing_ratio * static_cast<double>(windows[0]);
  if (!do_agree && windows.size() < max_observation_count) return std::nullopt;
  return windows[1];  // The larger of two that agree, or the median of three.
}

}  // namespace host
