#include "analysis/budgets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace host {
namespace {

std::optional<double> get_value(const std::optional<Quantity>& quantity) {
  return quantity ? std::optional(quantity->value) : std::nullopt;
}

// Bounds are inclusive, and "0.3ms" or "7%" is a rounding error away from the value that it means.
bool exceeds(double value, double limit) {
  constexpr double relative_tolerance = 1e-12;
  return value - limit > relative_tolerance * std::abs(limit);
}

std::string check_param_bound(const Bound& bound, const Result& result) {
  const Note* param = find_named(result.metadata.params, bound.name);
  if (param == nullptr) return fmt::format("it has no parameter {}", bound.name);
  const auto quantity = parse_quantity(param->value);
  if (!quantity) return fmt::format("its {} is {}, which is not a number", bound.name, param->value);
  const bool is_below_min = bound.min && exceeds(bound.min->value, quantity->value);
  if (!is_below_min && !(bound.max && exceeds(quantity->value, bound.max->value))) return "";
  const Quantity limit = is_below_min ? *bound.min : *bound.max;
  return fmt::format(
      "it ran with {}={}, and must have at {} {}", bound.name, param->value, is_below_min ? "least" : "most",
      limit.dimension == Dimension::duration ? format_value(limit.value, "ns") : Value(limit.value).spelling());
}

std::string check_param_value(const Value& setting, const Result& result) {
  const Note* param = find_named(result.metadata.params, setting.key);
  if (param == nullptr) return fmt::format("it has no parameter {}", setting.key);
  const auto expected = setting.kind == Value::Kind::text ? std::nullopt : parse_quantity(setting.spelling());
  const bool same_number = expected && get_value(parse_quantity(param->value)) == expected->value;
  if (param->value == setting.spelling() || same_number) return "";
  return fmt::format("it ran with {}={}, and must have {}", setting.key, param->value, setting.spelling());
}

Names list_requirement_failures(const Requirement& requirement, const Result& result) {
  if (result.status == Status::skipped) return {"it was skipped: " + result.message};
  if (result.status != Status::ok) return {"it was not measured to the end"};
  Names problems;
  for (const Bound& bound : requirement.bounds) problems.push_back(check_param_bound(bound, result));
  for (const Value& setting : requirement.settings) problems.push_back(check_param_value(setting, result));
  std::erase(problems, "");
  return problems;
}

/// Whether the pattern matches the scenario that a label names.
bool matches_label(const std::string& pattern, const std::string& label) {
  return glob_matches(pattern, label) || glob_matches(pattern + " *=*", label);
}

}  // namespace

std::string describe_unit_mismatch(const Bound& budget, const Metric& metric) {
  const Dimension expected = get_unit_quantity(metric.unit).dimension;
  for (const auto& limit : {budget.min, budget.max}) {
    if (!limit || limit->dimension == expected || limit->value == 0) continue;
    const bool accepts_unitless = limit->dimension == Dimension::none && expected != Dimension::duration;
    if (accepts_unitless || (limit->dimension == Dimension::fraction && expected == Dimension::none)) continue;
    if (expected == Dimension::duration)
      return fmt::format("{} is a duration, so its budget needs a unit such as ms", metric.name);
    return fmt::format("the unit of its budget does not match the unit of {}, which is {}", metric.name,
                       metric.unit.empty() ? "a plain number" : "in " + metric.unit);
  }
  return "";
}

BudgetResult check_budget(const Bound& budget, const Metrics& metrics) {
  BudgetResult result{
      .metric = budget.name, .min = get_value(budget.min), .max = get_value(budget.max), .worst = budget.worst};
  const auto fail = [&result](std::string reason) {
    result.reason = std::move(reason);
    return result;
  };
  const Metric* metric = find_named(metrics, budget.name);
  if (metric == nullptr) return fail(fmt::format("{} has a budget, but is missing: it was not reported", budget.name));
  result.unit = metric->unit;
  if (!metric->value) return fail(fmt::format("{} has a budget, but is NaN or infinite", budget.name));
  if (std::string mismatch = describe_unit_mismatch(budget, *metric); !mismatch.empty()) return fail(mismatch);

  std::vector<double> tested_values{*metric->value};
  if (budget.worst || metric->kind == MetricKind::exact) tested_values = metric->get_known_rounds();
  if (budget.worst && tested_values.size() < metric->rounds.size()) {
    return fail(fmt::format("{} has a budget on every round, but is missing from some", budget.name));
  }
  const auto [min_value, max_value] = std::ranges::minmax(tested_values);
  const bool is_over = result.max && exceeds(max_value, *result.max);
  const bool is_under = result.min && (exceeds(*result.min, min_value) || metric->upper_bound);
  result.value = is_over || (result.max && !is_under) ? max_value : min_value;
  result.passed = !is_over && !is_under;
  if (result.passed) return result;
  return fail(fmt::format("{} is {}{}{}, {} its budget of {}", budget.name, metric->upper_bound ? "at most " : "",
                          format_value(*result.value, metric->unit), budget.worst ? " in its worst round" : "",
                          is_over ? "over" : "under", format_value(is_over ? *result.max : *result.min, metric->unit)));
}

Names list_unmet_requirements(const Policy& policy, const Run& run) {
  Names unmet;
  const Names& shards = run.selection.joined;
  for (std::size_t i = 0; i < shards.size(); ++i) {
    if (shards[i].empty()) unmet.push_back(fmt::format("shard {} of {} is missing", i + 1, shards.size()));
  }
  const auto add = [&unmet](const std::string& label, const std::string& problem) {
    const std::string message = fmt::format("{} is required, but {}", label, problem);
    if (!contains(unmet, message)) unmet.push_back(message);
  };
  for (const PolicyEntry& entry : policy.entries) {
    if (!entry.requirement) continue;
    const auto matches = [&entry](const std::string& label) { return matches_label(entry.match, label); };
    bool is_matched = std::ranges::any_of(run.selection.in_other_shards, matches);
    for (const std::string& label : run.selection.required_but_filtered) {
      if (!matches(label)) continue;
      is_matched = true;
      add(label, "--filter left it out");
    }
    for (const Result& result : run.get_results()) {
      if (!glob_matches(entry.match, result.scenario)) continue;
      is_matched = true;
      for (const std::string& problem : list_requirement_failures(*entry.requirement, result))
        add(result.get_label(), problem);
    }
    if (!is_matched) add(entry.match, "the run does not have it");
  }
  return unmet;
}

}  // namespace host
