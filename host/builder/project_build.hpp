#pragma once
// Builds the benchmarks of a source tree.

#include "builder/build_command.hpp"
#include "builder/cmake_replies.hpp"

namespace host {

/// Returns the targets that the settings name or else every benchmark, and those whose file names, without extensions,
/// are in `required_stems`. Turns on an option that hides the benchmarks. Throws a BuildError, also if there is none.
[[nodiscard]] std::vector<BuildTarget> build_with_cmake(const BuildContext& context, const BuildSettings& settings,
                                                        const Names& required_stems, bool has_new_sources);

/// Runs the settings' build command, and returns those of its outputs that exist. Throws a BuildError.
[[nodiscard]] std::vector<BuildTarget> build_with_command(const BuildContext& context, const BuildSettings& settings);

}  // namespace host
