#include "runtime/sessions/job.hpp"

#include <stdexcept>

namespace runtime {
namespace {

constexpr std::string_view checkpoint_kind = "checkpoint";

/// As an event's payload: the archive's name on one line, then the state.
struct Checkpoint {
  int parts_done = 0;
  std::string archive;
  std::string state;
};

Checkpoint last_checkpoint(const Claim& claim) {
  Checkpoint last;
  for (const Event& event : all_events(claim.store, claim.lease.session)) {
    if (event.kind != checkpoint_kind) continue;
    const auto name_end = event.payload.find('\n');
    last = {last.parts_done + 1, event.payload.substr(0, name_end), event.payload.substr(name_end + 1)};
  }
  return last;
}

}  // namespace

void Job::operator()(const Claim& claim) const {
  reached("claimed");
  // The token in each name keeps a worker that lost its lease away from its successor's files.
  const std::string name = "session" + std::to_string(claim.lease.session) + "-" + std::to_string(claim.lease.token);
  Checkpoint last = last_checkpoint(claim);

  std::unique_ptr<Workspace> workspace;
  if (last.parts_done == 0) {
    workspace = host.provision(name);
  } else {
    reached("restoring");
    workspace = host.restore(name, checkpoints + "/" + last.archive);
    reached("restored");
    if (workspace->run({"cat", "state"}) != last.state) {
      throw std::runtime_error(last.archive + " does not hold the state that was checkpointed");
    }
  }
  reached("provisioned");
  claim.move_to(State::running);
  reached("running");

  while (last.parts_done < parts) {
    const std::string part = std::to_string(++last.parts_done);
    last.state = workspace->run({"sh", "-c", R"(printf '%s\n' "$1" >>state && cat state)", "sh", part + " " + worker});
    reached("worked-" + part);
    last.archive = name + "-part" + part + ".tar";
    workspace->checkpoint(checkpoints + "/" + last.archive);
    reached("archived-" + part);
    claim.append(checkpoint_kind, last.archive + "\n" + last.state);
    reached("checkpointed-" + part);
  }
  claim.move_to(State::completed, last.state);
  reached("completed");
}

}  // namespace runtime
