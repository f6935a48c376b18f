#pragma once
// Loads the variant that a name on the command line stands for, and derives its jobs.

#include "experiment/experiment.hpp"
#include "experiment/prepared_config.hpp"

namespace host {

struct LoadedVariant {
  VariantPlan plan;                            ///< Its results are those that the config's plan lacks.
  std::optional<Run> recorded;                 ///< The run that it is, if it is one; its results sorted by scenario.
  std::vector<DirectoryBaseline> directories;  ///< Its plugins, if it is a build on disk.
};

/// Gives the variant an empty result for each selected scenario that it has and the config's plugins lack.
void add_own_scenarios(VariantPlan& plan, const PreparedConfig& prepared);

/// Loads a plugin, the plugins in a directory that are named like the config's, or a recorded run's archived builds.
[[nodiscard]] LoadedVariant load_variant(const std::string& reference, const std::string& history_path,
                                         const PreparedConfig& prepared, ExperimentContext& context);

/// Returns `job` with the variant's build and recorded parameters, and then `--against-set`; std::nullopt if the
/// variant lacks the scenario.
[[nodiscard]] std::optional<PlannedJobVariant> make_variant_job(const Job& job, const LoadedVariant& variant,
                                                                const PreparedConfig& prepared, Redactor& redactor);

/// Restores the archived builds that the results of `run` used, with their recorded environment.
[[nodiscard]] VariantPlan restore_variant(const Run& run, RunRepository& repository, ExperimentContext& context);

/// Returns the job that measures `result` of `run` again, with its recorded parameters and inputs.
[[nodiscard]] PlannedJobVariant restore_variant_job(const Run& run, const Result& result, const VariantPlan& variant,
                                                    Redactor& redactor);

}  // namespace host
