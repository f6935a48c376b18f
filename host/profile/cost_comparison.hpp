#pragma once
// Tests which parts of a profile have become slower.

#include <functional>

#include "profile/cost_profile.hpp"

namespace host {

/// Nanoseconds per operation.
struct CostChange {
  std::uint32_t group = 0;
  double base_ns = 0;
  double new_ns = 0;
  bool is_significant = false;  ///< Whether it has increased by more than chance explains.

  [[nodiscard]] double get_added_ns() const { return new_ns - base_ns; }
};

struct CostTest {
  double alpha = 0.01;  ///< The probability that any group is significant by chance.
  /// The relative standard deviation of the difference between two processes, for when there are too few blocks to
  /// show it.
  double process_spread = 0;
};

/// Returns the group to which a stack's time counts, if any.
using StackGrouping = std::function<std::optional<std::uint32_t>(StackId)>;

/// Returns the groups by descending added time. The profiles must have equal numbers of blocks.
[[nodiscard]] std::vector<CostChange> compare_costs(const CostProfile& base, const CostProfile& current,
                                                    const StackGrouping& grouping, const CostTest& test);

}  // namespace host
