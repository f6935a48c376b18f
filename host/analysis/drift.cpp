#include "analysis/drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace host {
namespace {

struct MachineConditions {
  double reference_ns = 0;
  double reference_spread = 0;  // Between rounds, as a logarithm.
  double busy_share = 0;
  double wait_share = 0;
  bool wait_discounted = true;
};

/// Returns how far, as a logarithm, a state that lasts for a whole run can be from the mean of the positive `values`.
double compute_log_spread(std::vector<double> values) {
  constexpr double deviation_count = 1.5;  // With 1, a system call's intervals covered only 79% on a shared core.
  std::erase_if(values, [](double value) { return value <= 0; });
  for (double& value : values) value = std::log(value);
  return values.size() > 1 ? deviation_count * std::sqrt(compute_moments(values).variance) : 0;
}

MachineConditions compute_conditions(const Result& result) {
  MachineConditions mean;
  const auto count = static_cast<double>(result.rounds.size());
  std::vector<double> references_ns;
  for (const Round& round : result.rounds) {
    references_ns.push_back(round.reference_ns);
    mean.reference_ns += round.reference_ns / count;
    mean.busy_share += round.busy_share / count;
    if (round.time_ns > 0)
      mean.wait_share += round.wait_ns / (round.time_ns + (round.wait_discounted ? round.wait_ns : 0)) / count;
    mean.wait_discounted = mean.wait_discounted && round.wait_discounted;
  }
  mean.reference_spread = compute_log_spread(std::move(references_ns));
  return mean;
}

/// Returns the factor by which the machine's state alone could make `slow` slower than `fast`, and that state.
std::pair<double, std::string> estimate_slowdown(const MachineConditions& slow, const MachineConditions& fast,
                                                 bool is_percentile) {
  constexpr double busy_difference = 0.25;  // Runnable tasks per CPU.
  constexpr double wait_difference = 0.1;
  constexpr double shared_core_factor = 1.5;
  constexpr double idle_wakeup_factor = 2;
  constexpr double contention_factor = 100;
  constexpr double min_reported_factor = 1.05;
  if (slow.reference_ns == 0 || fast.reference_ns == 0) return {1, ""};

  // As far as the reference varies within a run, the scenario's own variation already shows the effect.
  const double factor = std::max(
      slow.reference_ns / fast.reference_ns / std::exp(std::max(slow.reference_spread, fast.reference_spread)), 1.0);
  // Waiting for a CPU is subtracted from a single thread's time, so a busy machine costs it only cache and core. A
  // scenario of several threads or processes waits at every context switch. Its percentiles then depend on how often it
  // happened to wait, even if the machine was equally busy in both runs.
  const bool has_waits_in_tail = is_percentile && !slow.wait_discounted && slow.busy_share > busy_difference;
  if (has_waits_in_tail || slow.busy_share - fast.busy_share > busy_difference ||
      slow.wait_share - fast.wait_share > wait_difference) {
    return {factor * (slow.wait_discounted ? shared_core_factor : contention_factor), "busy"};
  }
  // A thread starts sooner on a CPU that is awake than on one that is idle.
  if (!slow.wait_discounted && fast.busy_share - slow.busy_share > busy_difference)
    return {factor * idle_wakeup_factor, "idler"};
  return {factor, factor < min_reported_factor ? "" : fmt::format("{:.0f}% slower", (factor - 1) * 100)};
}

}  // namespace

std::string describe_machine_difference(const MachineKind& base, const MachineKind& current) {
  for (const auto& [field, name] : {std::pair{&MachineKind::cpu, "CPU"},
                                    {&MachineKind::cpu_id, "CPU generation"},
                                    {&MachineKind::core_count, "number of cores"},
                                    {&MachineKind::architecture, "architecture"}}) {
    const std::string& base_value = base.*field;
    const std::string& current_value = current.*field;
    if (!base_value.empty() && !current_value.empty() && base_value != current_value)
      return fmt::format("the {} is {}, and was {}", name, current_value, base_value);
  }
  return "";
}

std::string describe_machine_kind(const MachineKind& machine) {
  const auto& [cpu, id, cores, architecture] = machine;
  Names parts{id.empty() || id == cpu ? cpu : fmt::format("{} ({})", cpu, id),
              cores.empty() ? "" : cores + (cores == "1" ? " core" : " cores"), architecture};
  std::erase(parts, "");
  return parts.empty() ? "an unknown machine" : join(parts);
}

DriftAllowance compute_drift_allowance(const MetricPair& pair, const Result& base, const Result& current) {
  const Dimension dimension = get_unit_quantity(pair.current.unit).dimension;
  const bool is_rate = dimension == Dimension::rate || dimension == Dimension::size_rate;
  if ((dimension != Dimension::duration && !is_rate) || *pair.base.value <= 0 || *pair.current.value <= 0) return {};

  // Some drift shows in neither run's reference workload, such as a neighbour's use of the shared cache. The states
  // that the rounds of one run pass through can each last for a whole run.
  constexpr double min_unobserved_drift = 0.03;
  const double unobserved = min_unobserved_drift + std::max(compute_log_spread(pair.base.get_known_rounds()),
                                                            compute_log_spread(pair.current.get_known_rounds()));

  const MachineConditions base_conditions = compute_conditions(base);
  const MachineConditions current_conditions = compute_conditions(current);
  const bool is_percentile = pair.current.is_percentile;
  const auto [current_factor, current_state] = estimate_slowdown(current_conditions, base_conditions, is_percentile);
  const auto [base_factor, base_state] = estimate_slowdown(base_conditions, current_conditions, is_percentile);
  DriftAllowance allowance{unobserved + std::log(current_factor), unobserved + std::log(base_factor)};
  if (is_rate) std::swap(allowance.increase, allowance.decrease);
  const bool is_current_slower = current_factor >= base_factor;
  if (const std::string& state = is_current_slower ? current_state : base_state; !state.empty()) {
    allowance.cause = fmt::format("the machine was {} for the {} run, which could cause or hide a change", state,
                                  is_current_slower ? "new" : "base");
  }
  return allowance;
}

}  // namespace host
