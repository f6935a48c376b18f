#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "process/child_process.hpp"

namespace command {

struct ExecutionResult {
  int status = 0;               ///< The exit status, or 128+N after signal N.
  std::int64_t started_ns = 0;  ///< On CLOCK_MONOTONIC.
  std::chrono::nanoseconds wall_time{};
  std::chrono::nanoseconds cpu_time{};  ///< Includes the children that it waited for.
  std::int64_t peak_memory_bytes = 0;
  std::string output_tail;
  std::string error_tail;
};

/// Runs a program to completion. `wall_time` excludes run-queue time if it was one thread that started no child,
/// never blocked, and competed with tasks that were runnable without it.
[[nodiscard]] ExecutionResult execute_command(const process::Command& command, const std::string& scratch_directory);

}  // namespace command
