#pragma once
// Plans the experiments of `bench-host rank`.

#include "experiment/experiment.hpp"
#include "experiment/request.hpp"

namespace host {

/// All entries of a loop are alive at once.
inline constexpr std::size_t max_ranking_entries = 64;

/// Ranks `references`: plugins, directories or recorded runs. With `request.sources`, each runs that config's jobs, as
/// a baseline would. Without, each runs the jobs of a recorded run, or else its own scenarios with default settings.
[[nodiscard]] ExperimentPlan plan_build_ranking(const RunRequest& request, const Names& references,
                                                ExperimentContext& context);

/// Ranks the values of one parameter. `assignment` is NAME=VALUE,VALUE,...
[[nodiscard]] ExperimentPlan plan_parameter_ranking(RunRequest request, const std::string& assignment,
                                                    ExperimentContext& context);

/// Ranks the scenarios that match `pattern`, at equal swept values.
[[nodiscard]] ExperimentPlan plan_scenario_ranking(const RunRequest& request, const std::string& pattern,
                                                   ExperimentContext& context);

}  // namespace host
