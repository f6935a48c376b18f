#pragma once
// The settings with which a plugin's worker processes start.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/value.hpp"

namespace host {

class Redactor;

struct LaunchVariable {
  std::string name;
  Value value;  ///< A scalar. It keeps its type, because the stored form tells `1` from `"1"`.
};

/// A plugin's `env` and `preload` in the config.
struct LaunchSettings {
  std::vector<LaunchVariable> env;  ///< In the config's order.
  Names preload;                    ///< Sonames or absolute paths.
  bool has_env_key = false;         ///< If true, `env` is serialized even when it is empty.

  /// Returns null if `env` does not set the variable `name`.
  [[nodiscard]] const LaunchVariable* find_variable(std::string_view name) const;
  /// Returns an empty string if `env` does not set the variable `name`.
  [[nodiscard]] std::string get_value(std::string_view name) const {
    const LaunchVariable* variable = find_variable(name);
    return variable != nullptr ? variable->value.spelling() : "";
  }
  /// Returns `env` as a process receives it.
  [[nodiscard]] std::map<std::string, std::string> get_variables() const;
};

[[nodiscard]] Value serialize_launch_settings(const LaunchSettings& settings);
/// Both keys of `tree` are optional. Throws std::range_error if an item of `preload` is not text.
[[nodiscard]] LaunchSettings read_launch_settings(const Value& tree);
[[nodiscard]] LaunchSettings redact_launch_settings(const LaunchSettings& settings, const Redactor& redactor);

}  // namespace host
