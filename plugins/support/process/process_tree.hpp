#pragma once
// A process with its descendants, as /proc shows them. A process that has exited reads as zero.

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <vector>

namespace process {

/// Returns `root` and its descendants, each parent before its children.
[[nodiscard]] std::vector<pid_t> list_process_tree(pid_t root);

/// Returns the CPU time of all its threads, and of the children that it has reaped.
[[nodiscard]] std::chrono::nanoseconds read_cpu_time(pid_t pid);

/// Returns the greatest resident size that it has had.
[[nodiscard]] std::uint64_t read_peak_memory_bytes(pid_t pid);

/// Returns true once it has exited and closed its files, or false after `timeout`. It is not reaped.
[[nodiscard]] bool wait_for_exit(pid_t pid, std::chrono::milliseconds timeout);

}  // namespace process
