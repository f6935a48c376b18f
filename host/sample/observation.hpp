#pragma once
// The measurements of one worker process, common to loops, trials and loads.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "sample/histogram.hpp"

namespace host {

enum class Shape : std::uint8_t { loop, trial, load };
enum class Better : std::uint8_t { lower, higher };
enum class MetricKind : std::uint8_t { noisy, exact, info, rate, outcome };

constexpr Shape get_last_value(Shape /*any*/) {
  return Shape::load;
}
constexpr Better get_last_value(Better /*any*/) {
  return Better::higher;
}
constexpr MetricKind get_last_value(MetricKind /*any*/) {
  return MetricKind::outcome;
}

struct MetricInfo {
  std::string name;
  std::string unit;
  Better better = Better::lower;
  MetricKind kind = MetricKind::noisy;
  static auto fields(auto& self) { return std::tie(self.name, self.unit, self.better, self.kind); }
};

struct NamedValue {
  std::string name;
  double value = 0;
  static auto fields(auto& self) { return std::tie(self.name, self.value); }
};

struct OutcomeCount {
  std::string name;
  std::uint64_t succeeded = 0;
  std::uint64_t attempts = 0;
  static auto fields(auto& self) { return std::tie(self.name, self.succeeded, self.attempts); }
};

struct SpanSeries {
  std::string name;
  Histogram durations;
  static auto fields(auto& self) { return std::tie(self.name, self.durations); }
};

/// A span on a trial's timeline, counted from the trial's start; or a mark on a load's, counted from its warm-up's end.
struct TimedSpan {
  std::string name;
  double start_ns = 0;
  double duration_ns = 0;
  static auto fields(auto& self) { return std::tie(self.name, self.start_ns, self.duration_ns); }
};

/// The operations of a load that ended within one interval. The percentiles are of those that succeeded; 0 if none did.
struct LoadInterval {
  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;
  std::uint64_t p50_ns = 0;
  std::uint64_t p95_ns = 0;
  std::uint64_t p99_ns = 0;
  static auto fields(auto& self) {
    return std::tie(self.succeeded, self.failed, self.p50_ns, self.p95_ns, self.p99_ns);
  }
};

/// Consecutive intervals of equal length, from the end of a load's warm-up.
struct LoadTimeline {
  std::uint64_t interval_ns = 0;
  std::vector<LoadInterval> intervals;
  static auto fields(auto& self) { return std::tie(self.interval_ns, self.intervals); }
};

/// The values of the exact metric `name`, by the name of each case.
struct CaseReadings {
  std::string name;
  std::vector<NamedValue> cases;
  static auto fields(auto& self) { return std::tie(self.name, self.cases); }
};

struct Check {
  std::string name;
  bool passed = true;
  std::string detail;
  static auto fields(auto& self) { return std::tie(self.name, self.passed, self.detail); }
};

struct Note {
  std::string name;
  std::string value;
  bool operator==(const Note&) const = default;
  static auto fields(auto& self) { return std::tie(self.name, self.value); }
};

/// The measurements of one process. All except `peak_memory_bytes` cover only its timed work.
struct Observation {
  std::uint64_t operations = 0;
  double time_ns = 0;            ///< The operations' durations, summed.
  double concurrency = 1;        ///< The mean number of concurrent operations.
  double wait_ns = 0;            ///< Spent runnable, waiting for a CPU.
  bool wait_discounted = false;  ///< Whether `wait_ns` was subtracted from the durations.
  std::uint64_t peak_memory_bytes = 0;
  double clock_ns = 0;  ///< The cost of timing one operation, which was subtracted from the durations.
  Histogram latency;    ///< Of operations that were timed individually.
  std::vector<NamedValue> readings;
  std::vector<OutcomeCount> outcomes;
  std::vector<SpanSeries> spans;
  std::vector<TimedSpan> timeline;
  std::vector<Note> receipt;
  LoadTimeline load_timeline;
  std::vector<CaseReadings> case_readings;

  static auto fields(auto& self) {
    return std::tie(self.operations, self.time_ns, self.concurrency, self.wait_ns, self.wait_discounted,
                    self.peak_memory_bytes, self.clock_ns, self.latency, self.readings, self.outcomes, self.spans,
                    self.timeline, self.receipt, self.load_timeline, self.case_readings);
  }
};

/// The name of the fact that holds the number of cases through which a trial's rounds cycle.
inline constexpr std::string_view case_count_fact = "case_count";
/// The entry in a scenario's environment that names a subject which is not archived with its plugin.
inline constexpr std::string_view unarchived_note = "unarchived";

/// The metadata that a scenario reports; common to all of its processes.
struct ScenarioMetadata {
  std::vector<MetricInfo> metrics;
  std::vector<Check> checks;
  std::vector<Note> params;  ///< As read, defaults included.
  std::vector<Note> facts;
  std::vector<Note> environment;
  std::vector<Note> warnings;                ///< Only in transit; the host moves them to the result.
  std::vector<NamedValue> default_minimums;  ///< Lower bounds for metrics on which the config sets no budget.
  /// Absolute paths of the files outside the snapshot that its processes used. The host collects them, so they are
  /// not part of a message.
  std::vector<std::string> dependencies;
  bool has_started_programs = false;  ///< The host collects this too.
  static auto fields(auto& self) {
    return std::tie(self.metrics, self.checks, self.params, self.facts, self.environment, self.warnings,
                    self.default_minimums);
  }
};

/// Returns the item with this `name`, or null.
auto* find_named(auto& items, std::string_view name) {
  const auto found = std::find_if(items.begin(), items.end(), [name](const auto& item) { return item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

/// Returns the item with this `name`, appended if there is none.
template <class T>
T& ensure_named(std::vector<T>& items, std::string_view name) {
  T* found = find_named(items, name);
  return found != nullptr ? *found : items.emplace_back(T{std::string(name)});
}

/// A check fails if it ever did, and keeps the detail of its first failure.
inline void merge_check(std::vector<Check>& checks, std::string_view name, bool passed, std::string_view detail) {
  Check& check = ensure_named(checks, name);
  if (check.passed && !passed) check = {check.name, false, std::string(detail)};
}

}  // namespace host
