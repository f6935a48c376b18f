#pragma once

#include <bench/abi.h>

#include <string>
#include <vector>

#include "protocol/messages.hpp"

namespace host::worker {

struct Plugin {
  protocol::Catalog catalog;
  std::vector<bench_scenario> scenarios;  ///< Members that the plugin's ABI lacks are zero.
};

/// Reads a plugin's table. On failure, sets `catalog.error`.
/// Unless `only_name` is empty, it lists only that scenario, so a round's cost does not grow with the suite.
[[nodiscard]] Plugin read_plugin(const bench_plugin& table, const std::string& only_name);

/// Loads a plugin, which is never unloaded; an empty `path` stands for this program. On failure, sets `catalog.error`.
[[nodiscard]] Plugin load_plugin(const std::string& path, const bench_host& api, const std::string& only_name);

/// Returns the part of the host's `name` under which the plugin registers the scenario.
[[nodiscard]] const char* skip_name_prefix(const std::string& name);

}  // namespace host::worker
