#pragma once
// Running the worker under a profiler or a debugger.

#include <sys/types.h>

#include <string>
#include <vector>

namespace host::worker {

/// Replaces this process with `tool`, whose last arguments are a worker that goes on with `serve_under_tool`.
[[noreturn]] void exec_tool(std::vector<std::string> tool, const std::string& scratch_directory, int supervisor_socket);
[[noreturn]] void serve_under_tool(char** argv);

/// Makes this process group the foreground of the terminal on standard input.
void set_foreground_group(pid_t group);

}  // namespace host::worker
