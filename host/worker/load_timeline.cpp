#include "worker/load_timeline.hpp"

#include <algorithm>
#include <cmath>

namespace host::worker {
namespace {

constexpr double planned_interval_count = 50;
constexpr double min_interval_ns = 10e6;
/// Operations that are under way at the end of the load extend the timeline up to this length.
constexpr std::size_t max_interval_count = 200;

}  // namespace

TimelineCollector::TimelineCollector(double duration_ns)
    : interval_ns_(std::llround(std::max(duration_ns / planned_interval_count, min_interval_ns))) {}

void TimelineCollector::add_operation(Batch& batch, std::int64_t end_ns, std::uint64_t latency_ns, bool succeeded) {
  if (end_ns < 0) return;
  if (const auto index = static_cast<std::size_t>(end_ns / interval_ns_); index != batch.index) {
    flush_batch(batch);
    batch.index = index;
  }
  if (succeeded) {
    batch.latency.add(latency_ns);
  } else {
    ++batch.failure_count;
  }
}

void TimelineCollector::flush_batch(Batch& batch) {
  if (batch.latency.count() + batch.failure_count != 0 && batch.index < max_interval_count) {
    const std::lock_guard lock(mutex_);
    intervals_.resize(std::max(intervals_.size(), batch.index + 1));
    intervals_[batch.index].latency.merge(batch.latency);
    intervals_[batch.index].failure_count += batch.failure_count;
  }
  batch = {};
}

LoadTimeline TimelineCollector::make_timeline() const {
  LoadTimeline timeline{static_cast<std::uint64_t>(interval_ns_)};
  for (const Batch& interval : intervals_) {
    const auto get_quantile_ns = [&latency = interval.latency](double quantile) {
      return latency.count() == 0 ? 0 : static_cast<std::uint64_t>(latency.quantile_ns(quantile));
    };
    timeline.intervals.push_back({interval.latency.count(), interval.failure_count, get_quantile_ns(0.5),
                                  get_quantile_ns(0.95), get_quantile_ns(0.99)});
  }
  return timeline;
}

}  // namespace host::worker
