#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "worker/driver.hpp"
#include "worker/load_schedule.hpp"
#include "worker/load_timeline.hpp"

namespace host::worker {

/// Decides when each user's operations are due, and accounts for them. In a closed loop a user starts an operation when
/// its last has ended. At a fixed rate it takes the next start on a common schedule, and the operation is timed from
/// there, so that a stall is not hidden. Different users may call it concurrently.
class LoadMeter {
 public:
  /// Starts the warm-up now. The measurement then lasts `duration_ns`.
  LoadMeter(Recorder& recorder, const protocol::LoadPlan& plan, double duration_ns);

  [[nodiscard]] std::int64_t get_measurement_start_ns() const { return measurement_start_ns_; }
  [[nodiscard]] std::int64_t get_elapsed_ns() const { return read_clock_ns() - start_ns_; }

  /// Returns when the user's next operation is due; std::nullopt if it has no more.
  [[nodiscard]] std::optional<std::int64_t> claim_operation(std::uint32_t user_index, std::int64_t now_ns);

  struct Completion {
    std::int64_t due_ns = 0;
    std::int64_t end_ns = 0;
    double latency_ns = 0;
    bool succeeded = true;
  };
  /// `batch` and `work` belong to the calling thread.
  void add_operation(std::uint32_t user_index, const Completion& completion, TimelineCollector::Batch& batch,
                     Observation& work);
  void flush_batch(TimelineCollector::Batch& batch) { timeline_.flush_batch(batch); }

  struct GeneratorUsage {
    bool is_cpu_limited = false;
    double backlog_ns = 0;  ///< The total time for which operations that were due waited for an idle user.
    double time_ns = 0;     ///< The total latency.
  };
  /// Records the timeline, and warns if the generator was the limit. Call it once, after every batch has been flushed.
  void report_load(const GeneratorUsage& usage);

  /// Returns the concurrency at which the mean latency, `time_ns` over the successes, gives their throughput.
  [[nodiscard]] double compute_concurrency(double time_ns) const;

 private:
  struct alignas(cache_line_bytes) User {
    std::int64_t first_due_ns = 0;  // Of its counted operations.
    std::int64_t last_end_ns = 0;
    double success_count = 0;
  };

  Recorder& recorder_;
  std::optional<LoadSchedule> schedule_;  // Empty for a closed loop.
  TimelineCollector timeline_;
  std::vector<User> users_;
  std::int64_t start_ns_;
  std::int64_t measurement_start_ns_;
  std::int64_t end_ns_;
  std::atomic<std::uint64_t> next_operation_index_ = 0;
};

/// Makes room for a connection for each user: raises the limit on open files, and grows the descriptor table.
void reserve_descriptors(std::uint32_t user_count);

}  // namespace host::worker
