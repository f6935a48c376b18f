#include "analysis/summary.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "stats/strata.hpp"

namespace host {
namespace {

constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();

using Rounds = std::vector<Round>;

Metric make_per_round_metric(const MetricInfo& info, MetricSource source, const Rounds& rounds,
                             const std::function<double(const Round&)>& get_value) {
  Metric metric{info, source};
  metric.has_layouts = rounds.back().layout != 0;
  metric.rounds.reserve(rounds.size());
  for (const Round& round : rounds) metric.rounds.push_back(get_value(round));
  return metric;
}

/// Each process is one observation, so the interval comes from the spread between rounds alone.
void set_value_and_interval(Metric& metric, double value) {
  if (!std::isfinite(value)) return;
  metric.value = value;
  const std::vector<double> known = metric.get_known_rounds();
  Moments moments = metric.compute_round_moments();
  moments.mean = value;
  metric.interval = compute_mean_interval(moments, default_alpha);
  if (metric.interval && std::ranges::min(known) >= 0) metric.interval->low = std::max(metric.interval->low, 0.0);
}

Metric average_rounds(Metric metric) {
  const Moments known = metric.compute_round_moments();
  if (metric.samples == 0) metric.samples = metric.get_known_rounds().size();
  if (known.count > 0) set_value_and_interval(metric, known.mean);
  return metric;
}

/// Adds the percentiles and the maximum of the durations that `get_durations` finds in each round.
void add_distribution(Metrics& metrics, const std::string& prefix, const Rounds& rounds,
                      const std::function<const Histogram*(const Round&)>& get_durations) {
  Histogram merged;
  double min_sample_count = std::numeric_limits<double>::infinity();
  double clock_ns = 0;
  for (const Round& round : rounds) {
    const Histogram* durations = get_durations(round);
    if (durations != nullptr) merged.merge(*durations);
    min_sample_count = std::min(min_sample_count, durations != nullptr ? static_cast<double>(durations->count()) : 0);
    clock_ns += round.clock_ns / static_cast<double>(rounds.size());
  }
  if (merged.count() == 0) return;

  const auto add = [&](std::string_view name, double quantile, double min_samples) {
    const MetricSource source = prefix.empty() ? MetricSource::operations : MetricSource::span_detail;
    Metric& metric = metrics.emplace_back(
        make_per_round_metric({prefix + std::string(name), "ns"}, source, rounds, [&](const Round& round) {
          return get_durations(round) != nullptr ? get_durations(round)->quantile_ns(quantile) : missing_value;
        }));
    metric.is_percentile = true;
    metric.samples = merged.count();
    metric.has_few_samples = min_sample_count < min_samples;
    constexpr double steps_per_clock_read = 3;
    metric.step = clock_ns / steps_per_clock_read;
    const double value = merged.quantile_ns(quantile);
    metric.upper_bound = value < clock_ns;
    metric.value = metric.upper_bound ? value + clock_ns : value;
    if (metric.upper_bound) {
      for (double& each : metric.rounds) each += clock_ns;
    } else if (!metric.has_few_samples && quantile < 1) {
      set_value_and_interval(metric, value);
    }
  };
  for (const Percentile& percentile : percentiles) add(percentile.name, percentile.quantile, percentile.min_samples());
  add("max", 1, 1);
}

double compute_operation_ns(const Round& round) {
  return round.operations > 0 ? round.time_ns / static_cast<double>(round.operations) : missing_value;
}

double compute_operations_per_s(const Round& round) {
  constexpr double ns_per_second = 1e9;
  return round.time_ns > 0 ? ns_per_second * round.concurrency / compute_operation_ns(round) : missing_value;
}

void add_operations(Metrics& metrics, const Rounds& rounds) {
  Metric time = make_per_round_metric({time_metric, "ns"}, MetricSource::operations, rounds, compute_operation_ns);
  for (const Round& round : rounds) time.samples += round.operations;
  if (time.samples == 0) return;
  metrics.push_back(average_rounds(time));

  // The inverse of the mean interval between operations, so that it agrees with `time`.
  const Metric operation_interval = average_rounds(
      make_per_round_metric({}, {}, rounds, [](const Round& round) { return 1 / compute_operations_per_s(round); }));
  Metric& rate = metrics.emplace_back(make_per_round_metric(
      {"ops_per_s", "ops/s", Better::higher}, MetricSource::operations, rounds, compute_operations_per_s));
  rate.samples = time.samples;
  if (operation_interval.value) rate.value = 1 / *operation_interval.value;
  if (operation_interval.interval && operation_interval.interval->low > 0)
    rate.interval = {1 / operation_interval.interval->high, 1 / operation_interval.interval->low};

  add_distribution(metrics, "", rounds, [](const Round& round) { return &round.latency; });
}

void add_memory(Metrics& metrics, const Rounds& rounds) {
  Metric memory = make_per_round_metric({memory_metric, "B"}, MetricSource::operations, rounds, [](const Round& round) {
    return round.peak_memory_bytes > 0 ? static_cast<double>(round.peak_memory_bytes) : missing_value;
  });
  // The median, because one of the processes may also have built a fixture.
  set_value_and_interval(memory, compute_median(memory.get_known_rounds()));
  memory.samples = memory.get_known_rounds().size();
  if (memory.value) metrics.push_back(std::move(memory));
}

void add_counters(Metrics& metrics, const Result& result) {
  for (const Counter& counter : counters) {
    const NamedValue* reading = find_named(result.counters, counter.name);
    if (reading == nullptr) continue;
    Metric& metric =
        metrics.emplace_back(Metric{{reading->name, std::string(counter.unit), Better::lower, MetricKind::info},
                                    MetricSource::counter,
                                    reading->value});
    metric.rounds = {reading->value};
    metric.samples = 1;
  }
}

template <class Item>
Names collect_names(const Rounds& rounds, std::vector<Item> Observation::* items) {
  Names names;
  for (const Round& round : rounds) {
    for (const Item& item : round.*items) {
      if (!contains(names, item.name)) names.push_back(item.name);
    }
  }
  return names;
}

void add_span(Metrics& metrics, const std::string& name, const Rounds& rounds) {
  const auto get_durations = [&name](const Round& round) {
    const SpanSeries* series = find_named(round.spans, name);
    return series != nullptr ? &series->durations : nullptr;
  };
  Metric mean = make_per_round_metric({name, "ns"}, MetricSource::scenario, rounds, [&](const Round& round) {
    return get_durations(round) != nullptr
               ? get_durations(round)->sum_ns() / static_cast<double>(get_durations(round)->count())
               : missing_value;
  });
  for (const Round& round : rounds) mean.samples += get_durations(round) != nullptr ? get_durations(round)->count() : 0;
  metrics.push_back(average_rounds(std::move(mean)));
  add_distribution(metrics, name + ".", rounds, get_durations);
}

Metric make_outcome_metric(const std::string& name, const Rounds& rounds) {
  Proportion total;
  Metric metric = make_per_round_metric(
      {name, "ratio", Better::higher, MetricKind::outcome}, MetricSource::scenario, rounds, [&](const Round& round) {
        const OutcomeCount* outcome_count = find_named(round.outcomes, name);
        if (outcome_count == nullptr) return missing_value;
        const Proportion round_proportion{static_cast<double>(outcome_count->succeeded),
                                          static_cast<double>(outcome_count->attempts)};
        total = {total.successes + round_proportion.successes, total.attempts + round_proportion.attempts};
        return round_proportion.rate();
      });
  metric.samples = static_cast<std::uint64_t>(total.attempts);
  if (total.attempts == 0) return metric;
  // Attempts within a process may fail together; then the spread between rounds gives the wider interval.
  set_value_and_interval(metric, total.rate());
  const Interval independent = compute_rate_interval(total, default_alpha);
  const Interval between_rounds = metric.samples > rounds.size() ? metric.interval.value_or(independent) : independent;
  metric.interval = {std::min(independent.low, between_rounds.low),
                     std::min(std::max(independent.high, between_rounds.high), 1.0)};
  return metric;
}

Metric make_reported_metric(const MetricInfo& info, const Rounds& rounds) {
  bool has_non_finite_value = false;
  Metric metric = make_per_round_metric(info, MetricSource::scenario, rounds, [&](const Round& round) {
    const NamedValue* reading = find_named(round.readings, info.name);
    if (reading == nullptr) return missing_value;
    has_non_finite_value = has_non_finite_value || !std::isfinite(reading->value);
    return reading->value * (info.kind == MetricKind::rate ? compute_operations_per_s(round) : 1);
  });
  const std::vector<double> known = metric.get_known_rounds();
  if (has_non_finite_value || known.empty()) return metric;
  if (info.kind != MetricKind::exact) return average_rounds(std::move(metric));
  metric.value = info.better == Better::lower ? std::ranges::max(known) : std::ranges::min(known);
  metric.samples = known.size();
  return metric;
}

}  // namespace

std::vector<double> Metric::get_known_rounds() const {
  std::vector<double> known = rounds;
  std::erase_if(known, [](double each) { return !std::isfinite(each); });
  return known;
}

Moments Metric::compute_round_moments() const {
  const std::vector<double> known = get_known_rounds();
  return has_layouts && known.size() == rounds.size() ? compute_stratified_moments(known, layout_offset_count)
                                                      : compute_moments(known);
}

std::optional<double> Metric::compute_relative_margin() const {
  if (!interval || !value || *value == 0) return std::nullopt;
  return (interval->high - *value) / std::abs(*value);
}

Metrics summarize_result(const Result& result) {
  const Rounds& rounds = result.rounds;
  Metrics unmerged_metrics;
  if (rounds.empty() || result.status == Status::error || result.status == Status::skipped) return unmerged_metrics;
  add_operations(unmerged_metrics, rounds);
  add_memory(unmerged_metrics, rounds);
  add_counters(unmerged_metrics, result);
  for (const std::string& name : collect_names(rounds, &Observation::spans)) add_span(unmerged_metrics, name, rounds);
  for (const std::string& name : collect_names(rounds, &Observation::outcomes))
    unmerged_metrics.push_back(make_outcome_metric(name, rounds));
  for (const MetricInfo& info : result.metadata.metrics) unmerged_metrics.push_back(make_reported_metric(info, rounds));

  // An imported value, or the resource usage of a trial's subject, replaces the derived metric of the same name.
  Metrics metrics;
  metrics.reserve(unmerged_metrics.size());
  for (Metric& metric : unmerged_metrics) {
    metric.id = identify_metric(metric.name);
    Metric* existing = find_named(metrics, metric.name);
    (existing != nullptr ? *existing : metrics.emplace_back()) = std::move(metric);
  }
  if (Metric* max_rate = result.shape == Shape::load ? find_named(metrics, max_rate_metric) : nullptr) {
    max_rate->id = MetricId::max_rate;
    for (Metric& metric : metrics) metric.depends_on_rate = &metric != max_rate && metric.kind != MetricKind::exact;
  }
  return metrics;
}

bool is_precise(const Metrics& metrics, double required_margin) {
  const Metric* time = find_named(metrics, time_metric);
  if (time == nullptr || !time->value) return true;
  // The sequential interval, because the stopping rule evaluates it after every round.
  const auto interval = compute_sequential_interval(time->compute_round_moments(), default_alpha, 0);
  return interval && interval->high - *time->value <= required_margin * *time->value;
}

}  // namespace host
