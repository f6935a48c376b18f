#include "experiment/config_validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "config/yaml.hpp"
#include "model/metric_names.hpp"

namespace host {
namespace {

std::string describe_scenarios(const Names& scenarios) {
  return scenarios.size() == 1 ? scenarios.front() : "any scenario that it is set for";
}

void check_param_read(const ParamUse& use, const std::multimap<std::string, const Result*>& results) {
  const std::string& name = use.param.key;
  Names read_names;
  bool is_conclusive = true;
  for (const std::string& scenario : use.scenarios) {
    const auto [first, last] = results.equal_range(scenario);
    if (first == last) return;  // It was left out, and may be the one that reads it.
    for (auto each = first; each != last; ++each) {
      const Result& result = *each->second;
      for (const Note& param : result.metadata.params) {
        if (!contains(read_names, param.name)) read_names.push_back(param.name);
      }
      // One that ended early might have read it later, unless it ended because the intended name was unset.
      const auto is_intended_name = [&](const Note& param) {
        return param.value == "null" && is_similar_name(name, param.name);
      };
      is_conclusive = is_conclusive && ((!result.rounds.empty() && !result.has_failed_check()) ||
                                        std::ranges::any_of(result.metadata.params, is_intended_name));
    }
  }
  if (!is_conclusive || use.scenarios.empty() || contains(read_names, name)) return;
  throw InputError(use.param.location,
                   fmt::format("the parameter \"{}\" is never read by {}{}", name, describe_scenarios(use.scenarios),
                               format_suggestion(name, read_names)));
}

/// A metric that the baseline reports is not a typo: the new build has lost it, which the gate judges.
bool is_reported_by_baseline(const std::string& name, const std::string& match, const Evaluation& evaluation) {
  return evaluation.comparison &&
         std::ranges::any_of(evaluation.comparison->base.variant->results, [&](const Result& base) {
           if (!glob_matches(match, base.scenario)) return false;
           const Metrics metrics = summarize_result(base);
           return find_named(metrics, name) != nullptr;
         });
}

/// Returns the scenario patterns of a config.
std::vector<Value> list_patterns(const Value& config) {
  std::vector<Value> patterns = read_list(config["include"]);
  for (const Value& pattern : read_list(config["exclude"])) patterns.push_back(pattern);
  for (const Value& entry : config["scenarios"].items)
    patterns.push_back(entry.find("name") != nullptr ? entry["name"] : entry["match"]);
  return patterns;
}

void check_metric_reported(const std::string& name, const SourceLocation& location,
                           const std::vector<const ResultAssessment*>& matched) {
  Names scenarios;
  Names reported;
  for (const ResultAssessment* each : matched) {
    const bool may_have_ended_early = each->metrics.empty() || each->result->has_failed_check();
    if (may_have_ended_early || find_named(each->metrics, name) != nullptr) return;
    scenarios.push_back(each->result->scenario);
    for (const Metric& metric : each->metrics) {
      if (!contains(reported, metric.name)) reported.push_back(metric.name);
    }
  }
  if (matched.empty() || is_timing_metric(name)) return;
  if (const Result& first = *matched.front()->result; find_counter(name) != nullptr && !first.warnings.empty()) {
    throw InputError(location, fmt::format("\"{}\" was never counted. {} has these warnings: {}", name,
                                           first.get_label(), join(first.warnings, "; ")));
  }
  throw InputError(location, fmt::format("the metric \"{}\" was never reported by {}{}", name,
                                         describe_scenarios(scenarios), format_suggestion(name, reported)));
}

}  // namespace

void check_params_read(const std::vector<ParamUse>& uses, const std::vector<Result>& results) {
  std::multimap<std::string, const Result*> by_scenario;
  for (const Result& result : results) by_scenario.emplace(result.scenario, &result);
  for (const ParamUse& use : uses) check_param_read(use, by_scenario);
}

void require_archived_subject(const Result& base) {
  const Note* subject = find_named(base.metadata.environment, unarchived_note);
  if (subject == nullptr) return;
  throw InputError(fmt::format(
      "{} measures {}, which is not archived with the baseline, so both sides would be today's. List it under the "
      "plugin's `files` and record a new baseline; or use --against-set, or `compare` on two stored runs",
      base.get_label(), subject->value));
}

void check_metrics_reported(const Evaluation& evaluation) {
  const Selection& selection = evaluation.run->selection;
  for (const PolicyEntry& entry : evaluation.policy.entries) {
    std::vector<const ResultAssessment*> matched;
    for (const ResultAssessment& each : evaluation.results) {
      if (glob_matches(entry.match, each.result->scenario)) matched.push_back(&each);
    }
    for (const Bound& budget : entry.budgets) {
      for (const ResultAssessment* each : matched) {
        const Metric* metric = find_named(each->metrics, budget.name);
        const std::string mismatch = metric != nullptr ? describe_unit_mismatch(budget, *metric) : "";
        if (!mismatch.empty()) throw InputError(budget.location, mismatch);
      }
    }
    // In part of a suite, the scenario that reports it may be among those left out.
    const bool is_pattern = entry.match.find_first_of("*?") != std::string::npos;
    if (is_pattern && (!selection.filters.empty() || selection.shards > 1)) continue;
    const auto check = [&](const std::string& name, const SourceLocation& location) {
      if (!is_reported_by_baseline(name, entry.match, evaluation)) check_metric_reported(name, location, matched);
    };
    for (const Bound& budget : entry.budgets) check(budget.name, budget.location);
    for (const Threshold& threshold : entry.thresholds) check(threshold.name, threshold.location);
  }
}

void check_config_applies(const Config& config, const Run& base, const Run& current) {
  Names scenarios;
  Names validated_patterns;  // They may match a scenario that the run excluded or filtered out.
  for (const Run* run : {&base, &current}) {
    for (const Result& result : run->get_results()) scenarios.push_back(result.scenario);
    if (run->get_builds().empty()) continue;
    for (const Value& pattern : list_patterns(parse_yaml(run->config, "the config of " + run->get_description())))
      validated_patterns.push_back(pattern.spelling());
  }
  std::ranges::sort(scenarios);
  scenarios.erase(std::unique(scenarios.begin(), scenarios.end()), scenarios.end());
  for (const Value& pattern : list_patterns(config.tree)) {
    const std::string text = pattern.spelling();
    const auto matches = [&text](const std::string& scenario) { return glob_matches(text, scenario); };
    if (!contains(validated_patterns, text) && std::ranges::none_of(scenarios, matches))
      throw InputError(pattern.location,
                       fmt::format("\"{}\" matches no scenario{}", text, format_suggestion(text, scenarios)));
  }
  check_metrics_reported(evaluate_against(base, current, config.policy));
}

}  // namespace host
