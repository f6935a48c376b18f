#pragma once
// The decisions of `rate: max`. It starts no process.

#include <optional>

#include "sample/observation.hpp"

namespace host {

/// Brackets the highest rate that passes, with growing steps, and then bisects.
class RateSearch {
 public:
  /// Starts at `estimate_per_s` with a small step, or without one at 100/s with a large step.
  RateSearch(std::optional<double> estimate_per_s, double min_rate_per_s);

  /// Returns the rate to probe, or std::nullopt once the search has ended.
  [[nodiscard]] std::optional<double> get_next_rate() const { return next_per_s_; }
  void add_verdict(bool passed);
  /// Returns 0 if no rate has passed.
  [[nodiscard]] double get_max_rate() const { return passed_per_s_.value_or(0); }

 private:
  double min_rate_per_s_;
  double step_;
  std::optional<double> next_per_s_;
  std::optional<double> passed_per_s_;
  std::optional<double> failed_per_s_;
};

/// Returns the throughput of the successful operations, as a share of `rate_per_s`.
[[nodiscard]] double compute_achieved_share(const Observation& load, double rate_per_s);

/// Returns false if operations were offered faster than they ended, so that a queue grew.
[[nodiscard]] bool is_rate_sustained(const Observation& load, double rate_per_s);

}  // namespace host
