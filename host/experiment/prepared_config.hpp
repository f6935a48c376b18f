#pragma once

#include "config/jobs.hpp"
#include "experiment/experiment_context.hpp"
#include "experiment/request.hpp"

namespace host {

/// A request's config with its plugins loaded and its jobs listed.
struct PreparedConfig {
  PreparedConfig(const RunRequest& request, ExperimentContext& context)
      : PreparedConfig(request, load_config(request.sources, context.get_redactor()), context) {}

  PreparedConfig(const RunRequest& request, Config loaded_config, ExperimentContext& context)
      : config(std::move(loaded_config)),
        settings(read_settings(request.settings, "--set", context.get_redactor())),
        against_settings(read_settings(request.against_settings, "--against-set", context.get_redactor())) {
    if (config.plugins.empty()) throw InputError(request.sources.front() + " names no plugins; add `plugins: [...]`");
    registry = context.load(config.plugins);
    plan = plan_jobs(config, registry.get_descriptors(), settings, request.selection);
  }

  Config config;
  Value settings;
  Value against_settings;
  ScenarioRegistry registry;
  Plan plan;
};

}  // namespace host
