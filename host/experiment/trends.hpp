#pragma once

#include <cstddef>
#include <limits>

#include "analysis/trend.hpp"
#include "store/history.hpp"

namespace host {

struct TrendQuery {
  Names filters;
  /// Patterns. Without any, `time` and the metrics with a direction that the scenario reports itself.
  Names metrics;
  bool relative = false;
  double threshold = 0.05;
  std::size_t newest_runs = std::numeric_limits<std::size_t>::max();
  std::string tip;  ///< The commit whose ancestry the trends follow; empty for date order.
};

/// The trends of the history's complete runs, by group and then by scenario. A filter that matches nothing is an
/// InputError.
[[nodiscard]] Trends read_trends(History& history, const TrendQuery& query);

}  // namespace host
