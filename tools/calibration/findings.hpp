#pragma once

#include <string>
#include <vector>

#include "experiments.hpp"

namespace calibration {

/// One line of the log.
[[nodiscard]] std::string to_line(const Suite& suite);
[[nodiscard]] Suite from_line(const std::string& line);

/// A table with a row for each experiment and, if `by_workload`, for each of its workloads.
[[nodiscard]] std::string summary(const std::vector<Suite>& suites, bool by_workload);

}  // namespace calibration
