#pragma once
// Detects that a scenario can hand work to a process that it did not start, such as a local server.

#include <set>
#include <string>

namespace host::worker {

/// Returns an identifier for each socket, pipe and writable shared mapping that this process has open.
[[nodiscard]] std::set<std::string> list_ipc_endpoints();

}  // namespace host::worker
