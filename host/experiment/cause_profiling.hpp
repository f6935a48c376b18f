#pragma once
// Profiles the regressions of a paired comparison, after their verdicts.

#include "experiment/experiment_context.hpp"
#include "profile/cause_analysis.hpp"

namespace host {

/// Gives a cause to each candidate's result that fails the gate because it takes more time or work. `jobs` are those
/// that `run` measured. Takes at most 1 s for each, and 10 s in all. Throws Interrupted.
void profile_regressions(const Run& run, const std::vector<std::vector<JobVariant>>& jobs, ExperimentContext& context);

/// `base` and `current` are the results whose cause is to be found.
[[nodiscard]] CauseOptions make_cause_options(const Result& base, const Result& current);

/// Returns the base's time as the comparison reports it.
[[nodiscard]] std::optional<double> find_base_time_ns(const ComparedResult& compared);

/// Returns true unless the result's rounds show that its variants had to run one after another.
[[nodiscard]] bool can_interleave_profile(const Job& job, const Result& result);

/// Adds a note if the time that a cause calls blocking may be another program's.
void add_child_process_note(Cause& cause, const ScenarioMetadata& metadata);

}  // namespace host
