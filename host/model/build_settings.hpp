#pragma once
// How `diff` builds a project and starts its benchmarks.

#include <optional>

#include "model/names.hpp"

namespace host {

struct TargetSettings {
  std::string name;
  std::optional<std::string> arguments;
  std::optional<std::string> working_directory;  ///< Absolute, or relative to the repository's root.
};

struct BuildSettings {
  std::string source_directory;  ///< Relative to the repository's root.
  Names cmake_arguments;
  std::vector<TargetSettings> targets;  ///< Empty for every benchmark target.
  TargetSettings target_defaults;
  std::string command;  ///< A shell command that builds in place of CMake.
  Names outputs;        ///< What `command` builds, relative to `source_directory`.
};

}  // namespace host
