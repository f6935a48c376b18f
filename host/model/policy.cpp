#include "model/policy.hpp"

#include <fmt/format.h>

#include "model/metric_names.hpp"
#include "sample/observation.hpp"

namespace host {
namespace {

bool is_off(const Value& value) {
  return parse_bool(value.spelling()) == std::optional(false);
}

std::vector<Threshold> read_thresholds(const Value& value) {
  std::vector<Threshold> thresholds;
  for (const Value& item : read_map(value)) {
    thresholds.push_back({item.key, is_off(item) ? std::nullopt : std::optional(read_percentage(item)), item.location});
  }
  return thresholds;
}

Bound read_bound(const Value& value, const Names& keys) {
  Bound bound{.name = value.key, .location = value.location};
  if (is_off(value)) return bound;
  if (!value.is_map()) reject(value, "must say which bound it is: {max: ...} or {min: ...}");
  for (const Value& item : read_map(value, keys)) {
    if (item.key == "worst") {
      bound.worst = read_bool(item);
    } else {
      (item.key == "min" ? bound.min : bound.max) = read_quantity(item);
    }
  }
  if (!bound.min && !bound.max) reject(value, "needs a min or a max");
  if (bound.min && bound.max && bound.min->value > bound.max->value) reject(value, "has a min above its max");
  return bound;
}

std::vector<Bound> read_budgets(const Value& value) {
  static const Names keys{"min", "max", "worst"};
  std::vector<Bound> budgets;
  for (const Value& item : read_map(value)) {
    budgets.push_back(read_bound(item, keys));
    if (!is_timing_metric(item.key)) continue;
    for (const Value& limit : item.items) {
      if (limit.key != "worst") (void)read_duration(limit);  // A missing unit is rejected before measurement.
    }
  }
  return budgets;
}

std::optional<Requirement> read_requirement(const Value& value) {
  if (!value.is_map() && !read_bool(value)) return std::nullopt;
  Requirement requirement{.location = value.location};
  if (!value.is_map()) return requirement;
  read_map(value, {"params"});
  for (const Value& param : read_map(value["params"])) {
    if (param.is_scalar()) {
      requirement.settings.push_back(param);
    } else {
      requirement.bounds.push_back(read_bound(param, {"min", "max"}));
    }
  }
  return requirement;
}

Acceptance read_acceptance(const Value& value) {
  read_map(value, {"match", "verdict", "metric", "base", "reason"});
  for (const char* key : {"match", "verdict", "base", "reason"}) {
    if (value.find(key) == nullptr)
      throw InputError(value.location, fmt::format("an entry under accept needs \"{}\"", key));
  }
  const Names verdicts{"regressed", "removed", "incomparable", "inconclusive"};
  const std::string verdict = read_text(value["verdict"]);
  if (!contains(verdicts, verdict)) {
    throw InputError(value["verdict"].location, fmt::format("\"{}\" is not a verdict that fails{}", verdict,
                                                            format_suggestion(verdict, verdicts)));
  }
  return {.match = read_text(value["match"]),
          .verdict = verdict,
          .metric = value.find("metric") != nullptr ? read_text(value["metric"]) : "",
          .base = read_text(value["base"]),
          .reason = read_text(value["reason"]),
          .location = value.location};
}

/// Copies the members of `source` that are named in `keys`.
Value copy_members(const Value& source, const Names& keys) {
  Value copy = Value::map();
  copy.location = source.location;
  for (const Value& member : source.items) {
    if (contains(keys, member.key)) copy.set(member.key, member);
  }
  return copy;
}

}  // namespace

ScenarioPolicy Policy::get_scenario_policy(std::string_view scenario) const {
  ScenarioPolicy scenario_policy;
  for (const PolicyEntry& entry : entries) {
    if (!glob_matches(entry.match, scenario)) continue;
    for (const Threshold& threshold : entry.thresholds)
      ensure_named(scenario_policy.thresholds, threshold.name) = threshold;
    for (const Bound& budget : entry.budgets) ensure_named(scenario_policy.budgets, budget.name) = budget;
    scenario_policy.gate = entry.gate.value_or(scenario_policy.gate);
  }
  for (const Bound& budget : scenario_policy.budgets) {
    if (!budget.min && !budget.max) scenario_policy.disabled_budgets.push_back(budget.name);
  }
  std::erase_if(scenario_policy.budgets,
                [&](const Bound& budget) { return contains(scenario_policy.disabled_budgets, budget.name); });
  return scenario_policy;
}

Policy read_policy(const Value& config) {
  Policy policy;
  policy.source = copy_members(config, {"thresholds", "accept", "strict"});
  policy.strict = config.find("strict") != nullptr && read_bool(config["strict"]);
  policy.entries.push_back({.match = "*", .thresholds = read_thresholds(config["thresholds"])});

  Value stored_entries = Value::list();
  for (const Value& item : read_list(config["scenarios"])) {
    Value stored = copy_members(item, {"match", "thresholds", "budgets", "gate", "require"});
    if (item.find("name") != nullptr) stored.set("match", item["name"]);
    if (stored.items.size() == 1) continue;
    policy.entries.push_back({
        .match = read_text(stored["match"]),
        .thresholds = read_thresholds(item["thresholds"]),
        .budgets = read_budgets(item["budgets"]),
        .gate = item.find("gate") != nullptr ? std::optional(read_bool(item["gate"])) : std::nullopt,
        .requirement = item.find("require") != nullptr ? read_requirement(item["require"]) : std::nullopt,
    });
    stored_entries.push(std::move(stored));
  }
  policy.source.set("scenarios", std::move(stored_entries));

  for (const Value& item : read_list(config["accept"])) policy.acceptances.push_back(read_acceptance(item));
  return policy;
}

Policy apply_gate_overrides(const Policy& policy, const std::optional<Value>& time_threshold, bool strict) {
  Value source = policy.source;
  if (strict) source.set("strict", true);
  if (time_threshold) {
    Value entries = source["scenarios"];
    entries.push(Value::map().set("match", "*").set("thresholds", Value::map().set(time_metric, *time_threshold)));
    source.set("scenarios", std::move(entries));
  }
  return read_policy(source);
}

}  // namespace host
