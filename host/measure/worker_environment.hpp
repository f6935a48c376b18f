#pragma once
// The environment variables that make a worker, and the programs that it starts, load a snapshot's libraries.

#include <map>
#include <string>

#include "measure/snapshot.hpp"

namespace host {

using EnvironmentVariables = std::map<std::string, std::string>;

struct LinkerOptions {
  bool counts_allocations = false;
  bool uses_audit_module = true;  ///< Valgrind cannot follow the second C library that the module brings.
  bool preloads_sampler = false;
};

/// Returns the variables to set on top of the host's own.
[[nodiscard]] EnvironmentVariables build_worker_environment(const Snapshot& snapshot, LinkerOptions options);

}  // namespace host
