#pragma once
// The experiments that inspect one scenario, and record nothing. Each throws an InputError unless the request selects
// exactly one result.

#include <optional>
#include <string>

#include "analysis/stacks.hpp"
#include "experiment/run_planning.hpp"
#include "model/explanation.hpp"

namespace host {

struct Profiles {
  std::string label;
  Profile current;
  std::optional<Profile> base;
  Names notes;  ///< How the baseline was selected.
};

/// Samples the timed part of the scenario for about `duration`, in turns with its baseline's if the request has one.
[[nodiscard]] Profiles profile_scenario(const RunRequest& request, Nanoseconds duration, ExperimentContext& context);

struct ExplanationOptions {
  Nanoseconds duration{};  ///< For which each variant is sampled.
  std::size_t function_count = 0;
  bool is_paired = false;              ///< The two results were measured together.
  std::optional<double> base_time_ns;  ///< As it was recorded. The profile is scaled to it.
};

/// Profiles the archived builds of two runs, each of which has been reduced to the one result.
[[nodiscard]] Explanation explain_result(const Run& base, const Run& current, const ExplanationOptions& options,
                                         RunRepository& repository, ExperimentContext& context);

/// Runs the scenario in one process under `tool`, with no timeout. A loop runs `iterations` times,
/// or else briefly. Returns its failed checks; throws if it cannot finish, or if the tool exits with a failure.
[[nodiscard]] Names debug_scenario(const RunRequest& request, const Names& tool,
                                   std::optional<std::uint64_t> iterations, ExperimentContext& context);

}  // namespace host
