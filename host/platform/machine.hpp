#pragma once
// Facts about this machine and this process.

#include <sched.h>

#include <cstdint>
#include <string>
#include <vector>

#include "model/value.hpp"

namespace host {

/// CPU, cores, memory, kernel, governor and load. An unavailable value is null.
[[nodiscard]] Value describe_machine();

/// Runnable tasks other than this one, per CPU, right now.
[[nodiscard]] double read_busy_share();

[[nodiscard]] std::int64_t get_epoch_ms();
[[nodiscard]] std::string make_random_uuid();

/// Names this process for as long as the machine is up, and no other process ever.
[[nodiscard]] std::string get_own_process_identity();
/// False too for a process of another machine.
[[nodiscard]] bool is_process_alive(const std::string& identity);

/// Raises the scheduling priority of this process and its children, as far as the user's permissions allow. A process
/// that was started with `nice` keeps its priority.
void raise_scheduling_priority();

/// Keeps this thread, and the processes that it starts, on one CPU.
class CpuPinGuard {
 public:
  explicit CpuPinGuard(int cpu);
  CpuPinGuard(const CpuPinGuard&) = delete;
  CpuPinGuard& operator=(const CpuPinGuard&) = delete;
  ~CpuPinGuard();

  /// Negative where the system does not allow it.
  [[nodiscard]] int get_cpu() const { return cpu_; }
  /// The CPUs that it could use before.
  [[nodiscard]] std::vector<std::int32_t> get_allowed_cpus() const;

 private:
  cpu_set_t mask_{};
  int cpu_ = -1;
};

}  // namespace host
