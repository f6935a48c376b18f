#pragma once
// Keeps a worker between the jobs of one round. Each round still has new processes, so a job's rounds stay independent.

#include <functional>

#include "measure/worker_process.hpp"

namespace host {

/// It keeps at most one idle worker for each variant. Not thread-safe.
class SharedWorkers {
 public:
  SharedWorkers() = default;
  SharedWorkers(const SharedWorkers&) = delete;
  SharedWorkers& operator=(const SharedWorkers&) = delete;
  ~SharedWorkers();

  /// Connects to the idle worker of `snapshot` and `key`, or else to the one that `start_process` returns. The worker
  /// becomes idle once its scenario has finished without a failure.
  [[nodiscard]] std::unique_ptr<WorkerConnection> connect(
      const Snapshot& snapshot, SharedProcessKey key, Nanoseconds timeout,
      const std::function<std::unique_ptr<WorkerProcess>()>& start_process);

  struct Slot {
    const Snapshot* snapshot = nullptr;
    std::uint64_t round = 0;
    std::unique_ptr<WorkerProcess> idle_process;
  };

 private:
  std::map<std::size_t, Slot> slots_;  // By variant.
};

}  // namespace host
