#pragma once
// What a trial runs on: its own store, execution host and worker processes, none of which outlives it.

#include <bench/shapes.hpp>

#include "process/child_process.hpp"
#include "runtime/sessions/store.hpp"

namespace runtime {

struct TrialStore {
  StoreAddress address;
  std::unique_ptr<Store> store;
};

/// Makes a new schema in the store that the parameter `store` names, and reports `store_initialization`.
TrialStore create_store(bench::Trial& trial);

/// The `runtime-worker work` command for this store and the parameters `host`, `lease` and `heartbeat`.
std::vector<std::string> worker_command(bench::Trial& trial, const StoreAddress& address);

/// A real worker, which has connected to the store and is polling for sessions.
class WorkerProcess {
 public:
  WorkerProcess(std::vector<std::string> command, const std::string& name, const std::vector<std::string>& options);

  /// Waits for the next report of a step, and returns its time on the trial's clock. Empty if the worker ends first,
  /// and an exception if it fails.
  std::optional<std::int64_t> await(const std::string& step);
  /// Like `await`, for a step that must come.
  std::int64_t expect(const std::string& step);
  /// Waits for a heartbeat that comes after this call, which leaves the whole lease ahead and the store unlocked.
  void await_fresh_heartbeat();

  process::ChildProcess& process() { return child_; }

 private:
  std::string name_;
  process::ChildProcess child_;
};

}  // namespace runtime
