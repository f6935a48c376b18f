#pragma once
// What CMake's file API and CTest say about a configured build directory.

#include <filesystem>

#include "model/build_settings.hpp"

namespace host {

struct BuildTarget : TargetSettings {
  std::filesystem::path path;  ///< Of the program or library that it builds.
  bool is_benchmark = false;
};

/// Asks the next configuration of `build_directory` for the replies that the functions below read.
void request_cmake_replies(const std::filesystem::path& build_directory);

/// Returns the programs and shared libraries. A benchmark that has a test gets that test's arguments and directory.
[[nodiscard]] std::vector<BuildTarget> read_cmake_targets(const std::filesystem::path& build_directory);

/// Returns the names of the boolean cache entries that are off.
[[nodiscard]] Names list_disabled_options(const std::filesystem::path& build_directory);

}  // namespace host
