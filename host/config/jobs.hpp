#pragma once
// Expands a config and its plugins' scenarios into the list of jobs to measure.

#include <string>
#include <vector>

#include "config/config.hpp"

namespace host {

/// One assignment of a parameter, with the scenarios that it applies to.
struct ParamUse {
  Value param;
  Names scenarios;
};

struct Plan {
  std::vector<Job> jobs;
  Selection selection;
  std::vector<ParamUse> param_uses;  ///< At least one scenario of each must read its parameter.
};

/// `settings` are the command line's parameters, and `selection` its filters and shard.
/// Throws an InputError for a pattern that matches nothing.
[[nodiscard]] Plan plan_jobs(const Config& config, const std::vector<ScenarioDescriptor>& descriptors,
                             const Value& settings, Selection selection);

/// Returns true if the config's `include` and `exclude` select a scenario of this name.
[[nodiscard]] bool is_selected(const Config& config, const std::string& name);

/// The job with other values for some parameters. It keeps its identity.
[[nodiscard]] Job with_settings(Job job, const Value& settings);

/// The same, for the values in which one variant differs from the others.
[[nodiscard]] Job vary_params(Job job, const Value& settings);

}  // namespace host
