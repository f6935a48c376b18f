#include "analysis/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/case_comparison.hpp"
#include "analysis/counters.hpp"
#include "analysis/drift.hpp"
#include "analysis/exact.hpp"
#include "analysis/same_code.hpp"
#include "analysis/success_rate.hpp"
#include "model/instruction_counting.hpp"
#include "model/metric_names.hpp"

namespace host {
namespace {

bool has_explicit_threshold(std::string_view metric, const ScenarioPolicy& scenario_policy) {
  const Threshold* configured = find_named(scenario_policy.thresholds, metric);
  return configured != nullptr && configured->fraction;
}

bool is_gated(const Metric& metric, const ScenarioPolicy& scenario_policy) {
  if (const Threshold* configured = find_named(scenario_policy.thresholds, metric.name))
    return configured->fraction.has_value();
  if (metric.id == MetricId::max_rate || metric.depends_on_rate) return !metric.depends_on_rate;
  return metric.id == MetricId::time || metric.id == MetricId::p95 || metric.id == MetricId::peak_memory ||
         metric.kind == MetricKind::exact || metric.kind == MetricKind::outcome;
}

bool is_shown(const Metric& metric, const ScenarioPolicy& scenario_policy) {
  const bool is_reported =
      metric.source == MetricSource::scenario && metric.kind != MetricKind::info && metric.kind != MetricKind::rate;
  return metric.id == MetricId::time || is_reported || is_gated(metric, scenario_policy);
}

/// Returns true for a metric that the host adds when available, so its absence does not indicate a changed scenario.
bool is_derived(const Metric& metric) {
  return metric.source == MetricSource::counter || metric.id == MetricId::peak_memory ||
         (metric.source == MetricSource::operations && metric.id != MetricId::time);
}

std::string truncate_text(const std::string& text) {
  constexpr std::size_t max_bytes = 60;
  std::size_t end = std::min(text.size(), max_bytes);
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;  // Skips UTF-8 continuation bytes.
  return end == text.size() ? text : text.substr(0, end) + "...";
}

/// A change with no interval, for a metric that one variant lacks or that cannot be compared.
Change make_uncompared_change(const Metric* base, const Metric* current, Verdict verdict, std::string message) {
  const Metric* available = current != nullptr ? current : base;
  return {.metric = available != nullptr ? available->name : time_metric,
          .id = available != nullptr ? available->id : MetricId::time,
          .unit = available != nullptr ? available->unit : "ns",
          .base = base != nullptr ? base->value : std::nullopt,
          .current = current != nullptr ? current->value : std::nullopt,
          .verdict = verdict,
          .message = std::move(message)};
}

/// Returns the change of a metric that lacks a measurement in one variant.
Change make_unmeasured_change(const Metric* base, const Metric* current, std::string message) {
  Change change = make_uncompared_change(base, current, Verdict::inconclusive, std::move(message));
  change.is_unmeasured = true;
  return change;
}

/// Returns true if the config gates instructions, and callgrind counted both, which does not depend on the machine.
bool has_portable_instructions(const Result& base, const Result& current, const ScenarioPolicy& scenario_policy,
                               const ComparisonContext& context) {
  return context.has_same_architecture && has_explicit_threshold(instructions_metric, scenario_policy) &&
         get_instruction_counter(base) == InstructionCounter::callgrind &&
         get_instruction_counter(current) == InstructionCounter::callgrind;
}

/// Returns the one change that stands for two results which cannot be compared, or std::nullopt if they can be.
std::optional<Change> check_comparable(const SummarizedResult& base, const SummarizedResult& current,
                                       const ScenarioPolicy& scenario_policy, const ComparisonContext& context) {
  const auto find_time = [](const SummarizedResult& summarized) {
    return summarized.result != nullptr ? find_named(*summarized.metrics, time_metric) : nullptr;
  };
  const auto make_result_change = [&](Verdict verdict, std::string message) {
    return make_uncompared_change(find_time(base), find_time(current), verdict, std::move(message));
  };
  const auto make_missing_base_change = [&](std::string message) {
    return make_unmeasured_change(find_time(base), find_time(current), std::move(message));
  };
  if (current.result == nullptr) return make_result_change(Verdict::removed, "the new run does not have it");
  if (base.result == nullptr) {
    const std::string label = current.result->get_label();
    if (context.base_selection.is_filtered_out(current.result->scenario, label))
      return make_missing_base_change(
          "the base run's --filter left it out; compare with a full run, or pass the same --filter");
    if (contains(context.base_selection.in_other_shards, label))
      return make_missing_base_change(
          "the base run is one shard, and left it out; join the shards with `bench-host import`");
  }
  if (base.result == nullptr || base.result->status == Status::skipped) return make_result_change(Verdict::added, "");
  if (current.result->status == Status::skipped)
    return make_result_change(Verdict::removed, "skipped: " + current.result->message);
  if (current.metrics->empty()) return make_result_change(Verdict::inconclusive, "the new build could not be measured");
  if (base.result->status == Status::error)
    return make_missing_base_change("the base could not be measured: it " + base.result->message);
  if (base.result->shape != current.result->shape)
    return make_result_change(Verdict::incomparable, "its shape has changed");
  if (base.result->has_failed_check() && !current.result->has_failed_check())
    return make_missing_base_change("the base failed a check, so its measurements are not of the same work");
  if (base.metrics->empty()) {
    const std::string message = "the base was not measured";
    return current.result->has_failed_check() ? make_result_change(Verdict::inconclusive, message)
                                              : make_missing_base_change(message);
  }
  if (!context.machine_difference.empty() &&
      !has_portable_instructions(*base.result, *current.result, scenario_policy, context))
    return make_result_change(Verdict::incomparable, context.machine_difference);
  const std::string differences =
      context.facts_may_differ ? "" : describe_fact_differences(base.result->metadata, current.result->metadata);
  if (!differences.empty()) return make_result_change(Verdict::incomparable, differences);
  return std::nullopt;
}

/// Withdraws the verdicts that a percentile's resolution cannot support. Returns false if it withdrew or could have.
bool apply_resolution_limits(Change& change, const MetricPair& pair) {
  if (!pair.current.is_percentile) return true;
  constexpr double min_threshold = 0.05;
  constexpr double steps_per_threshold = 3;
  const double threshold = *change.threshold;
  const double resolution = std::max(threshold, min_threshold) / steps_per_threshold;
  const bool is_coarse =
      std::max(pair.base.step, pair.current.step) > resolution * std::min(*pair.base.value, *pair.current.value);
  const bool has_few_samples = pair.base.has_few_samples || pair.current.has_few_samples;
  if (!is_coarse && !has_few_samples && !pair.base.upper_bound && !pair.current.upper_bound) return true;

  // With few samples a round, the rounds' values estimate a lower quantile, so the pooled values must agree.
  const bool pooled_values_agree = std::abs(*pair.current.value / *pair.base.value - 1) <= threshold;
  const bool is_supported = change.verdict == Verdict::regressed  ? !pair.current.upper_bound
                            : change.verdict == Verdict::improved ? !pair.base.upper_bound
                            : change.verdict == Verdict::unchanged
                                ? pooled_values_agree && !pair.base.upper_bound && !pair.current.upper_bound
                                : false;
  if (!is_supported) {
    const double required_pairs = std::abs(change.change.value_or(0)) > threshold ? change.required_pairs : 0;
    change = make_uncompared_change(
        &pair.base, &pair.current, Verdict::inconclusive,
        has_few_samples ? "too few samples in each round for this percentile" : "too short for the clock to resolve");
    change.required_pairs = required_pairs;
  }
  return false;
}

double get_threshold(const MetricPair& pair, const ScenarioPolicy& scenario_policy, Method method) {
  constexpr double memory_threshold = 0.25;
  constexpr double min_memory_change_bytes = 16 << 20;
  const std::string& name = pair.current.name;
  if (has_explicit_threshold(name, scenario_policy)) return *find_named(scenario_policy.thresholds, name)->fraction;
  if (pair.current.id == MetricId::peak_memory)
    return std::max(memory_threshold, min_memory_change_bytes / *pair.base.value);
  return get_default_threshold(method, pair.current.id);
}

/// Stored runs execute different numbers of operations, and a scenario's memory may grow with each.
DriftAllowance compute_memory_allowance(const Result& base, const Result& current) {
  const auto get_typical_operations = [](const Result& result) {
    std::vector<double> counts;
    for (const Round& round : result.rounds) counts.push_back(std::max(static_cast<double>(round.operations), 1.0));
    return compute_median(std::move(counts));
  };
  const double log_ratio = std::log(get_typical_operations(current) / get_typical_operations(base));
  return {std::max(log_ratio, 0.0), std::max(-log_ratio, 0.0)};
}

Change compute_change(const MetricPair& pair, const Result& base, const Result& current,
                      const ScenarioPolicy& scenario_policy, const ComparisonContext& context) {
  const Metric& metric = pair.current;
  const SignificanceCriteria criteria{get_threshold(pair, scenario_policy, context.method), context.alarm_alpha,
                                      context.is_interim, current.has_fixed_count};
  if (metric.source == MetricSource::counter) return compare_values(pair, criteria.threshold);
  if (metric.kind == MetricKind::exact) {
    return compare_exact(
        pair, context.method, current.get_case_count().value_or(0),
        has_explicit_threshold(metric.name, scenario_policy) ? std::optional(criteria.threshold) : std::nullopt);
  }
  if (metric.kind == MetricKind::outcome) return compare_success_rates(pair, context.method, criteria);
  if (context.method == Method::paired)
    return compare_paired(
        pair, metric.id == MetricId::time ? compute_slice_log_ratios(base, current) : std::vector<double>(), criteria);
  const bool is_imported = base.rounds.front().reference_ns == 0 || current.rounds.front().reference_ns == 0;
  return compare_stored(pair, criteria,
                        metric.id == MetricId::peak_memory ? compute_memory_allowance(base, current)
                                                           : compute_drift_allowance(pair, base, current),
                        is_imported);
}

/// Returns std::nullopt for a metric that is gated only by default and gives no usable evidence of a change.
std::optional<Change> compare_metric(const Metric& metric, const SummarizedResult& base,
                                     const SummarizedResult& current, const ScenarioPolicy& scenario_policy,
                                     const ComparisonContext& context) {
  const bool is_explicit = has_explicit_threshold(metric.name, scenario_policy);
  const Metric* base_metric = find_named(*base.metrics, metric.name);
  if (base_metric == nullptr || !base_metric->value) {
    if (is_derived(metric) && !is_explicit) return std::nullopt;
    if (base_metric == nullptr && metric.source == MetricSource::scenario && metric.id != MetricId::time)
      return make_uncompared_change(nullptr, &metric, Verdict::added, "");
    if (base_metric == nullptr && metric.source == MetricSource::span_detail)
      return make_uncompared_change(nullptr, &metric, Verdict::added, "");
    return make_unmeasured_change(base_metric, &metric, "the base has no value for it");
  }
  if (!metric.value)
    return make_uncompared_change(base_metric, &metric, Verdict::removed, "its value is unknown, NaN or infinite");
  if (base_metric->unit != metric.unit || base_metric->better != metric.better) {
    return make_uncompared_change(
        base_metric, &metric, Verdict::incomparable,
        fmt::format("its unit or direction has changed; it was in \"{}\"", base_metric->unit));
  }
  const bool is_instructions = metric.source == MetricSource::counter && metric.name == instructions_metric;
  if (is_instructions && get_instruction_counter(*base.result) != get_instruction_counter(*current.result)) {
    return make_uncompared_change(
        base_metric, &metric, Verdict::incomparable,
        "one was counted by callgrind and the other by hardware; BENCH_CALLGRIND=1 selects callgrind on any machine");
  }
  if (!is_instructions && !context.machine_difference.empty()) {
    if (!is_explicit && is_derived(metric)) return std::nullopt;
    return make_uncompared_change(base_metric, &metric, Verdict::incomparable, context.machine_difference);
  }
  const MetricPair pair{*base_metric, metric};
  Change change = compute_change(pair, *base.result, *current.result, scenario_policy, context);
  if (is_instructions && get_instruction_counter(*current.result) == InstructionCounter::callgrind)
    change.message = "counted by callgrind";
  if (metric.kind == MetricKind::exact) compare_named_cases(change, metric, *base.result, *current.result);
  const bool is_resolved = apply_resolution_limits(change, pair);
  if (is_explicit) return change;
  // A percentile of few samples is the round's maximum, which one disturbance moves.
  if (!is_resolved && (change.verdict != Verdict::regressed || metric.has_few_samples || base_metric->has_few_samples))
    return std::nullopt;
  if (metric.id == MetricId::peak_memory && std::abs(change.change.value_or(0)) <= change.threshold)
    return std::nullopt;
  return change;
}

}  // namespace

std::string describe_fact_differences(const ScenarioMetadata& base, const ScenarioMetadata& current) {
  Names differences;
  for (const auto notes : {&ScenarioMetadata::params, &ScenarioMetadata::facts}) {
    for (const Note& current_note : current.*notes) {
      const Note* base_note = find_named(base.*notes, current_note.name);
      if (base_note == nullptr || base_note->value == current_note.value) continue;
      const std::string difference = fmt::format("{} is {}, and was {}", current_note.name,
                                                 truncate_text(current_note.value), truncate_text(base_note->value));
      if (!contains(differences, difference)) differences.push_back(difference);
    }
  }
  return join(differences, "; ");
}

double get_default_threshold(Method method, MetricId metric) {
  constexpr double paired_threshold = 0.05;
  constexpr double coarse_threshold = 0.15;
  return method == Method::stored || metric == MetricId::p95 ? coarse_threshold : paired_threshold;
}

std::vector<double> compute_slice_log_ratios(const Result& base, const Result& current) {
  std::vector<double> medians;
  for (std::size_t round = 0; round < std::min(base.rounds.size(), current.rounds.size()); ++round) {
    const std::vector<double>& base_times = base.rounds[round].slice_times_ns;
    const std::vector<double>& current_times = current.rounds[round].slice_times_ns;
    std::vector<double> log_ratios;
    for (std::size_t slice = 0; slice < std::min(base_times.size(), current_times.size()); ++slice) {
      if (base_times[slice] > 0 && current_times[slice] > 0)
        log_ratios.push_back(std::log(current_times[slice] / base_times[slice]));
    }
    if (!log_ratios.empty()) medians.push_back(compute_median(std::move(log_ratios)));
  }
  return medians;
}

std::size_t count_gated(const Metrics& metrics, const ScenarioPolicy& scenario_policy) {
  const auto can_alarm = [&](const Metric& metric) {
    return is_gated(metric, scenario_policy) && metric.kind != MetricKind::exact &&
           (metric.id != MetricId::peak_memory ||
            has_explicit_threshold(metric.name, scenario_policy));  // Its default threshold is far above noise.
  };
  return scenario_policy.gate ? static_cast<std::size_t>(std::ranges::count_if(metrics, can_alarm)) : 0;
}

std::vector<Change> compare_results(const SummarizedResult& base, const SummarizedResult& current,
                                    const ScenarioPolicy& scenario_policy, const ComparisonContext& context) {
  std::vector<Change> changes;
  if (auto change = check_comparable(base, current, scenario_policy, context)) {
    change->gated = scenario_policy.gate;
    return {std::move(*change)};
  }
  for (const Metric& metric : *current.metrics) {
    auto change = is_shown(metric, scenario_policy) ? compare_metric(metric, base, current, scenario_policy, context)
                                                    : std::nullopt;
    if (!change) continue;
    // Neither placement nor a rough timing explains a change in a count.
    if ((metric.kind != MetricKind::exact && metric.name != instructions_metric) ||
        change->verdict == Verdict::unchanged)
      apply_fingerprints(*change, *base.result, *current.result, context.method);
    change->gated = change->gated && scenario_policy.gate && is_gated(metric, scenario_policy);
    changes.push_back(std::move(*change));
  }
  for (const Metric& metric : *base.metrics) {
    if (!is_gated(metric, scenario_policy) || find_named(*current.metrics, metric.name) != nullptr) continue;
    if (is_derived(metric) && !has_explicit_threshold(metric.name, scenario_policy)) continue;
    changes.push_back(is_derived(metric) ? make_unmeasured_change(&metric, nullptr, "the new run has no value for it")
                                         : make_uncompared_change(&metric, nullptr, Verdict::removed,
                                                                  "the new run does not report it"));
    changes.back().gated = scenario_policy.gate;
  }
  for (const Threshold& threshold : scenario_policy.thresholds) {
    const bool is_built_in = is_timing_metric(threshold.name) || find_counter(threshold.name) != nullptr;
    if (!threshold.fraction || !is_built_in || std::ranges::count(changes, threshold.name, &Change::metric) > 0)
      continue;
    changes.push_back({.metric = threshold.name,
                       .id = identify_metric(threshold.name),
                       .gated = scenario_policy.gate,
                       .message = "neither run has a value for it",
                       // A load has no counters.
                       .is_unmeasured = threshold.name == instructions_metric && current.result->shape != Shape::load});
  }
  if (context.machine_difference.empty()) {
    add_changed_counters(changes, *base.metrics, *current.metrics,
                         get_instruction_counter(*base.result) == get_instruction_counter(*current.result));
  }
  return changes;
}

}  // namespace host
