#include "config/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace host {
namespace {

constexpr std::size_t max_jobs = 100'000;
constexpr std::size_t max_params = 1000;
constexpr std::size_t max_plan_mib = 128;

/// A scenario under its own name, or under one that an entry gave it.
struct Candidate {
  std::string name;
  const ScenarioDescriptor* descriptor = nullptr;
};

/// A candidate's job before its sweep.
struct UnsweptJob {
  Job job;
  Value sweep;
};

/// The indices of the candidates that an entry configures.
std::vector<std::size_t> find_matching_candidates(const Value& entry, const std::vector<Candidate>& candidates) {
  const Value* own_name = entry.find("name");
  const std::string pattern = (own_name != nullptr ? *own_name : entry["match"]).spelling();
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const std::string& name = candidates[i].name;
    if (own_name != nullptr ? pattern == name : glob_matches(pattern, name)) indices.push_back(i);
  }
  return indices;
}

void require_match(const Value& pattern, const Names& names) {
  const std::string text = pattern.spelling();
  if (std::ranges::any_of(names, [&](const std::string& name) { return glob_matches(text, name); })) return;
  throw InputError(pattern.location, fmt::format("\"{}\" matches no scenario{}", text, format_suggestion(text, names)));
}

bool matches_any(const Value& patterns, const std::string& name) {
  return std::ranges::any_of(patterns.items,
                             [&](const Value& pattern) { return glob_matches(pattern.spelling(), name); });
}

/// A named copy is included by its own name or its scenario's, and excluded by its own alone.
bool is_included(const Value& tree, const std::string& name, const std::string& scenario) {
  const Value& include = tree["include"];
  return (include.is_null() || matches_any(include, name) || matches_any(include, scenario)) &&
         !matches_any(tree["exclude"], name);
}

std::vector<Candidate> select_candidates(const Value& tree, const std::vector<ScenarioDescriptor>& descriptors) {
  Names names;
  for (const ScenarioDescriptor& descriptor : descriptors) names.push_back(descriptor.name);
  const Names registered_names = names;

  std::vector<Candidate> copies;
  Names directly_matched_names;
  for (const Value& entry : tree["scenarios"].items) {
    const std::string match = entry["match"].spelling();
    if (entry.find("name") == nullptr) {
      directly_matched_names.push_back(match);
      continue;
    }
    require_match(entry["match"], registered_names);
    const ScenarioDescriptor* source = find_named(descriptors, match);
    if (source == nullptr) reject(entry["match"], "must name one scenario, because this entry makes a copy of it");
    if (contains(names, entry["name"].spelling())) reject(entry["name"], "is already the name of a scenario");
    names.push_back(entry["name"].spelling());
    copies.push_back({names.back(), source});
  }
  for (const Value& entry : tree["scenarios"].items) require_match(entry["match"], names);
  for (const char* key : {"include", "exclude"}) {
    for (const Value& pattern : tree[key].items) require_match(pattern, names);
  }

  std::vector<Candidate> candidates;
  for (const ScenarioDescriptor& descriptor : descriptors) {
    const bool has_copy = std::ranges::find(copies, &descriptor, &Candidate::descriptor) != copies.end();
    if (!has_copy || contains(directly_matched_names, descriptor.name))
      candidates.push_back({descriptor.name, &descriptor});
    std::ranges::copy_if(copies, std::back_inserter(candidates),
                         [&](auto& copy) { return copy.descriptor == &descriptor; });
  }
  std::erase_if(candidates,
                [&](const Candidate& each) { return !is_included(tree, each.name, each.descriptor->name); });
  return candidates;
}

void set_param(Job& job, const std::string& name, const Value& value) {
  Param& param = ensure_named(job.params, name) = {name, value, value.location.get_directory()};
  param.value.key = name;
  if (job.params.size() > max_params)
    reject(value, fmt::format("makes a scenario exceed the limit of {} parameters", max_params));
}

std::size_t estimate_bytes(const Value& value) {
  std::size_t bytes = sizeof value + value.text.size() + value.key.size();
  for (const Value& item : value.items) bytes += estimate_bytes(item);
  return bytes;
}

/// Rejects a plan that exceeds the limits before its jobs are created.
class PlanSizeLimiter {
 public:
  void add(const UnsweptJob& unswept) {
    std::size_t combinations = 1;
    const std::vector<Param>& params = unswept.job.params;
    std::size_t job_bytes = 0;
    for (const Param& param : params) job_bytes += sizeof param + param.directory.size() + estimate_bytes(param.value);
    SourceLocation location = params.empty() ? SourceLocation{} : params.front().value.location;
    for (const Value& axis : unswept.sweep.items) {
      combinations = std::min(combinations * axis.items.size(), max_jobs + 1);
      job_bytes += estimate_bytes(axis) / axis.items.size();
      location = axis.location;
    }
    job_count_ += combinations;
    size_bytes_ += combinations * job_bytes;
    if (job_count_ > max_jobs)
      throw InputError(location, fmt::format("the run exceeds the limit of {} results", max_jobs));
    if (size_bytes_ > max_plan_mib << 20)
      throw InputError(
          location,
          fmt::format("the settings of all results exceed the limit of {} MiB; put data in a file", max_plan_mib));
  }

 private:
  std::size_t job_count_ = 0;
  std::size_t size_bytes_ = 0;
};

/// Appends a job for each combination of the values in `sweep`, the first of which varies slowest.
void append_combinations(const Job& plain, const Value& sweep, std::vector<Job>& jobs) {
  std::size_t combinations = 1;
  for (const Value& axis : sweep.items) combinations *= axis.items.size();
  std::set<std::string> labels;
  for (std::size_t index = 0; index < combinations; ++index) {
    Job& job = jobs.emplace_back(plain);
    std::size_t stride = combinations;
    for (const Value& axis : sweep.items) {
      stride /= axis.items.size();
      const Value& value = axis.items[index / stride % axis.items.size()];
      set_param(job, axis.key, value);
      job.swept.set(axis.key, normalize_swept_value(value));
    }
    if (!labels.insert(format_result_label(job.name, job.swept)).second) {
      throw InputError(sweep.items.front().location,
                       fmt::format("this sweep gives \"{}\" twice", format_result_label(job.name, job.swept)));
    }
  }
}

UnsweptJob make_unswept_job(const Value& tree, const Candidate& candidate, const std::vector<const Value*>& entries,
                            const Value& settings) {
  Job job{.name = candidate.name, .descriptor = *candidate.descriptor, .sampling_source = {tree["sampling"]}};
  auto& [sampling, load] = job.sampling_source;
  Value sweep;
  for (const Value* each : entries) {
    const Value& entry = *each;
    sampling = with_members(sampling, entry["sampling"]);
    load = with_members(load, entry["load"]);
    sweep = with_members(sweep, entry["sweep"]);
    for (const Value& param : entry["params"].items) {
      set_param(job, param.key, param);
      std::erase_if(sweep.items, [&](const Value& axis) { return axis.key == param.key; });
    }
  }
  for (const Value& setting : settings.items) {
    set_param(job, setting.key, setting);
    if (sweep.find(setting.key) != nullptr) sweep.set(setting.key, Value::list().push(setting));
  }
  job.sampling = read_sampling(sampling);
  job.load = read_load(load);
  return {std::move(job), std::move(sweep)};
}

/// An exact count or a load that matches no scenario of its shape would silently do nothing.
void check_shapes(const Value& entry, const std::vector<Candidate>& matched) {
  const auto require_shape = [&](const Value& setting, Shape shape, const char* problem) {
    const auto has_shape = [shape](const Candidate& each) { return each.descriptor->shape == shape; };
    if (!setting.is_null() && !matched.empty() && std::ranges::none_of(matched, has_shape)) reject(setting, problem);
  };
  require_shape(entry["sampling"]["trials"], Shape::trial,
                "is for trials, and this entry matches none; loops take \"iterations\"");
  require_shape(entry["sampling"]["iterations"], Shape::loop,
                "is for loops, and this entry matches none; trials take \"trials\"");
  require_shape(entry["load"], Shape::load, "is for loads, and this entry matches none");
}

std::vector<ParamUse> list_param_uses(const Value& entry, const std::vector<Candidate>& matched) {
  Names names;
  for (const Candidate& each : matched) names.push_back(each.name);
  std::vector<ParamUse> uses;
  for (const Value& param : entry["params"].items) uses.push_back({param, names});
  for (const Value& axis : entry["sweep"].items) {
    for (const std::string& name : names) uses.push_back({axis, {name}});
  }
  return uses;
}

void apply_selection(Plan& plan, const Policy& policy) {
  Selection& selection = plan.selection;
  Names names;
  for (const Job& job : plan.jobs) names.insert(names.end(), {job.name, format_result_label(job.name, job.swept)});
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  for (const std::string& filter : selection.filters) {
    Value pattern = filter;
    pattern.location = {"--filter"};
    require_match(pattern, names);
  }

  int job_index = 0;
  std::erase_if(plan.jobs, [&](const Job& job) {
    const std::string label = format_result_label(job.name, job.swept);
    if (selection.is_filtered_out(job.name, label)) {
      const auto is_required_by = [&](auto& entry) { return entry.requirement && glob_matches(entry.match, job.name); };
      if (std::ranges::any_of(policy.entries, is_required_by)) selection.required_but_filtered.push_back(label);
      return true;
    }
    const bool is_in_other_shard = job_index++ % selection.shards != selection.shard - 1;
    if (is_in_other_shard) selection.in_other_shards.push_back(label);
    return is_in_other_shard;
  });
}

}  // namespace

Plan plan_jobs(const Config& config, const std::vector<ScenarioDescriptor>& descriptors, const Value& settings,
               Selection selection) {
  const std::vector<Candidate> candidates = select_candidates(config.tree, descriptors);
  if (candidates.empty()) throw InputError(config.tree["exclude"].location, "the config selects no scenario");

  const std::vector<Value>& entries = config.tree["scenarios"].items;
  std::vector<std::vector<const Value*>> entries_by_candidate(candidates.size());
  for (const Value& entry : entries) {
    for (const std::size_t i : find_matching_candidates(entry, candidates)) entries_by_candidate[i].push_back(&entry);
  }
  std::vector<UnsweptJob> unswept_jobs;
  PlanSizeLimiter size;
  for (std::size_t i = 0; i < candidates.size(); ++i)
    size.add(
        unswept_jobs.emplace_back(make_unswept_job(config.tree, candidates[i], entries_by_candidate[i], settings)));

  Plan plan{.selection = std::move(selection)};
  for (const UnsweptJob& unswept : unswept_jobs) append_combinations(unswept.job, unswept.sweep, plan.jobs);
  for (const Value& entry : entries) {
    std::vector<Candidate> matched;
    for (const std::size_t i : find_matching_candidates(entry, candidates)) matched.push_back(candidates[i]);
    check_shapes(entry, matched);
    std::ranges::move(list_param_uses(entry, matched), std::back_inserter(plan.param_uses));
  }
  apply_selection(plan, config.policy);
  return plan;
}

bool is_selected(const Config& config, const std::string& name) {
  return is_included(config.tree, name, name);
}

Job with_settings(Job job, const Value& settings) {
  for (const Value& setting : settings.items) set_param(job, setting.key, setting);
  return job;
}

Job vary_params(Job job, const Value& settings) {
  job = with_settings(std::move(job), settings);
  for (Param& param : job.params) param.is_varied = settings.find(param.name) != nullptr;
  return job;
}

}  // namespace host
