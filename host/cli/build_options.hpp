#pragma once
// The options of the commands that build revisions of the user's project.

#include "cli/command.hpp"
#include "experiment/diff_planning.hpp"

namespace host::cli {

[[nodiscard]] Options make_build_options();

/// The request's revisions are the command's operands. `root` is the repository's.
[[nodiscard]] DiffRequest read_diff_request(const Invocation& invocation, const std::filesystem::path& root);

}  // namespace host::cli
