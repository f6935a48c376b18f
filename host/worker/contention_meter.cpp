#include "worker/contention_meter.hpp"

#include <sys/wait.h>

#include <algorithm>

#include "worker/clock.hpp"
#include "worker/file_log.h"
#include "worker/ipc_endpoints.hpp"

namespace host::worker {
namespace {

/// Another task holds a CPU for longer than this.
constexpr double min_contention_ns = 400'000;

bool may_use_other_process(const std::set<std::string>& inherited_ipc_endpoints) {
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  siginfo_t status{};
  return has_created_socket() != 0 || children.ru_minflt != 0 ||
         waitid(P_ALL, 0, &status, WEXITED | WNOHANG | WNOWAIT) == 0 ||
         !std::ranges::includes(inherited_ipc_endpoints, list_ipc_endpoints());
}

}  // namespace

double compute_contention_ns(const ContentionEvidence& evidence) {
  constexpr double max_wakeup_ns = 100'000;  // Waking an idle CPU counts as a wait, and is the scenario's own cost.
  const auto wait_ns = static_cast<double>(evidence.usage.wait_ns);
  const double max_own_wait_ns =
      (evidence.thread_count - 1) * evidence.cpu_ns + max_wakeup_ns * static_cast<double>(evidence.usage.run_count);
  if (wait_ns <= max_own_wait_ns) return 0;
  const double batch_wait_ns = wait_ns - (evidence.wall_ns - evidence.batch_timed_ns);
  return std::max(std::min(batch_wait_ns, evidence.batch_timed_ns - evidence.batch_cpu_ns), 0.0);
}

void ContentionMeter::restart() {
  usage_ = read_run_queue_usage();
  batch_start_cpu_ns_ = restart_cpu_ns_ = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  batch_started_ns_ = restarted_ns_ = read_clock_ns();
}

void ContentionMeter::start_batch() {
  constexpr std::int64_t min_reading_interval_ns = 40'000;  // The CPU clock needs a system call.
  if (restarted_ns_ == 0 || read_clock_ns() - batch_started_ns_ < min_reading_interval_ns) return;
  batch_start_cpu_ns_ = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  batch_started_ns_ = read_clock_ns();
}

double ContentionMeter::finish_batch(double timed_ns, const std::set<std::string>& inherited_ipc_endpoints) {
  if (restarted_ns_ == 0 || timed_ns < min_contention_ns) return 0;
  const std::int64_t cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  ContentionEvidence evidence{.thread_count = get_peak_thread_count(),
                              .wall_ns = static_cast<double>(read_clock_ns() - restarted_ns_),
                              .cpu_ns = static_cast<double>(cpu_ns - restart_cpu_ns_),
                              .batch_timed_ns = timed_ns,
                              .batch_cpu_ns = static_cast<double>(cpu_ns - batch_start_cpu_ns_)};
  if (timed_ns - evidence.batch_cpu_ns < min_contention_ns) return 0;
  const RunQueueUsage before = usage_;
  restart();
  evidence.usage = {usage_.wait_ns - before.wait_ns, usage_.run_count - before.run_count};
  const double contention_ns = compute_contention_ns(evidence);
  return contention_ns > 0 && !may_use_other_process(inherited_ipc_endpoints) ? contention_ns : 0;
}

}  // namespace host::worker
