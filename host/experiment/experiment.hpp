#pragma once
// The one orchestration of measurement. Each command that measures makes an ExperimentPlan, and calls run_experiment.

#include <exception>
#include <functional>

#include "config/jobs.hpp"
#include "experiment/experiment_context.hpp"
#include "experiment/input_restorer.hpp"

namespace host {

struct VariantPlan {
  /// Its role and source. Results that it already has are not measured: they are scenarios that only it offers.
  Variant variant;
  ScenarioRegistry registry;
  /// The parameters that at least one of their scenarios must read; checked once every job has had a round.
  std::vector<ParamUse> param_uses;
};

/// What one variant runs for a job.
struct PlannedJobVariant {
  std::size_t variant = 0;  ///< An index into `ExperimentPlan::variants`.
  Job job;
  InputOrigin inputs;
};

/// The variants that are measured together. If the run has a candidate, that is the first.
using PlannedJob = std::vector<PlannedJobVariant>;

struct ExperimentPlan {
  Run run;  ///< Its header, config, policy and selection, and what its environment has besides the machine.
  std::vector<VariantPlan> variants;
  std::vector<PlannedJob> jobs;
  SchedulingOptions scheduling;
  std::optional<std::string> history_path;  ///< Where to record the run; absent if it is not recorded.

  bool profiles_regressions = true;  ///< Whether each result that fails the gate by being slower gets its cause.

  /// If set, this runs once for each job in place of sampling, and returns the metadata of each variant's scenario.
  std::function<std::vector<ScenarioMetadata>(const std::vector<JobVariant>&)> run_instrumented;
};

struct ExperimentResult {
  Run run;
  /// What interrupted the experiment. `run` holds what was measured until then.
  std::exception_ptr interruption;
};

/// Measures, and records the run if the plan says so. Throws, and records nothing, if it cannot begin or if an
/// InputError arises at any time. The plan's registries must have been loaded by `context`.
[[nodiscard]] ExperimentResult run_experiment(ExperimentPlan plan, ExperimentContext& context);

}  // namespace host
