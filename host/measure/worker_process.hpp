#pragma once
// The host's handle on one worker process.

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "measure/dependencies.hpp"
#include "measure/execution_trace.hpp"
#include "measure/worker_connection.hpp"

namespace host {

/// Receives notifications while the host waits for a worker.
class WorkerMonitor {
 public:
  virtual ~WorkerMonitor() = default;
  /// Whole lines that a plugin printed.
  virtual void plugin_output(std::string_view lines) = 0;
  /// Called every 100 ms while a request is pending.
  virtual void waiting() = 0;
  /// An input whose credentials must be redacted from here on. Throws std::range_error if it cannot be searched.
  virtual void hide_credentials(const std::string& json) = 0;
};

/// What `WorkerOptions::layout` and `traces_code` need. Each is null if its option is not set.
struct WorkerFiles {
  std::shared_ptr<const LayoutDirectory> layout;
  std::shared_ptr<const CodeGraph> graph;
};

/// Destroying it terminates the process and its descendants, and waits for their clean-up.
class WorkerProcess final : public WorkerConnection {
 public:
  /// `timeout` bounds the total time that `send_request` waits.
  WorkerProcess(const Workspace& workspace, const Snapshot& snapshot, Nanoseconds timeout, WorkerMonitor& monitor,
                const WorkerOptions& options = {}, const WorkerFiles& files = {});
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() override;

  WorkerResponse send_request(const protocol::Message& request) override;
  std::string finish() override;
  [[nodiscard]] std::optional<ExecutedCode> read_executed_code() const override {
    return trace_ ? std::optional(trace_->read()) : std::nullopt;
  }

  /// Tells a worker that is waiting for another scenario to exit, and then does what `finish` does.
  std::string dismiss();
  void restart_timeout(Nanoseconds timeout);

  /// Waits for its tool to exit, within the time-out, and returns the wait status.
  int wait_for_tool();

 private:
  bool wait_until_readable(int descriptor, Nanoseconds timeout);
  void forward_output(bool is_final);
  protocol::WorkerExit terminate(Nanoseconds timeout);
  [[nodiscard]] WorkerFailure make_failure(const std::string& cause) const;

  WorkerMonitor& monitor_;
  Nanoseconds timeout_;
  DependencyLog dependency_log_;
  std::shared_ptr<const LayoutDirectory> layout_;
  std::optional<ExecutionTrace> trace_;
  Nanoseconds total_wait_{};
  std::optional<Child> supervisor_;
  Descriptor socket_;
  Descriptor supervisor_socket_;
  Descriptor output_;
  protocol::Channel channel_{-1};
  std::string partial_line_;
  std::string last_lines_;
};

/// Loads a plugin in a worker and lists its scenarios. Throws an InputError that says why it cannot be used.
[[nodiscard]] protocol::Catalog describe_plugin(const Workspace& workspace, const Snapshot& snapshot,
                                                WorkerMonitor& monitor);

}  // namespace host
