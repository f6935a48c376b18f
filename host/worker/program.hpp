#pragma once
// A plugin that is a program cannot be loaded. The worker executes it, with a copy of the worker preloaded.

#include <string>

namespace host::worker {

/// The variables that pass the arguments of `serve` to the preloaded worker.
inline constexpr const char* scratch_variable = "BENCH_WORKER_SCRATCH";
inline constexpr const char* socket_variable = "BENCH_WORKER_SOCKET";

[[noreturn]] void exec_program(const std::string& path, const std::string& scratch_directory, int supervisor_socket);

/// Returns the layout's copy of the plugin at `path`, or `path` if this process has no layout.
[[nodiscard]] std::string find_plugin_layout(const std::string& path);

}  // namespace host::worker
