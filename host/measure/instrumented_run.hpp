#pragma once
// One process of a scenario whose timings do not count: for its counters, a profile or a debugger.

#include <optional>

#include "measure/worker_connection.hpp"

namespace host {

/// How much of a loop it runs. A trial runs once, and a load for `limit`.
struct InstrumentedRunPlan {
  std::uint64_t round = 0;
  std::uint64_t warmup = 0;                 ///< Operations.
  std::optional<std::uint64_t> operations;  ///< It ends when this or `limit` is reached.
  std::optional<Nanoseconds> limit;
};

/// Returns the worker's report, however the scenario ended, and sets `plan.operations` to the number that it ran.
/// Throws Interrupted.
[[nodiscard]] std::variant<protocol::Report, WorkerFailure> run_instrumented(WorkerConnection& worker,
                                                                             const Snapshot& snapshot, const Job& job,
                                                                             protocol::InstrumentationMode mode,
                                                                             InstrumentedRunPlan& plan);

}  // namespace host
