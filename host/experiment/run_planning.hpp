#pragma once
// Plans the experiments that measure a config's jobs, alone or against a baseline.

#include "experiment/variant_loading.hpp"

namespace host {

enum class Recording : std::uint8_t { off, on };

[[nodiscard]] ExperimentPlan plan_run(const RunRequest& request, ExperimentContext& context, Recording recording);

/// The two steps of `plan_run`.
[[nodiscard]] ExperimentPlan plan_candidate(const RunRequest& request, PreparedConfig& prepared,
                                            ExperimentContext& context, Recording recording);
void add_baseline(ExperimentPlan& plan, LoadedVariant loaded, const RunRequest& request, const PreparedConfig& prepared,
                  Redactor& redactor);

/// Returns the jobs that `plan_run` would plan, with credentials hidden.
[[nodiscard]] std::vector<Job> list_jobs(const RunRequest& request, ExperimentContext& context);

/// Returns a recorded plan that has its run's description, and no variants or jobs.
[[nodiscard]] ExperimentPlan make_empty_plan(const RunRequest& request, const Config& config, const Redactor& redactor);

/// Returns a use for each of the command line's `settings`, which one of the jobs must read.
[[nodiscard]] std::vector<ParamUse> list_setting_uses(const Value& settings, const std::vector<Job>& jobs);

}  // namespace host
