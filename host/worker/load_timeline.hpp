#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "sample/observation.hpp"

namespace host::worker {

/// Collects a load's operations by the interval in which each ended. Its memory does not grow with their number.
class TimelineCollector {
 public:
  /// The operations of one interval. Each thread fills its own, so that it takes the lock once an interval.
  struct Batch {
    std::size_t index = 0;
    Histogram latency;
    std::uint64_t failure_count = 0;
  };

  explicit TimelineCollector(double duration_ns);

  /// `end_ns` counts from the end of the warm-up. `latency_ns` is ignored for a failure.
  void add_operation(Batch& batch, std::int64_t end_ns, std::uint64_t latency_ns, bool succeeded);
  void flush_batch(Batch& batch);

  /// Call it after every batch has been flushed.
  [[nodiscard]] LoadTimeline make_timeline() const;

 private:
  std::int64_t interval_ns_;
  std::mutex mutex_;
  std::vector<Batch> intervals_;
};

}  // namespace host::worker
