#pragma once
// Joins the shards that several machines measured into one run.

#include <string>

#include "model/run.hpp"

namespace host {

/// Equal for the shards of one run, and for a run that was joined from some of them: they have the same config's name,
/// commit, label, batch, policy, number of shards, scenarios, plugins and baseline.
[[nodiscard]] std::string compute_shard_group_key(const Run& run);

/// Returns a joined run with this shard's group key and no shards.
[[nodiscard]] Run make_empty_join(const Run& shard);

[[nodiscard]] bool lacks_shard(const Run& joined, int number);

/// The run must lack this shard. Its uuid changes, and follows from those of its shards.
void join_shard(Run& joined, Run shard);

}  // namespace host
