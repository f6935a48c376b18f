#include "experiment/variant_loading.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "config/recipe.hpp"
#include "experiment/recorded_settings.hpp"
#include "experiment/resolver.hpp"

namespace host {
namespace {

LoadedVariant load_build(const std::string& path, const PreparedConfig& prepared, ExperimentContext& context) {
  LoadedVariant loaded;
  Variant& variant = loaded.plan.variant;
  variant.description = path;
  loaded.directories = find_baseline_plugins(path, prepared.config, variant.notes);
  std::vector<LiveBuild> builds;
  for (const DirectoryBaseline& directory : loaded.directories)
    builds.push_back(directory.describe_build(variant.notes));
  loaded.plan.registry = context.load(builds);
  add_own_scenarios(loaded.plan, prepared);
  return loaded;
}

void require_archived_code(const Run& run) {
  if (run.get_builds().empty()) throw InputError(run.get_description() + " has no archived code to measure");
}

/// Gives each build the `env` and `preload` that it was recorded with.
void restore_launches(std::vector<Build>& builds, const Config& config, Redactor& redactor, Names& notes) {
  const auto get_name = [](const PluginSource& plugin) { return std::filesystem::path(plugin.path).stem().string(); };
  for (Build& build : builds) {
    const auto current = std::ranges::find(config.plugins, build.name, get_name);
    const bool is_in_config = current != config.plugins.end();
    build.launch = restore_launch(build, is_in_config ? current->launch : LaunchSettings{}, redactor);
    const std::string note = fmt::format("The baseline's plugin {} has the env that it was recorded with.", build.name);
    if (is_in_config && build.launch.get_variables() != current->launch.get_variables() && !contains(notes, note))
      notes.push_back(note);
  }
}

LoadedVariant load_recorded_run(const std::string& reference, const std::string& history_path,
                                const PreparedConfig& prepared, ExperimentContext& context) {
  Redactor& redactor = context.get_redactor();
  BaselineQuery query{.config_name = prepared.config.name, .selections = {prepared.plan.selection}};
  std::set<std::string> planned_labels;
  for (const Job& job : prepared.plan.jobs) {
    query.results.push_back({job.name, format_result_label(job.name, redactor.tree(job.swept))});
    planned_labels.insert(query.results.back().label);
  }
  RunRepository repository(history_path);
  auto [run, notes] = repository.load_baseline(reference, query);
  require_archived_code(run);
  restore_launches(run.get_builds(), prepared.config, redactor, notes);

  LoadedVariant loaded{{{describe_recorded_variant(run)}, context.restore(repository, run.get_builds())}};
  Variant& variant = loaded.plan.variant;
  variant.notes = std::move(notes);
  for (const Result& result : run.get_results()) {
    if (planned_labels.contains(result.get_label()) || result.status == Status::skipped) continue;
    variant.results.push_back(
        {.scenario = result.scenario, .swept = result.swept, .plugin = result.plugin, .shape = result.shape});
  }
  std::ranges::stable_sort(run.get_results(), {}, &Result::scenario);
  loaded.recorded = std::move(run);
  return loaded;
}

/// Returns the result with this label, or else another of the scenario's sweep. The results are sorted by scenario.
const Result* find_recorded_result(const Run& run, const std::string& scenario, const std::string& label) {
  const auto results = std::ranges::equal_range(run.get_results(), scenario, {}, &Result::scenario);
  const auto exact = std::ranges::find(results, label, &Result::get_label);
  return results.empty() ? nullptr : exact != results.end() ? &*exact : &results.front();
}

/// Warns where `--set` replaces a parameter that the recorded run had.
void warn_of_replaced_params(Job& job, const Run& run, const Result& recorded, const PreparedConfig& prepared) {
  for (const Value& setting : prepared.settings.items) {
    const Note* param = find_named(recorded.metadata.params, setting.key);
    if (param == nullptr || param->value == setting.spelling() ||
        prepared.against_settings.find(setting.key) != nullptr)
      continue;
    job.descriptor.warnings.push_back(fmt::format("{} was recorded with {}={}; --set gives both sides another value",
                                                  run.get_description(), param->name, param->value));
  }
}

}  // namespace

void add_own_scenarios(VariantPlan& plan, const PreparedConfig& prepared) {
  for (const ScenarioDescriptor& descriptor : plan.registry.get_descriptors()) {
    if (prepared.registry.find(descriptor.name) != nullptr || !is_selected(prepared.config, descriptor.name)) continue;
    plan.variant.results.push_back(
        {.scenario = descriptor.name, .plugin = descriptor.plugin, .shape = descriptor.shape});
  }
}

LoadedVariant load_variant(const std::string& reference, const std::string& history_path,
                           const PreparedConfig& prepared, ExperimentContext& context) {
  if (classify_reference(reference, history_path, true) == ReferenceKind::build)
    return load_build(reference, prepared, context);
  return load_recorded_run(reference, history_path, prepared, context);
}

std::optional<PlannedJobVariant> make_variant_job(const Job& job, const LoadedVariant& variant,
                                                  const PreparedConfig& prepared, Redactor& redactor) {
  std::optional<Job> bound = bind_job(variant.plan.registry, job);
  if (!bound) return std::nullopt;
  PlannedJobVariant planned{.job = std::move(*bound)};
  for (const DirectoryBaseline& directory : variant.directories) {
    if (directory.get_name() == planned.job.descriptor.plugin) planned.inputs = directory;
  }
  if (const auto& run = variant.recorded) {
    const std::string label = format_result_label(job.name, redactor.tree(job.swept));
    RecordedInputs recorded{*run};
    if (const Result* result = find_recorded_result(*run, job.name, label)) {
      const Value overrides = with_members(prepared.settings, prepared.against_settings);
      planned.job = restore_params(std::move(planned.job), *result, overrides, redactor);
      if (result->get_label() == label) warn_of_replaced_params(planned.job, *run, *result, prepared);
      recorded.inputs = result->inputs;
    } else if (!run->selection.is_filtered_out(job.name, label) && !contains(run->selection.in_other_shards, label)) {
      recorded.inputs.emplace();  // The scenario is new, and so are its inputs, unless another scenario had them.
      for (const Result& other : run->get_results()) {
        if (other.inputs) recorded.inputs->insert(recorded.inputs->end(), other.inputs->begin(), other.inputs->end());
      }
    }
    planned.inputs = std::move(recorded);
  }
  if (!prepared.against_settings.items.empty())
    planned.job = vary_params(std::move(planned.job), prepared.against_settings);
  return planned;
}

VariantPlan restore_variant(const Run& run, RunRepository& repository, ExperimentContext& context) {
  require_archived_code(run);
  std::vector<Build> builds = run.get_builds();
  std::erase_if(builds, [&run](const Build& build) {
    return std::ranges::count(run.get_results(), build.name, &Result::plugin) == 0;
  });
  for (Build& build : builds) build.launch = restore_launch(build, {}, context.get_redactor());
  return {{describe_recorded_variant(run)}, context.restore(repository, builds)};
}

PlannedJobVariant restore_variant_job(const Run& run, const Result& result, const VariantPlan& variant,
                                      Redactor& redactor) {
  auto job = bind_job(variant.registry, restore_job(result.scenario, result.swept, result.recipe, redactor));
  if (!job)
    throw InputError(fmt::format("the archived build of {} no longer registers {}", result.plugin, result.scenario));
  return {.job = std::move(*job), .inputs = RecordedInputs{run, result.inputs}};
}

}  // namespace host
