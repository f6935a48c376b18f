#pragma once
// The processes that clean up, however the host or a scenario ends. Neither loads a plugin.

#include <string>
#include <vector>

namespace host::worker {

/// Forks the worker and waits until it or the host exits. Then kills every process that the worker started, runs its
/// clean-up commands, removes its scratch directory (below `run_directory`), and tells the host how the worker ended.
/// `tool`, unless it is empty, is the command of a profiler or debugger under which the worker runs.
[[nodiscard]] int supervise_worker(const std::string& run_directory, const std::vector<std::string>& tool);

/// Removes `run_directory` once the host and all supervisors have exited.
[[nodiscard]] int guard_directory(const std::string& run_directory);

/// Runs `command`, and returns 0 if it succeeds. Kills it with its descendants if the host disconnects.
int supervise_command(const std::vector<std::string>& command);

}  // namespace host::worker
