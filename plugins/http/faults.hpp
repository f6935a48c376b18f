#pragma once

#include <atomic>
#include <bench/shapes.hpp>
#include <thread>
#include <vector>

#include "http/outage_log.hpp"
#include "http_client/service.hpp"

namespace http {

/// Carries out the parameter `fault`, on a thread of its own.
class FaultInjector {
 public:
  /// Rejects a fault that does not fit in the load, or that signals a service which the config does not start.
  FaultInjector(bench::AsyncLoad& load, Service& service);

  [[nodiscard]] bool has_faults() const { return !faults_.empty(); }
  [[nodiscard]] OutageLog& get_outages() { return outages_; }

  /// The faults' times count from `start_ns`.
  void start_faults(std::int64_t start_ns);
  /// Waits for the remaining faults, and reports `downtime` and the marks on the timeline.
  /// Returns false, and fails the result, if the service has not recovered.
  bool report_faults();

 private:
  struct Fault {
    std::chrono::nanoseconds offset;
    std::chrono::nanoseconds duration;  ///< For which the service stays stopped or down.
    std::string signal_name;            ///< Empty for a command.
    bench::Value command;
    bool uses_shell = false;
  };

  [[nodiscard]] Fault read_fault(const bench::Value& setting);
  [[nodiscard]] process::Command make_command(const Fault& fault);
  void signal_service(const Fault& fault, const std::stop_token& stop);
  void run_command(const Fault& fault, std::int64_t next_fault_ns, const std::stop_token& stop);

  bench::AsyncLoad& load_;
  Service& service_;
  std::vector<Fault> faults_;
  OutageLog outages_;
  std::atomic<bool> has_load_ended_ = false;
  std::jthread thread_;
};

}  // namespace http
