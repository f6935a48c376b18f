#pragma once

#include <bench/context.hpp>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

#include "launch/placeholders.hpp"
#include "process/child_process.hpp"

namespace http {

/// The service under test, as the parameter `service` describes it: the constructor starts it and waits until it is
/// ready. If the scenario crashes, the host kills it with the scenario's other processes.
class Service {
 public:
  /// Starts nothing if the parameter is not set.
  explicit Service(bench::Context& context);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  /// Defines `files`, and with a service also `port`, `scratch` and `data`.
  [[nodiscard]] const launch::StringMap& get_placeholder_values() const { return placeholder_values_; }
  /// Fails the result if the service has exited. Its standard error passes through `redact`, if that is set.
  void check_running(bench::Context& context, const std::function<std::string(const std::string&)>& redact = {});

  /// Returns false if the config starts no service. The functions below then must not be called. Any thread may.
  [[nodiscard]] bool is_managed() const { return !command_.arguments.empty(); }

  struct Usage {
    std::chrono::nanoseconds cpu_time{};  ///< Of all its processes since the first start.
    std::uint64_t peak_memory_bytes = 0;  ///< The sum of its processes' peaks; the greatest over its restarts.
  };
  /// Also remembers the values, which are lost when a process is killed.
  Usage sample_usage();
  /// Returns its main process, then that one's descendants.
  [[nodiscard]] std::vector<pid_t> list_processes();
  [[nodiscard]] bool is_running();
  /// Starts it again with the same port and directories, and does not wait until it is ready.
  void restart();

 private:
  void wait_until_ready(bench::Context& context, const bench::Value& setting);

  launch::StringMap placeholder_values_;
  process::Command command_;
  std::mutex mutex_;
  std::optional<process::ChildProcess> child_;
  Usage usage_;
  std::chrono::nanoseconds earlier_cpu_time_{};  // Before the last restart.
};

}  // namespace http
