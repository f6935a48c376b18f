#include "worker/recorder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "worker/clock.hpp"

namespace host::worker {
namespace {

constexpr std::size_t max_names = 1000;
constexpr std::size_t max_name_bytes = 1000;
constexpr std::size_t max_detail_bytes = 16 << 10;
constexpr std::size_t max_timeline_spans = 500;

/// Truncates at whitespace, because the host's redaction would not match part of a secret.
std::string truncate_text(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  const std::string ellipsis = "...";
  return std::string(text.substr(0, text.find_last_of(" \n", max_bytes - ellipsis.size() - 1) + 1)) + ellipsis;
}

/// Returns `name`, with a prefix if the host derives a metric of that name from the timed operations.
std::string avoid_built_in_name(const char* name) {
  constexpr std::array<std::string_view, 7> built_in{"time", "ops_per_s", "p50", "p75", "p95", "p99", "max"};
  const std::string text = name != nullptr ? name : "";
  return std::ranges::find(built_in, text) != built_in.end() ? std::string(reported_name_prefix) + text : text;
}

}  // namespace

using protocol::CompletionStatus;

template <class T>
bool Recorder::check_name_limits(const std::vector<T>& items, const char* name) {
  if (name == nullptr || *name == '\0' || std::strlen(name) > max_name_bytes) {
    end(CompletionStatus::error,
        "reported something under a name that is empty or longer than the limit of 1,000 bytes");
    return false;
  }
  if (items.size() >= max_names && ended_) return false;  // Skips the linear search after an overflow.
  if (items.size() < max_names || find_named(items, name) != nullptr) return true;
  end(CompletionStatus::error,
      "reported under more than the limit of 1,000 names, such as \"" + std::string(name) + "\"; names must not vary");
  return false;
}

void Recorder::record_note(std::vector<Note> ScenarioMetadata::* kind, const char* name, const char* value) {
  const std::lock_guard lock(mutex_);
  auto& notes = report_.metadata.*kind;
  const std::string_view text = value != nullptr ? value : "";
  if (kind == &ScenarioMetadata::warnings) {
    const std::string key = truncate_text(text, max_name_bytes);
    if (check_name_limits(notes, key.c_str())) ensure_named(notes, key).value = truncate_text(text, max_detail_bytes);
    return;
  }
  if (!check_name_limits(notes, name)) return;
  if (kind != &ScenarioMetadata::params && text.size() > max_detail_bytes)
    return end(CompletionStatus::error,
               "gave \"" + std::string(name) + "\" a value longer than the limit of 16 KiB; give a digest");
  ensure_named(notes, name).value = text;
}

void Recorder::record_receipt(const char* name, const char* text) {
  const std::lock_guard lock(mutex_);
  auto& receipt = report_.observation.receipt;
  if (check_name_limits(receipt, name))
    ensure_named(receipt, name).value = truncate_text(text != nullptr ? text : "", max_detail_bytes);
}

void Recorder::record_check(const char* name, bool passed, const char* detail) {
  const std::lock_guard lock(mutex_);
  const std::string_view failure_detail = passed || detail == nullptr ? "" : detail;
  if (check_name_limits(report_.metadata.checks, name))
    merge_check(report_.metadata.checks, name, passed, truncate_text(failure_detail, max_detail_bytes));
}

void Recorder::record_metric(MetricInfo info, double value) {
  info.name = avoid_built_in_name(info.name.c_str());
  const std::lock_guard lock(mutex_);
  if (!check_name_limits(report_.metadata.metrics, info.name.c_str())) return;
  if (info.unit.size() > max_name_bytes)
    return end(CompletionStatus::error, "gave \"" + info.name + "\" a unit longer than the limit of 1,000 bytes");
  ensure_named(report_.metadata.metrics, info.name) = info;
  double& aggregate = ensure_named(report_.observation.readings, info.name).value;
  const double count = ++ensure_named(reading_counts_, info.name).value;
  if (count == 1 || !std::isfinite(value)) {
    aggregate = std::isfinite(value) ? value : std::nan("");
  } else if (info.kind == MetricKind::exact) {
    aggregate =
        info.better == Better::lower ? std::max(aggregate, value) : std::min(aggregate, value);  // Either keeps a NaN.
  } else {
    aggregate += (value - aggregate) / count;
  }
}

void Recorder::record_case_metric(const char* metric_name, const char* case_name, double value, Better better) {
  constexpr std::size_t max_case_count = 100'000;
  const std::string name = avoid_built_in_name(metric_name);
  const std::lock_guard lock(mutex_);
  auto& metrics = report_.observation.case_readings;
  if (!check_name_limits(metrics, name.c_str()) || !check_name_limits(std::vector<NamedValue>(), case_name)) return;
  std::vector<NamedValue>& cases = ensure_named(metrics, name).cases;
  const auto [entry, is_new] = case_indices_.try_emplace({name, case_name}, cases.size());
  if (is_new) cases.push_back({case_name, value});
  double& worst = cases[entry->second].value;
  worst = better == Better::lower ? std::max(worst, value) : std::min(worst, value);
  if (cases.size() > max_case_count)
    end(CompletionStatus::error, "reported \"" + name + "\" for more than the limit of 100,000 cases");
}

void Recorder::set_default_minimum(const char* metric_name, double minimum) {
  const std::lock_guard lock(mutex_);
  auto& minimums = report_.metadata.default_minimums;
  if (check_name_limits(minimums, metric_name))
    ensure_named(minimums, avoid_built_in_name(metric_name)).value = minimum;
}

void Recorder::record_outcome(const char* reported_name, bool succeeded) {
  if (!measuring_) return;
  const std::string name = avoid_built_in_name(reported_name);
  const std::lock_guard lock(mutex_);
  if (!check_name_limits(report_.observation.outcomes, name.c_str())) return;
  OutcomeCount& outcome_count = ensure_named(report_.observation.outcomes, name);
  outcome_count.succeeded += succeeded ? 1 : 0;
  ++outcome_count.attempts;
}

void Recorder::record_span(const char* reported_name, std::int64_t start_ns, std::int64_t duration_ns) {
  if (!measuring_) return;
  const std::string name = avoid_built_in_name(reported_name);
  const std::lock_guard lock(mutex_);
  Observation& observation = report_.observation;
  if (!check_name_limits(observation.spans, name.c_str())) return;
  if (duration_ns < 0) return end(CompletionStatus::error, "recorded a negative duration for \"" + name + "\"");
  ensure_named(observation.spans, name).durations.add(static_cast<std::uint64_t>(duration_ns));
  if (timeline_start_ns_ != 0 && start_ns >= timeline_start_ns_ && observation.timeline.size() < max_timeline_spans) {
    observation.timeline.push_back(
        {name, static_cast<double>(start_ns - timeline_start_ns_), static_cast<double>(duration_ns)});
  }
}

void Recorder::start_timeline() {
  timeline_start_ns_ = read_clock_ns();
}

void Recorder::record_mark(const char* name, double start_ns, double duration_ns) {
  const std::lock_guard lock(mutex_);
  std::vector<TimedSpan>& marks = report_.observation.timeline;
  if (check_name_limits(marks, name) && marks.size() < max_timeline_spans)
    marks.push_back({name, start_ns, duration_ns});
}

void Recorder::set_load_timeline(LoadTimeline timeline) {
  const std::lock_guard lock(mutex_);
  report_.observation.load_timeline = std::move(timeline);
}

void Recorder::add_work(const Observation& work) {
  const std::lock_guard lock(mutex_);
  Observation& total = report_.observation;
  total.operations += work.operations;
  total.time_ns += std::max(work.time_ns, 0.0);
  total.wait_ns += work.wait_ns;
  total.wait_discounted = work.wait_discounted;
  total.clock_ns = work.clock_ns;
  total.latency.merge(work.latency);
}

void Recorder::add_instrumentation_data(const protocol::InstrumentationData& instrumentation) {
  const std::lock_guard lock(mutex_);
  protocol::InstrumentationData& total = report_.instrumentation;
  for (const NamedValue& counter : instrumentation.counters)
    ensure_named(total.counters, counter.name).value += counter.value;
  total.peak_heap_bytes = std::max(total.peak_heap_bytes, instrumentation.peak_heap_bytes);
  total.timed_manually = total.timed_manually || instrumentation.timed_manually;
}

void Recorder::end(CompletionStatus status, const std::string& reason, const std::string& param) {
  const std::lock_guard lock(mutex_);
  if (ended_.exchange(true)) return;
  report_.status = status;
  report_.reason = truncate_text(reason, max_detail_bytes);
  report_.param = param;
}

void Recorder::end_with_usage_error(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  const bool has_failed_check = !std::ranges::all_of(report_.metadata.checks, &Check::passed);
  end(has_failed_check ? CompletionStatus::check_failed : CompletionStatus::error, has_failed_check ? "" : reason);
}

protocol::Report Recorder::get_report() {
  const std::lock_guard lock(mutex_);
  return report_;
}

}  // namespace host::worker
