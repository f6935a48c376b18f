#pragma once
// The worker's implementation of the ABI's host functions.

#include <bench/abi.h>

#include <deque>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "protocol/channel.hpp"
#include "worker/recorder.hpp"

namespace host::worker {

/// The state that all threads of this process's scenario share.
struct ScenarioRuntime {
  ScenarioRuntime(protocol::Start start_request, std::string scratch_path, int supervisor_socket,
                  decltype(bench_host::offer) offer);

  const protocol::Start start;
  const std::string scratch_directory;
  const protocol::Channel supervisor;
  const bench_host api;
  const std::set<std::string> inherited_ipc_endpoints;  ///< Those that were open before the plugin was loaded.
  Recorder recorder;
  std::vector<const bench_value*> params;
  std::deque<std::string> fixture_directories;
  std::recursive_mutex mutex;  ///< For `supervisor` and fixtures.

 private:
  const bench_value* convert_to_abi_value(const protocol::ParamNode& node);

  std::deque<bench_value> values_;
  std::deque<std::vector<const bench_value*>> item_lists_;
};

}  // namespace host::worker
