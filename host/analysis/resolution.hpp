#pragma once
// The smallest change that a machine can detect, from a comparison of a build with itself.

#include <string>
#include <vector>

#include "model/run.hpp"

namespace host {

struct Resolution {
  std::string workload;
  double time_ns = 0;
  double change = 0;  ///< The measured change; the true change is 0.
  std::size_t pairs = 0;
  /// The smallest relative change of one variant's times that is detected in both directions.
  double smallest_change = 0;
};

/// Returns an entry for each of a paired run's results that has enough pairs.
[[nodiscard]] std::vector<Resolution> compute_resolutions(const Run& run);

}  // namespace host
