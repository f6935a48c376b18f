#pragma once
// Marks a run as in progress with a lock on one byte of the history. Unlike a process id, a lock is visible from every
// PID namespace, and the kernel releases it when its holder dies.

#include <cstdint>
#include <string>

namespace host {

class RunLock {
 public:
  /// On a file system without such locks it holds nothing, and the run's process id alone marks it.
  RunLock(const std::string& history_path, std::int64_t run_id);
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  ~RunLock();

 private:
  int descriptor_;
  std::int64_t run_id_;
};

[[nodiscard]] bool is_run_locked(const std::string& history_path, std::int64_t run_id);

}  // namespace host
