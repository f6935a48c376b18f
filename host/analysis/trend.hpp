#pragma once
// One metric of one result over many runs.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/change.hpp"
#include "stats/steps.hpp"

namespace host {

struct ChangePoint : Step {
  std::optional<double> change;          ///< Relative to the previous level; empty where that is 0.
  Verdict verdict = Verdict::regressed;  ///< Or `improved`; or `incomparable`, where the workload changed too.
  std::string message;                   ///< How the workload changed.
};

struct Trend {
  std::string scenario;
  Value swept;
  MetricInfo metric;
  std::string group;   ///< The kind of machine; for ratios, what they are relative to.
  std::string config;  ///< Only where configs give the scenario different workloads, and so different trends.
  std::vector<std::uint32_t> runs;  ///< Indices into `Trends::runs`, ascending.
  std::vector<double> values;
  std::vector<ChangePoint> change_points;

  [[nodiscard]] std::string get_label() const;
  /// Returns the relative change between the medians of the first and last `min_level_length` values (single values in
  /// a short trend). Returns std::nullopt for fewer than 2 values, or a change from 0.
  [[nodiscard]] std::optional<double> compute_overall_change() const;
};

struct Trends {
  bool relative = false;  ///< The values are ratios to an anchor run.
  std::vector<RunHeader> runs;
  std::vector<Trend> trends;
  bool has_commit_ranges = true;  ///< False if the commits of consecutive runs may not be a range.
  std::string note;               ///< On which runs are included, and in what order.

  [[nodiscard]] const RunHeader& get_run(const Trend& trend, std::size_t point) const {
    return runs[trend.runs[point]];
  }
};

/// Returns the change points that exceed `threshold`; for an exact metric, all of them.
[[nodiscard]] std::vector<ChangePoint> find_change_points(const Trend& trend, double threshold);

}  // namespace host
