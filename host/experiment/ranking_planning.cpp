#include "experiment/ranking_planning.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "binary/libraries.hpp"
#include "experiment/run_planning.hpp"
#include "experiment/variant_loading.hpp"
#include "platform/mapped_file.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

/// Collects entries, and groups their jobs.
class RankingPlanBuilder {
 public:
  RankingPlanBuilder(ExperimentPlan plan, RunKind kind, Selection selection) : plan_(std::move(plan)) {
    plan_.run.kind = kind;
    plan_.run.selection = std::move(selection);
  }

  void add_entry(const std::string& name, VariantPlan entry, std::vector<PlannedJobVariant> jobs) {
    if (plan_.variants.size() == max_ranking_entries)
      throw InputError(fmt::format("a ranking has at most {} entries", max_ranking_entries));
    const auto has_name = [&name](const VariantPlan& other) { return other.variant.description == name; };
    if (std::ranges::any_of(plan_.variants, has_name))
      throw InputError(fmt::format("the entry {} is named twice", name));
    entry.variant.description = name;
    entry.variant.role = VariantRole::entry;
    entry.variant.results.clear();
    for (PlannedJobVariant& planned : jobs) {
      const std::string key = make_group_key(plan_.run.kind, planned.job.name, planned.job.swept);
      const auto [index, is_new] = job_indices_.emplace(key, plan_.jobs.size());
      if (is_new) plan_.jobs.emplace_back();
      planned.variant = plan_.variants.size();
      plan_.jobs[index->second].push_back(std::move(planned));
    }
    plan_.variants.push_back(std::move(entry));
  }

  /// A job that only one entry has is not measured.
  ExperimentPlan finish() {
    if (plan_.variants.size() < 2)
      throw InputError(fmt::format("a ranking requires at least 2 entries; received {}", plan_.variants.size()));
    for (const PlannedJob& job : plan_.jobs) {
      if (job.size() > 1) continue;
      Variant& variant = plan_.variants[job.front().variant].variant;
      variant.notes.push_back(fmt::format("Only {} has {}, so that is not ranked.", variant.description,
                                          format_result_label(job.front().job.name, job.front().job.swept)));
    }
    std::erase_if(plan_.jobs, [](const PlannedJob& job) { return job.size() < 2; });
    if (plan_.jobs.empty()) throw InputError("no selected scenario, with its swept values, is common to two entries");
    return std::move(plan_);
  }

 private:
  ExperimentPlan plan_;
  std::map<std::string, std::size_t> job_indices_;
};

/// Returns `path` if it is a file, and otherwise the plugins in and below it.
Names list_plugin_paths(const std::string& path) {
  if (!fs::is_directory(path)) return {path};
  Names plugins;
  for (const auto& entry : fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
    if (entry.path().extension() != ".so" || !entry.is_regular_file()) continue;
    const MappedFile file(entry.path());
    const std::string_view entry_symbol("\0bench_plugin_entry\0", sizeof "bench_plugin_entry" + 1);
    if (is_elf(file.get_content()) && file.get_content().find(entry_symbol) != std::string_view::npos)
      plugins.push_back(entry.path());
  }
  if (plugins.empty()) throw InputError(path + " holds no plugin");
  std::ranges::sort(plugins);
  return plugins;
}

ExperimentPlan plan_configured_builds(const RunRequest& request, const Names& references, ExperimentContext& context) {
  const PreparedConfig prepared(request, context);
  RankingPlanBuilder builder(make_empty_plan(request, prepared.config, context.get_redactor()), RunKind::build_ranking,
                             prepared.plan.selection);
  for (const std::string& reference : references) {
    LoadedVariant loaded = load_variant(reference, request.history_path, prepared, context);
    std::vector<PlannedJobVariant> jobs;
    for (const Job& job : prepared.plan.jobs) {
      if (auto planned = make_variant_job(job, loaded, prepared, context.get_redactor()))
        jobs.push_back(std::move(*planned));
    }
    if (&reference == &references.front())
      loaded.plan.param_uses = list_setting_uses(prepared.settings, prepared.plan.jobs);
    builder.add_entry(reference, std::move(loaded.plan), std::move(jobs));
  }
  return builder.finish();
}

struct UnconfiguredEntry {
  VariantPlan plan;
  std::vector<PlannedJobVariant> jobs;
  bool is_recorded = false;
};

UnconfiguredEntry load_unconfigured_entry(const std::string& reference, const RunRequest& request,
                                          ExperimentContext& context) {
  UnconfiguredEntry entry;
  if (classify_reference(reference, request.history_path, true) != ReferenceKind::build) {
    RunRepository repository(request.history_path);
    const Run run = repository.load_measurement(reference);
    entry = {restore_variant(run, repository, context), {}, true};
    for (const Result& result : run.get_results())
      entry.jobs.push_back(restore_variant_job(run, result, entry.plan, context.get_redactor()));
    return entry;
  }
  std::vector<DirectoryBaseline> plugins;
  for (const std::string& path : list_plugin_paths(reference))
    plugins.emplace_back(fs::absolute(reference), fs::absolute(path), nullptr);
  std::vector<LiveBuild> builds;
  for (const DirectoryBaseline& plugin : plugins)
    builds.emplace_back(plugin.describe_build(entry.plan.variant.notes)).location = {};
  const ScenarioRegistry& registry = entry.plan.registry = context.load(builds);
  for (Job& job : plan_jobs({}, registry.get_descriptors(), {}, {}).jobs) entry.jobs.push_back({.job = std::move(job)});
  return entry;
}

ExperimentPlan plan_unconfigured_builds(const RunRequest& request, const Names& references,
                                        ExperimentContext& context) {
  std::vector<UnconfiguredEntry> entries;
  for (const std::string& reference : references)
    entries.push_back(load_unconfigured_entry(reference, request, context));
  const auto recorded = std::ranges::find_if(entries, &UnconfiguredEntry::is_recorded);
  for (UnconfiguredEntry& entry : entries) {
    if (entry.is_recorded || recorded == entries.end()) continue;
    entry.jobs.clear();
    for (const PlannedJobVariant& planned : recorded->jobs) {
      if (auto job = bind_job(entry.plan.registry, planned.job)) entry.jobs.push_back({.job = std::move(*job)});
    }
  }

  const Value settings = read_settings(request.settings, "--set", context.get_redactor());
  const Config config{.name = "rank", .directory = ".", .policy = read_policy(Value::map()), .tree = Value::map()};
  RankingPlanBuilder builder(make_empty_plan(request, config, context.get_redactor()), RunKind::build_ranking,
                             request.selection);
  for (std::size_t index = 0; index < entries.size(); ++index) {
    auto& [plan, jobs, is_recorded] = entries[index];
    std::erase_if(jobs, [&](const PlannedJobVariant& planned) {
      return request.selection.is_filtered_out(planned.job.name,
                                               format_result_label(planned.job.name, planned.job.swept));
    });
    std::vector<Job> selected;
    for (PlannedJobVariant& planned : jobs)
      selected.push_back(planned.job = with_settings(std::move(planned.job), settings));
    if (index == 0) plan.param_uses = list_setting_uses(settings, selected);
    builder.add_entry(references[index], std::move(plan), std::move(jobs));
  }
  return builder.finish();
}

/// Splits at the commas that are outside brackets and quotes.
Names split_values(std::string_view text) {
  Names values(1);
  int depth = 0;
  char quote = 0;
  for (const char c : text) {
    if (quote == 0) depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) quote = quote == 0 ? c : '\0';
    if (c == ',' && depth == 0 && quote == 0) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  for (std::string& value : values) value = std::string(trim(value));
  return values;
}

}  // namespace

ExperimentPlan plan_build_ranking(const RunRequest& request, const Names& references, ExperimentContext& context) {
  return request.sources.empty() ? plan_unconfigured_builds(request, references, context)
                                 : plan_configured_builds(request, references, context);
}

ExperimentPlan plan_parameter_ranking(RunRequest request, const std::string& assignment, ExperimentContext& context) {
  const std::size_t equals = assignment.find('=');
  const Names values = equals == std::string::npos ? Names{} : split_values(assignment.substr(equals + 1));
  if (equals == 0 || values.size() < 2 || contains(values, ""))
    throw InputError({"--vary"}, fmt::format("\"{}\" is not NAME=VALUE,VALUE,... with at least 2 values", assignment));
  const std::string name = assignment.substr(0, equals);
  request.settings.push_back(name + "=" + values.front());  // It replaces a sweep over the same parameter.
  PreparedConfig prepared(request, context);
  for (Job& job : prepared.plan.jobs)
    std::erase_if(job.swept.items, [&](const Value& item) { return item.key == name; });

  Redactor& redactor = context.get_redactor();
  RankingPlanBuilder builder(make_empty_plan(request, prepared.config, redactor), RunKind::parameter_ranking,
                             prepared.plan.selection);
  for (const std::string& value : values) {
    const Value settings = read_settings({name + "=" + value}, "--vary", redactor);
    VariantPlan entry{.registry = prepared.registry};
    entry.variant.varied_params = {name};
    if (&value == &values.front())
      entry.param_uses = list_setting_uses(with_members(prepared.settings, settings), prepared.plan.jobs);
    std::vector<PlannedJobVariant> jobs;
    for (const Job& job : prepared.plan.jobs) jobs.push_back({.job = vary_params(job, settings)});
    builder.add_entry(redactor(name + "=" + value), std::move(entry), std::move(jobs));
  }
  return builder.finish();
}

ExperimentPlan plan_scenario_ranking(const RunRequest& request, const std::string& pattern,
                                     ExperimentContext& context) {
  PreparedConfig prepared(request, context);
  prepared.plan.selection.among = pattern;
  RankingPlanBuilder builder(make_empty_plan(request, prepared.config, context.get_redactor()),
                             RunKind::scenario_ranking, prepared.plan.selection);
  Names scenarios;
  for (const Job& job : prepared.plan.jobs) {
    if (!contains(scenarios, job.name)) scenarios.push_back(job.name);
  }
  const auto matches = [&pattern](const std::string& scenario) { return glob_matches(pattern, scenario); };
  if (const auto match_count = std::ranges::count_if(scenarios, matches); match_count < 2) {
    throw InputError({"--among"}, fmt::format("\"{}\" must match at least 2 scenarios, and matches {}{}", pattern,
                                              match_count, format_suggestion(pattern, scenarios)));
  }
  for (const std::string& scenario : scenarios) {
    if (!matches(scenario)) continue;
    std::vector<PlannedJobVariant> jobs;
    for (const Job& job : prepared.plan.jobs) {
      if (job.name == scenario) jobs.push_back({.job = job});
    }
    builder.add_entry(scenario, {.registry = prepared.registry}, std::move(jobs));
  }
  return builder.finish();
}

}  // namespace host
