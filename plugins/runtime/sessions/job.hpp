#pragma once
// The work of a session, written so that another worker can resume it after any step.

#include "runtime/sessions/worker.hpp"
#include "runtime/sessions/workspace.hpp"

namespace runtime {

/// Each part adds the line "PART WORKER" to the workspace's file `state`, and is checkpointed. A checkpoint counts once
/// its event is in the stream. The final state is the payload of the event "completed".
///
/// The steps are claimed, restored (from a checkpoint), provisioned, running, then worked-N, archived-N and
/// checkpointed-N for each part that is left, and completed. "restoring" precedes a restore.
struct Job {
  static constexpr int parts = 2;

  ExecutionHost host;
  std::string checkpoints;  ///< A directory that all workers share.
  std::string worker;
  Observer reached;

  void operator()(const Claim& claim) const;
};

}  // namespace runtime
