#pragma once

#include <vector>

#include "protocol/messages.hpp"

namespace host::worker {

/// Gives the run-time linker's variables the values that child processes need. This process has already read them.
/// Children keep the audit module if one of `params` mentions LD_LIBRARY_PATH, which may replace the snapshot's.
void apply_child_environment(const std::vector<protocol::ParamNode>& params);

}  // namespace host::worker
