#pragma once
// Finds the machine settings and activity that add noise to timings.

#include <string>
#include <vector>

namespace host {

struct Finding {
  std::string subject;
  std::string state;
  std::string remedy;  ///< Empty if no change is recommended.
};

/// Reads /proc and /sys below `root`. Omits a setting whose file is absent.
[[nodiscard]] std::vector<Finding> examine_machine(const std::string& root = "");

}  // namespace host
