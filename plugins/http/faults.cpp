#include "http/faults.hpp"

#include <algorithm>
#include <condition_variable>
#include <csignal>

#include "http_client/client.hpp"
#include "launch/command_line.hpp"
#include "launch/settings.hpp"
#include "process/process_tree.hpp"

namespace http {
namespace {

using namespace std::chrono_literals;

const std::map<std::string, int> fault_signals{{"KILL", SIGKILL}, {"STOP", SIGSTOP}, {"TERM", SIGTERM}};

/// Returns false if a stop was requested before `time_ns`.
bool sleep_until(std::int64_t time_ns, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::nanoseconds(time_ns - read_clock_ns()),
                                         [] { return false; });
  return !stop.stop_requested();
}

}  // namespace

FaultInjector::FaultInjector(bench::AsyncLoad& load, Service& service) : load_(load), service_(service) {
  for (const bench::Value& setting : launch::list_items(load.param("fault"))) {
    const Fault fault = read_fault(setting);
    if (!faults_.empty() && fault.offset <= faults_.back().offset + faults_.back().duration)
      setting["at"].reject("must be later than the end of the fault before it");
    faults_.push_back(fault);
  }
}

FaultInjector::Fault FaultInjector::read_fault(const bench::Value& setting) {
  launch::reject_unknown_keys(setting, {"at", "signal", "for", "run", "shell"});
  if (!setting["at"]) setting.reject("needs `at`, the time of the fault, such as 500ms");
  Fault fault{setting["at"].as<std::chrono::nanoseconds>(), setting["for"].value_or(0ns),
              setting["signal"].value_or(""), setting["run"], setting["shell"].value_or(false)};
  if (fault.signal_name.empty() == !fault.command) setting.reject("needs exactly one of `signal` and `run`");
  const std::chrono::nanoseconds load_duration(load_.plan().total_duration_ns);
  if (fault.offset + fault.duration >= load_duration) {
    setting[fault.offset < load_duration ? "for" : "at"].reject("must end before the load's duration of " +
                                                                bench::detail::to_text(load_duration) + " does");
  }
  if (fault.command) {
    if (setting["for"]) setting["for"].reject("is for a signal, not a command");
    (void)make_command(fault);
    return fault;
  }
  if (fault.signal_name.starts_with("SIG")) fault.signal_name.erase(0, 3);
  if (!fault_signals.contains(fault.signal_name)) setting["signal"].reject("must be KILL, TERM or STOP");
  if (!service_.is_managed())
    setting["signal"].reject("needs the parameter service: only a service that the config starts is signalled");
  if (fault.signal_name == "STOP" && fault.duration == 0ns)
    setting["signal"].reject("needs `for`, the length of the pause");
  return fault;
}

process::Command FaultInjector::make_command(const Fault& fault) {
  launch::LaunchEnvironment environment{.placeholder_values = service_.get_placeholder_values(),
                                        .uses_shell = fault.uses_shell};
  if (service_.is_managed()) environment.placeholder_values["pid"] = std::to_string(service_.list_processes().front());
  process::Command command = launch::read_command(fault.command, environment).command;
  command.output_file = "/dev/null";
  return command;
}

void FaultInjector::start_faults(std::int64_t start_ns) {
  const auto inject_faults = [this, start_ns](const std::stop_token& stop) {
    for (auto fault = faults_.begin(); fault != faults_.end() && sleep_until(start_ns + fault->offset.count(), stop);
         ++fault) {
      if (service_.is_managed()) {
        // The restart would otherwise hide a crash.
        load_.check(service_.is_running(), "the service is running when a fault is due");
        service_.sample_usage();
      }
      const std::int64_t next_fault_ns =
          fault + 1 != faults_.end() ? start_ns + (fault + 1)->offset.count() : INT64_MAX;
      fault->command ? run_command(*fault, next_fault_ns, stop) : signal_service(*fault, stop);
    }
  };
  if (has_faults())
    thread_ =
        std::jthread([this, inject_faults](const std::stop_token& stop) { load_.guard([&] { inject_faults(stop); }); });
}

void FaultInjector::signal_service(const Fault& fault, const std::stop_token& stop) {
  constexpr auto exit_timeout = 30s;
  const int signal_number = fault_signals.at(fault.signal_name);
  const std::vector<pid_t> pids = service_.list_processes();
  const std::int64_t fault_ns = read_clock_ns();
  outages_.begin_fault(fault.signal_name, fault_ns, false);
  for (const pid_t pid : pids) kill(pid, signal_number);
  if (signal_number == SIGSTOP) {
    sleep_until(fault_ns + fault.duration.count(), stop);
    outages_.end_fault(0, read_clock_ns());
    for (const pid_t pid : pids) kill(pid, SIGCONT);
    return;
  }
  for (const pid_t pid : pids) {
    if (!process::wait_for_exit(pid, exit_timeout))
      load_.error("its service did not exit within 30 s of SIG" + fault.signal_name);
  }
  outages_.end_fault(read_clock_ns(), 0);
  if (sleep_until(fault_ns + fault.duration.count(), stop)) service_.restart();
}

void FaultInjector::run_command(const Fault& fault, std::int64_t next_fault_ns, const std::stop_token& stop) {
  constexpr std::int64_t poll_interval_ns = 1'000'000;
  const process::Command command = make_command(fault);
  outages_.begin_fault("command", read_clock_ns(), true);
  process::ChildProcess child(command);
  if (const int status = child.wait(); status != 0)
    load_.error("its fault's command exited with status " + std::to_string(status) + ": " + child.read_error_tail());
  outages_.end_fault(read_clock_ns(), 0);
  // The service may exit some time after a command that has signalled it.
  while (service_.is_managed() && outages_.get_recovery_ns() == INT64_MAX && read_clock_ns() < next_fault_ns &&
         !has_load_ended_) {
    if (!service_.is_running()) return service_.restart();
    if (!sleep_until(read_clock_ns() + poll_interval_ns, stop)) return;
  }
}

bool FaultInjector::report_faults() {
  if (!has_faults()) return true;
  has_load_ended_ = true;
  thread_.join();
  std::int64_t downtime_ns = 0;
  bool has_recovered = true;
  for (const Outage& outage : outages_.list_outages()) {
    has_recovered = has_recovered && outage.has_ended;
    downtime_ns = std::max(downtime_ns, outage.end_ns - outage.start_ns);
    load_.mark(outage.name, outage.fault_ns, (outage.has_ended ? outage.end_ns : read_clock_ns()) - outage.fault_ns);
  }
  if (load_.check(
          has_recovered, "the service recovers from each fault",
          "no step succeeded between a fault and the end of the load; if it needs longer, raise load.duration")) {
    load_.metric("downtime", downtime_ns, "ns");
  }
  return has_recovered;
}

}  // namespace http
