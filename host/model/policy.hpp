#pragma once
// The conditions for a run to pass. A run stores its policy, so that it can be evaluated again without its config.

#include <optional>
#include <string>
#include <vector>

#include "model/value.hpp"

namespace host {

/// Inclusive bounds on a metric or a parameter. With neither bound, it disables an earlier one.
struct Bound {
  std::string name;
  std::optional<Quantity> min;
  std::optional<Quantity> max;
  bool worst = false;  ///< Tested on each round, not on the value.
  SourceLocation location;
};

struct Threshold {
  std::string name;
  std::optional<double> fraction;  ///< Empty excludes the metric from the gate.
  SourceLocation location;
};

/// The policy of one scenario, after every matching entry has been applied.
struct ScenarioPolicy {
  std::vector<Threshold> thresholds;  ///< Only those that the user named.
  std::vector<Bound> budgets;
  Names disabled_budgets;  ///< The metrics whose budget is `off`.
  bool gate = true;
};

struct Requirement {
  std::vector<Bound> bounds;    ///< On parameters, as the scenario read them.
  std::vector<Value> settings;  ///< Parameters that must have exactly this value.
  SourceLocation location;
};

struct PolicyEntry {
  std::string match;
  std::vector<Threshold> thresholds;
  std::vector<Bound> budgets;
  std::optional<bool> gate;
  std::optional<Requirement> requirement;
};

/// A deliberate change, which passes while the baseline is `base`.
struct Acceptance {
  std::string match;
  std::string verdict;
  std::string metric;  ///< Empty for any.
  std::string base;
  std::string reason;
  SourceLocation location;
};

struct Policy {
  std::vector<PolicyEntry> entries;  ///< Later entries override earlier ones, key by key.
  std::vector<Acceptance> acceptances;
  bool strict = false;
  Value source;  ///< The serialized form, which `read_policy` accepts.

  [[nodiscard]] ScenarioPolicy get_scenario_policy(std::string_view scenario) const;
};

/// Reads `thresholds`, `accept`, `strict` and the gate's keys of each entry under `scenarios`; ignores other keys.
[[nodiscard]] Policy read_policy(const Value& config);

/// Returns `policy` overridden by the command line's `--threshold` and `--strict`.
[[nodiscard]] Policy apply_gate_overrides(const Policy& policy, const std::optional<Value>& time_threshold,
                                          bool strict);

}  // namespace host
