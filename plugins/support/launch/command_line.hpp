#pragma once
// Converts a setting such as `run: tool --input {{case.file}}` to a process::Command.

#include <bench/context.hpp>
#include <string>
#include <vector>

#include "launch/placeholders.hpp"
#include "process/child_process.hpp"

namespace launch {

struct LaunchEnvironment {
  StringMap placeholder_values;   ///< `files` is the directory of the plugin's declared files.
  StringMap variables;            ///< Added to the environment.
  std::string working_directory;  ///< Empty: the directory of the config that defines the setting.
  bool uses_shell = false;
};

struct CommandLine {
  process::Command command;  ///< The first argument is a path, and the input is /dev/null.
  bool is_archived = false;  ///< True if it runs or names a declared file, which is archived.
};

/// The setting is a line, or a list of words. A bare program name is looked up among the declared files, then on PATH.
[[nodiscard]] CommandLine read_command(const bench::Value& setting, const LaunchEnvironment& launch_environment);

/// Returns the absolute path of `name` on PATH, or an empty string.
[[nodiscard]] std::string find_on_path(const std::string& name);

}  // namespace launch
