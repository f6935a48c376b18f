#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "store/history.hpp"

namespace host {

/// A run is deleted only if it exceeds every limit that is set.
struct Retention {
  std::optional<std::size_t> newest;  ///< Of each config's complete runs.
  std::optional<Nanoseconds> age;
  std::set<std::int64_t> baseline_ids;  ///< These runs are never deleted.
};

/// The runs that are beyond the retention. Labelled runs, and those still running, never are.
[[nodiscard]] std::vector<RunHeader> list_expired_runs(History& history, const Retention& retention);

/// Deletes the runs, all or none, with the archived code that only they used, and shrinks the file.
void delete_runs(History& history, const std::vector<RunHeader>& runs);

}  // namespace host
