#pragma once
// The time that a scenario of several threads loses because other tasks hold the CPUs. docs/method.md gives the rule.

#include <cstdint>
#include <set>
#include <string>

#include "worker/thread_log.h"

namespace host::worker {

/// What a process's threads did since a reading of their statistics, which preceded a batch of operations.
struct ContentionEvidence {
  RunQueueUsage usage{};
  int thread_count = 0;
  double wall_ns = 0;
  double cpu_ns = 0;
  double batch_timed_ns = 0;
  double batch_cpu_ns = 0;
};

/// Returns the part of `batch_timed_ns` that only other processes' use of the CPUs explains.
[[nodiscard]] double compute_contention_ns(const ContentionEvidence& evidence);

class ContentionMeter {
 public:
  /// Reads the statistics, and starts a batch. Until the first call, the meter measures nothing.
  void restart();
  void start_batch();
  /// Returns the part of the batch's `timed_ns` that was lost. That is 0 if another process may be doing the
  /// scenario's work, as a child or an endpoint that is not among `inherited_ipc_endpoints` suggests.
  [[nodiscard]] double finish_batch(double timed_ns, const std::set<std::string>& inherited_ipc_endpoints);

 private:
  RunQueueUsage usage_{};
  std::int64_t restarted_ns_ = 0;
  std::int64_t restart_cpu_ns_ = 0;
  std::int64_t batch_started_ns_ = 0;
  std::int64_t batch_start_cpu_ns_ = 0;
};

}  // namespace host::worker
