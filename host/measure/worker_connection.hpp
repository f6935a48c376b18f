#pragma once
// The boundary between measurement logic and the operating system. Unit tests replace it with a fake.

#include <memory>
#include <variant>

#include "measure/code_fingerprint.hpp"
#include "protocol/channel.hpp"

namespace host {

/// The worker crashed, exited, timed out or violated the protocol. `message` continues "the scenario ...".
struct WorkerFailure {
  std::string message;
};

using WorkerResponse = std::variant<protocol::Message, WorkerFailure>;

/// Returns the message if it is of the `Expected` type, and otherwise a failure.
template <class Expected>
std::variant<Expected, WorkerFailure> extract_response(WorkerResponse response) {
  auto* message = std::get_if<protocol::Message>(&response);
  if (message == nullptr) return std::get<WorkerFailure>(std::move(response));
  if (auto* expected = std::get_if<Expected>(message)) return std::move(*expected);
  return WorkerFailure{protocol::describe_unexpected(Expected{}, *message)};
}

/// Identifies a process that serves one round of every job of a suite.
struct SharedProcessKey {
  std::size_t variant = 0;
  std::uint64_t round = 0;
};

/// Which of the programs that a worker starts log the files that they open, as it does.
enum class ChildFileLogging : std::uint8_t {
  none,
  dynamic_programs,  ///< Through a preloaded library.
  all_programs,      ///< Also through a seccomp filter, under which no program can gain privileges.
};

struct WorkerOptions {
  Names tool;                  ///< A profiler's or debugger's command, to which the worker's is appended.
  bool attached = false;       ///< Whether it shares the host's standard input.
  bool shares_output = false;  ///< Whether it writes directly to the host's outputs, and so without redaction.
  bool counts_allocations = false;
  std::uint32_t layout = 0;  ///< The number of its code layout; 0 for the code as it was linked.
  ChildFileLogging child_file_logging = ChildFileLogging::none;
  bool traces_code = false;  ///< Whether it records the functions that it executes.
  std::optional<SharedProcessKey> shared_process;
  std::string sample_file_path;  ///< If not empty, it and its child processes preload the sampler, which writes there.
};

/// One worker process. Destroying the connection terminates the process and its descendants.
class WorkerConnection {
 public:
  virtual ~WorkerConnection() = default;

  /// Sends `request` and waits for the response. Throws Interrupted.
  virtual WorkerResponse send_request(const protocol::Message& request) = 0;

  /// Waits for the exit of a worker that has sent its report. Returns the name of a clean-up command that failed, or
  /// an empty string.
  virtual std::string finish() = 0;

  /// Returns std::nullopt unless the worker was started with `traces_code`.
  [[nodiscard]] virtual std::optional<ExecutedCode> read_executed_code() const { return std::nullopt; }
};

/// Keeps the host, and the workers that it starts, on one CPU for the lifetime of this object. Waking another CPU
/// to start or end a process slows this one for many ms, at least on a virtual machine.
struct CpuAffinity {
  virtual ~CpuAffinity() = default;

  int home_cpu = -1;                       ///< Negative if the affinity could not be set.
  std::vector<std::int32_t> allowed_cpus;  ///< The affinity mask that a scenario gets back.
};

/// The memory that the processes of one job may have in all while it is measured beside others.
inline constexpr double max_concurrent_job_bytes = 3.0 * (1 << 30);

class MeasurementPlatform {
 public:
  virtual ~MeasurementPlatform() = default;

  /// `timeout` bounds the total time for which the connection waits for responses.
  virtual std::unique_ptr<WorkerConnection> start_worker(const Snapshot& snapshot, Nanoseconds timeout,
                                                         const WorkerOptions& options) = 0;
  virtual std::unique_ptr<CpuAffinity> pin_to_current_cpu() = 0;
  virtual ProcessTree inspect_process_tree(int pid) = 0;
  virtual bool has_generated_code(int pid) = 0;

  /// Returns the CPUs on which jobs may be measured at the same time: at most `max_count`, or as many as is safe.
  virtual std::vector<int> list_concurrent_cpus(std::optional<std::size_t> max_count) = 0;
  /// From here on, `pin_to_current_cpu` takes `cpu` for the current one in this thread.
  virtual void assign_cpu(int cpu) = 0;

  /// Returns true if instructions are to be counted by the processor, and false if by callgrind.
  virtual bool has_instruction_counter() { return true; }

  /// Reads a monotonic clock.
  virtual Nanoseconds read_clock() = 0;
  virtual void sleep_for(Nanoseconds duration) = 0;

  /// Returns the number of other runnable tasks per CPU.
  virtual double read_busy_share() = 0;
  virtual double time_reference_workload() = 0;
};

}  // namespace host
