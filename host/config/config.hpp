#pragma once
// Loads and validates the config from the files and options that the user names.

#include <string>
#include <vector>

#include "model/build_settings.hpp"
#include "model/launch_settings.hpp"
#include "model/plan.hpp"
#include "model/policy.hpp"
#include "model/redactor.hpp"

namespace host {

struct PluginSource {
  std::string path;
  LaunchSettings launch;
  SourceLocation location;
  Names files;  ///< To archive with it, besides those that it declares itself.
};

struct Config {
  std::string name;
  std::string directory;  ///< Of the first file named.
  std::vector<PluginSource> plugins;
  Policy policy;
  BuildSettings build;
  Value tree;       ///< All files merged, with variables replaced. It holds secrets.
  Value variables;  ///< The environment variables that it read.
};

/// Redacts a config or a stored policy, but leaves its patterns, metric names and limits able to match.
[[nodiscard]] Value redact_policy(Value value, const Redactor& redactor);

/// Each source is a YAML file, a plugin or the name of a bundled plugin; later ones extend earlier ones.
/// The redactor learns the config's secrets, even if the config is then rejected.
/// With `is_built` false, the files that its plugins declare need not exist yet.
[[nodiscard]] Config load_config(const Names& sources, Redactor& redactor, bool is_built = true);

[[nodiscard]] Names list_bundled_plugins();

/// Reads the `NAME=VALUE` arguments of `option` into a map. A value in `[ ]` or `{ }` is YAML.
[[nodiscard]] Value read_settings(const Names& assignments, const std::string& option, Redactor& redactor);

[[nodiscard]] Sampling read_sampling(const Value& value);
[[nodiscard]] Load read_load(const Value& value);
[[nodiscard]] BuildSettings read_build_settings(const Value& value);

/// Returns `base` with the members of `changes` added or replaced.
[[nodiscard]] Value with_members(Value base, const Value& changes);

}  // namespace host
