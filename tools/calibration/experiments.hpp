#pragma once
// Comparisons of a base build with one that has a known slowdown.

#include <optional>
#include <string>
#include <vector>

#include "stats/intervals.hpp"

namespace calibration {

struct Experiment {
  /// "paired" and "stored" use the default thresholds, and "any" is paired with --threshold 0%. "drift" is stored, with
  /// one run, alternately the first and the second, recorded on a quiet machine. "google" is Google Benchmark with 10
  /// repetitions a side and a U test. "rank4" and "rank8" rank that many builds, and "pairs8" compares every pair of
  /// the latter's. "moved" is paired, on small routines after an edit that moves their code.
  std::string method;
  int planted_percent = 0;
  bool busy = false;

  [[nodiscard]] bool is_ranking() const { return method.starts_with("rank") || method == "pairs8"; }
  bool operator==(const Experiment&) const = default;
};

/// The verdict on one workload's time. That of a ranking is "correct" or "wrong".
struct Finding {
  std::string workload;
  std::string verdict;
  std::string worst_verdict;  ///< Of all its metrics in the gate.
  double change = 0;
  std::optional<host::Interval> interval;
  double seconds = 0;
};

struct Suite {
  Experiment experiment;
  bool failed = false;
  double seconds = 0;
  std::vector<Finding> findings;
};

/// Compares all workloads. The slow methods ("google", "rank8" and "pairs8") use only the one that `repetition`
/// selects.
[[nodiscard]] Suite run_experiment(const Experiment& experiment, std::size_t repetition);

}  // namespace calibration
