#include "experiment/diff_planning.hpp"

#include <fmt/format.h>

#include <set>

#include "experiment/revision_build.hpp"
#include "experiment/run_planning.hpp"
#include "protocol/child_variables.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

void override_build_settings(BuildSettings& settings, const BuildSettings& overrides) {
  settings.cmake_arguments.insert(settings.cmake_arguments.end(), overrides.cmake_arguments.begin(),
                                  overrides.cmake_arguments.end());
  if (!overrides.source_directory.empty()) settings.source_directory = overrides.source_directory;
  if (overrides.target_defaults.arguments) settings.target_defaults.arguments = overrides.target_defaults.arguments;
  if (overrides.target_defaults.working_directory)
    settings.target_defaults.working_directory = overrides.target_defaults.working_directory;
  if (overrides.targets.empty()) return;
  std::vector<TargetSettings> targets;
  for (const TargetSettings& target : overrides.targets) {
    const TargetSettings* configured = find_named(settings.targets, target.name);
    targets.push_back(configured != nullptr ? *configured : target);
  }
  settings.targets = std::move(targets);
}

/// Removes each program that was only discovered, and that lists no scenarios in either revision, as one that needs
/// arguments does. Returns a note for each. Throws an InputError if that leaves none.
Names remove_unusable_programs(RevisionBuild& base, RevisionBuild& current, ExperimentContext& context) {
  const auto find_error = [&](const PluginSource& plugin) -> std::optional<std::string> {
    try {
      (void)context.load(std::vector{plugin});
      return std::nullopt;
    } catch (const InputError& error) {
      return error.what();
    }
  };
  Names notes;
  for (const PluginSource& plugin : std::vector(current.plugins)) {
    const std::string name = fs::path(plugin.path).stem();
    const auto has_name = [&](const PluginSource& other) { return fs::path(other.path).stem() == name; };
    const auto counterpart = std::ranges::find_if(base.plugins, has_name);
    const auto error = counterpart != base.plugins.end() ? find_error(plugin) : std::nullopt;
    if (!error || !find_error(*counterpart)) continue;
    const std::string remedy = fmt::format("If it needs arguments, pass --target {} --args TEXT", name);
    if (current.plugins.size() == 1) throw InputError(fmt::format("{}. {}", *error, remedy));
    notes.push_back(
        fmt::format("{} was not measured, because it fails in both revisions: {}. {}.", name, *error, remedy));
    base.plugins.erase(counterpart);
    std::erase_if(current.plugins, has_name);
  }
  return notes;
}

/// Puts the plugin's name before the scenarios of each plugin that, in either revision, shares a name with another.
void separate_scenario_names(RevisionBuild& base, RevisionBuild& current, ExperimentContext& context) {
  std::map<std::string, std::set<std::string>> plugins_by_scenario;
  for (const RevisionBuild* build : {&base, &current}) {
    if (build->plugins.size() < 2) continue;
    for (const PluginSource& plugin : build->plugins) {
      const ScenarioRegistry registry = context.load(std::vector{plugin});
      for (const ScenarioDescriptor& descriptor : registry.get_descriptors())
        plugins_by_scenario[fmt::format("{}{}", build == &base, descriptor.name)].insert(descriptor.plugin);
    }
  }
  std::set<std::string> clashing_plugins;
  for (const auto& [scenario, plugins] : plugins_by_scenario) {
    if (plugins.size() > 1) clashing_plugins.insert(plugins.begin(), plugins.end());
  }
  for (RevisionBuild* build : {&base, &current}) {
    for (PluginSource& plugin : build->plugins) {
      const std::string name = fs::path(plugin.path).stem();
      if (clashing_plugins.contains(name)) set_default_variable(plugin, protocol::name_prefix_variable, name + ":");
    }
  }
}

/// A misspelt name must not leave a suite unmeasured. One revision may lack it, if the other added or removed it.
void require_requested_plugins(const Config& config, const RevisionBuild& base, const RevisionBuild& current) {
  const auto get_stem = [](const PluginSource& plugin) { return fs::path(plugin.path).stem(); };
  for (const PluginSource& plugin : config.plugins) {
    if (std::ranges::count(base.plugins, get_stem(plugin), get_stem) +
            std::ranges::count(current.plugins, get_stem(plugin), get_stem) ==
        0)
      throw InputError(plugin.location, fmt::format("neither revision has a target that builds {}",
                                                    fs::path(plugin.path).filename().string()));
  }
  const std::size_t requested_count =
      config.build.targets.empty() ? config.build.outputs.size() : config.build.targets.size();
  if (!config.plugins.empty() || std::max(base.plugins.size(), current.plugins.size()) >= requested_count) return;
  Names found;
  for (const PluginSource& plugin : current.plugins) found.push_back(get_stem(plugin));
  throw InputError(fmt::format("of the {} that were named, the project builds only {}",
                               format_count(requested_count, "target"), join(found)));
}

void map_param_directories(Job& job, const RevisionBuild& build) {
  for (Param& param : job.params) param.directory = build.map_path(param.directory);
}

}  // namespace

ExperimentPlan plan_diff(const DiffRequest& request, const fs::path& root, const CacheEntry& cache,
                         ExperimentContext& context) {
  constexpr std::size_t short_hash_length = 7;
  const auto [base_revision, revision] = resolve_revisions(root, request.revisions);
  Config config = load_config(request.run.sources, context.get_redactor(), false);
  override_build_settings(config.build, request.build);
  if (config.name.empty()) config.name = "diff";

  // The slots' names have one length, so that both builds' strings of source paths do.
  RevisionBuild current =
      build_revision(root, revision, cache, revision.is_working_tree ? "work" : "head", config, context);
  RevisionBuild base = build_revision(root, base_revision, cache, "base", config, context);
  require_requested_plugins(config, base, current);
  const bool is_discovered = config.plugins.empty() && config.build.targets.empty() && config.build.outputs.empty();
  const Names notes = is_discovered ? remove_unusable_programs(base, current, context) : Names{};
  separate_scenario_names(base, current, context);
  if (current.plugins.empty()) throw InputError(revision.description + " builds none of the config's plugins");

  config.plugins = current.plugins;
  PreparedConfig prepared(request.run, std::move(config), context);
  const std::vector<Job> unmapped_jobs = prepared.plan.jobs;
  for (Job& job : prepared.plan.jobs) map_param_directories(job, current);
  ExperimentPlan plan = plan_candidate(request.run, prepared, context, Recording::on);
  plan.run.commit = revision.commit;
  plan.run.dirty = revision.is_working_tree && !run_git(root, {"status", "--porcelain"}).empty();

  LoadedVariant baseline{.plan = {.registry = context.load(base.plugins)}};
  baseline.plan.variant.notes = notes;
  baseline.plan.variant.commit = base_revision.commit;
  baseline.plan.variant.description =
      fmt::format("{} ({})", base_revision.description, base_revision.commit.substr(0, short_hash_length));
  if (base_revision.commit == revision.commit && !plan.run.dirty)
    baseline.plan.variant.notes.emplace_back(
        "Both sides have the same sources. To compare with the last commit's parent, run `bench-host diff HEAD~1`.");
  add_own_scenarios(baseline.plan, prepared);
  add_baseline(plan, std::move(baseline), request.run, prepared, context.get_redactor());
  for (std::size_t index = 0; index < plan.jobs.size(); ++index) {
    if (plan.jobs[index].size() == 1) continue;
    Job& job = plan.jobs[index].back().job;
    job.params = unmapped_jobs[index].params;
    map_param_directories(job, base);
  }
  return plan;
}

}  // namespace host
