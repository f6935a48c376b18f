#include "experiment/experiment_context.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/recipe.hpp"
#include "config/yaml.hpp"
#include "json/json.hpp"
#include "measure/system_platform.hpp"
#include "platform/files.hpp"
#include "platform/signals.hpp"

namespace host {

ExperimentContext::ExperimentContext(Observer& observer, Redactor& redactor, const std::string& history_path)
    : observer_(observer),
      redactor_(redactor),
      platform_(make_system_platform(workspace_, *this)),
      measurement_context_{*platform_, redactor},
      input_scanner_({history_path, workspace_.directory()}, redactor) {
  defer_signals();
}

void ExperimentContext::add(ScenarioRegistry& registry, Snapshot snapshot) {
  build_directories_[snapshot.build.digest] = snapshot.directory;
  const std::string key = snapshot.build.digest + to_json(serialize_launch_settings(snapshot.build.launch));
  if (!catalogs_.contains(key)) catalogs_.emplace(key, describe_plugin(workspace_, snapshot, *this));
  registry.add(std::move(snapshot), catalogs_.at(key));
}

ScenarioRegistry ExperimentContext::load(const std::vector<PluginSource>& plugins) {
  std::vector<LiveBuild> builds;
  for (const PluginSource& plugin : plugins)
    builds.push_back({plugin.path, plugin.launch, plugin.location, plugin.files});
  return load(builds);
}

ScenarioRegistry ExperimentContext::load(const std::vector<LiveBuild>& builds) {
  ScenarioRegistry registry;
  for (const LiveBuild& build : builds) add(registry, take_snapshot(workspace_, build));
  return registry;
}

void ExperimentContext::add_inputs(ScenarioRegistry& registry, const std::string& plugin,
                                   const std::vector<InputCopy>& copies) {
  Snapshot& snapshot = registry.get_snapshot(plugin);
  extend_snapshot(workspace_, snapshot, copies);
  build_directories_[snapshot.build.digest] = snapshot.directory;
}

ScenarioRegistry ExperimentContext::restore(RunRepository& repository, const std::vector<Build>& builds) {
  const auto read_content = [&repository](const std::string& digest) { return repository.content(digest); };
  ScenarioRegistry registry;
  for (const Build& build : builds) add(registry, restore_snapshot(workspace_, build, read_content));
  return registry;
}

std::vector<Build> ExperimentContext::describe_builds(const ScenarioRegistry& registry) const {
  std::vector<Build> builds;
  for (const Snapshot& snapshot : registry.get_snapshots())
    builds.emplace_back(snapshot.build).launch = redact_launch_settings(snapshot.build.launch, redactor_);
  return builds;
}

std::string ExperimentContext::read_file_content(const Build& build, const BuildFile& file) const {
  return read_file(build_directories_.at(build.digest) + "/" + file.path);
}

Result ExperimentContext::make_empty_result(const Job& job) const {
  return {.scenario = job.name,
          .swept = redactor_.tree(job.swept),
          .plugin = job.descriptor.plugin,
          .shape = job.descriptor.shape,
          .recipe = to_yaml(redactor_.tree(write_recipe(make_recipe(job)))),
          .warnings = job.descriptor.warnings};
}

// A plugin that prints in its loop would otherwise fill the user's log with gigabytes.
void ExperimentContext::plugin_output(std::string_view lines) {
  constexpr std::size_t max_bytes = 1 << 20;
  const std::lock_guard lock(*measurement_context_.mutex);
  if (output_bytes_ > max_bytes) return;
  output_bytes_ += lines.size();
  observer_.plugin_output(redactor_(lines));
  if (output_bytes_ > max_bytes)
    observer_.plugin_output("bench-host: the plugins have printed over 1 MiB; the rest is not shown\n");
}

void ExperimentContext::waiting() {
  const std::lock_guard lock(*measurement_context_.mutex);
  if (on_waiting) on_waiting();
}

void ExperimentContext::hide_credentials(const std::string& json) {
  const std::lock_guard lock(*measurement_context_.mutex);
  get_process_redactor().learn(parse_json(json));
}

}  // namespace host
