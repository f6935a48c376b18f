#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "protocol/messages.hpp"

namespace host::worker {

/// Precedes a reported name that would otherwise replace a built-in metric.
inline constexpr std::string_view reported_name_prefix = "counter.";

/// Collects what a scenario reports. Thread-safe.
class Recorder {
 public:
  void record_note(std::vector<Note> ScenarioMetadata::* kind, const char* name, const char* value);
  void record_receipt(const char* name, const char* text);
  void record_check(const char* name, bool passed, const char* detail);
  void record_metric(MetricInfo info, double value);
  void record_case_metric(const char* metric_name, const char* case_name, double value, Better better);
  void set_default_minimum(const char* metric_name, double minimum);
  void record_outcome(const char* name, bool succeeded);
  void record_span(const char* name, std::int64_t start_ns, std::int64_t duration_ns);

  /// Outcomes and spans are recorded only while `measuring` is true, which excludes the warm-up.
  void set_measuring(bool measuring) { measuring_ = measuring; }
  /// Starts a timeline at the current time; later spans are added to it.
  void start_timeline();
  /// Adds a mark to a load's timeline. `start_ns` counts from the end of the warm-up.
  void record_mark(const char* name, double start_ns, double duration_ns);
  void set_load_timeline(LoadTimeline timeline);
  /// Adds one thread's timed work.
  void add_work(const Observation& work);
  void add_instrumentation_data(const protocol::InstrumentationData& instrumentation);

  /// Sets the completion status. Only the first call has an effect.
  void end(protocol::CompletionStatus status, const std::string& reason, const std::string& param = "");
  /// Ends with the error `reason`, or with `check_failed` if a check has failed.
  void end_with_usage_error(const std::string& reason);
  [[nodiscard]] bool has_ended() const { return ended_; }

  [[nodiscard]] protocol::Report get_report();

 private:
  template <class T>
  bool check_name_limits(const std::vector<T>& items, const char* name);

  std::recursive_mutex mutex_;
  std::atomic<bool> ended_ = false;
  std::atomic<bool> measuring_ = true;
  std::int64_t timeline_start_ns_ = 0;
  std::vector<NamedValue> reading_counts_;
  std::map<std::pair<std::string, std::string>, std::size_t> case_indices_;  // By metric and case.
  protocol::Report report_;
};

}  // namespace host::worker
