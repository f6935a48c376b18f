#pragma once
// A slice that suits the slowest variant gives a far faster one only a few operations, all with a cold cache. Such a
// variant runs a multiple of each count: its scale.

#include <cstdint>
#include <vector>

#include "model/units.hpp"

namespace host {

/// The least ratio of two variants' costs at which the faster one is scaled, and so the least scale above 1.
inline constexpr std::uint64_t min_operation_scale = 4;

class OperationScaler {
 public:
  explicit OperationScaler(std::size_t variant_count) : scales_(variant_count, 1) {}

  /// `costs` has each variant's cost of a requested operation under the current scales. Returns true if the scales
  /// have changed, so that the costs must be measured again.
  bool update_scales(const std::vector<Nanoseconds>& costs);

  [[nodiscard]] const std::vector<std::uint64_t>& get_scales() const { return scales_; }

 private:
  std::vector<std::uint64_t> scales_;
  std::vector<double> unscaled_speedups_;  // Over the slowest variant.
  int update_count_ = 0;
};

/// Returns true if one of `costs` is far enough below another to be scaled.
[[nodiscard]] bool requires_scaling(const std::vector<Nanoseconds>& costs);

}  // namespace host
