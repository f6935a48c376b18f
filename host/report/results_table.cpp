#include "report/results_table.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/enum_names.hpp"

namespace host {
namespace {

Cell make_value_cell(const Metrics& metrics, const std::string& name,
                     std::optional<std::string_view> unit = std::nullopt) {
  const Metric* metric = find_named(metrics, name);
  if (metric == nullptr || !metric->value) return {"-", TextStyle::faint};
  if (!metric->upper_bound) return {format_value(*metric->value, unit.value_or(metric->unit))};
  // A percentile is also bounded by the higher one in its row.
  const Metric* higher = name.ends_with("p75") ? find_named(metrics, name.substr(0, name.size() - 2) + "99") : nullptr;
  const double bound = std::min(*metric->value, higher != nullptr ? *higher->value : *metric->value);
  return {"<" + format_value(bound, metric->unit), TextStyle::faint};
}

Cell make_margin_cell(const Metric* metric) {
  if (metric != nullptr && metric->kind == MetricKind::exact) return {"exact", TextStyle::faint};
  if (metric != nullptr && metric->kind == MetricKind::outcome && metric->interval) {
    return {fmt::format("{:.0f}..{:.0f}%", std::floor(metric->interval->low * 100),
                        std::ceil(metric->interval->high * 100))};
  }
  if (metric != nullptr && metric->interval && metric->interval->low == metric->interval->high) return {};
  const auto margin = metric != nullptr ? metric->compute_relative_margin() : std::nullopt;
  return margin ? Cell{fmt::format("\u00B1{:.1f}%", *margin * 100)} : Cell{"-", TextStyle::faint};
}

Cell make_status_cell(const ResultAssessment& assessment) {
  const bool is_failure = assessment.status == Status::failed || assessment.status == Status::error;
  const bool has_warnings = !assessment.result->warnings.empty();
  return {fmt::format("{}{}{}", get_enum_name(assessment.status), has_warnings ? ", warning" : "",
                      assessment.scenario_policy.gate ? "" : ", not gated"),
          is_failure                                         ? TextStyle::bad
          : assessment.status == Status::ok && !has_warnings ? TextStyle::good
                                                             : TextStyle::warning};
}

/// Returns "7 of 10 reported" if some rounds lack `metric`, and otherwise an empty string.
std::string describe_missing_rounds(const Metric& metric) {
  const std::size_t reported_count = metric.get_known_rounds().size();
  return reported_count < metric.rounds.size() && metric.kind != MetricKind::info
             ? fmt::format("{} of {} reported", reported_count, metric.rounds.size())
             : "";
}

Row make_reported_row(const Metric& metric, const Metrics& metrics) {
  const bool is_span = find_named(metrics, metric.name + ".p75") != nullptr;
  return {{{metric.name},
           {},
           make_value_cell(metrics, metric.name),
           is_span ? make_value_cell(metrics, metric.name + ".p75") : Cell{},
           is_span ? make_value_cell(metrics, metric.name + ".p99") : Cell{},
           make_margin_cell(&metric),
           {},
           {},
           {describe_missing_rounds(metric), TextStyle::faint}},
          true};
}

/// Returns the metrics that the scenario reported, and that have no column.
std::vector<const Metric*> list_reported_metrics(const Metrics& metrics) {
  std::vector<const Metric*> reported;
  for (const Metric& metric : metrics) {
    const bool has_column = contains({time_metric, "ops_per_s", "p75", "p99", memory_metric}, metric.name);
    // An imported percentile is no more prominent than one of our own.
    if (is_timing_metric(metric.name) && metric.kind == MetricKind::info) continue;
    if (metric.source == MetricSource::scenario && !has_column) reported.push_back(&metric);
  }
  return reported;
}

Names format_reported_metrics(const Metrics& metrics) {
  Names phrases;
  for (const Metric* metric : list_reported_metrics(metrics)) {
    const std::string missing = describe_missing_rounds(*metric);
    phrases.push_back(metric->name + " " + make_value_cell(metrics, metric->name).text +
                      (missing.empty() ? "" : " (" + missing + ")"));
  }
  return phrases;
}

Cell make_reported_cell(const Metrics& metrics) {
  constexpr std::size_t max_listed_count = 3;
  Names phrases = format_reported_metrics(metrics);
  if (phrases.size() > max_listed_count) {
    phrases[max_listed_count] = fmt::format("{} more", phrases.size() - max_listed_count);
    phrases.resize(max_listed_count + 1);
  }
  return {join(phrases), TextStyle::faint};
}

Row make_result_row(const ResultAssessment& assessment) {
  const Metrics& metrics = assessment.metrics;
  return {{{assessment.result->get_label()},
           make_value_cell(metrics, "ops_per_s", ""),
           make_value_cell(metrics, time_metric),
           make_value_cell(metrics, "p75"),
           make_value_cell(metrics, "p99"),
           make_margin_cell(find_named(metrics, time_metric)),
           make_value_cell(metrics, memory_metric),
           make_value_cell(metrics, "allocations"),
           make_status_cell(assessment)}};
}

struct ResultGroup {
  std::string name;
  std::vector<CategorizedResult> results;
};

/// Returns the failures, and then the other results of each plugin in the run's order.
std::vector<ResultGroup> group_by_plugin(const Evaluation& evaluation) {
  std::vector<ResultGroup> groups;
  std::vector<CategorizedResult> failures;
  std::vector<CategorizedResult> others;
  for (CategorizedResult& result : list_results_by_severity(evaluation)) {
    const bool is_failure = result.is_gate_failure || result.assessment->status == Status::failed ||
                            result.assessment->status == Status::error;
    (is_failure ? failures : others).push_back(std::move(result));
  }
  std::ranges::sort(others, {}, &CategorizedResult::assessment);  // They point into one vector.
  for (CategorizedResult& result : others) {
    const std::string& plugin = result.result->plugin;
    ensure_named(groups, plugin.empty() ? "Other results" : "Plugin " + plugin).results.push_back(std::move(result));
  }
  if (!failures.empty()) groups.insert(groups.begin(), {"Failures", std::move(failures)});
  return groups;
}

}  // namespace

Table make_results_table(const Evaluation& evaluation, const FailureMessages& failure_messages, bool lists_all) {
  constexpr std::size_t max_expanded_count = 5;
  const bool has_metric_rows = lists_all || evaluation.results.size() <= max_expanded_count;
  const bool has_reported_column =
      !has_metric_rows && std::ranges::any_of(evaluation.results, [](const ResultAssessment& each) {
        return !list_reported_metrics(each.metrics).empty();
      });
  Table table{{{"scenario"},
               {.title = "ops/s", .numeric = true, .drop_order = 1},
               {"mean", true},
               {.title = "p75", .numeric = true, .drop_order = 2},
               {.title = "p99", .numeric = true, .drop_order = 6},
               {"margin", true},
               {.title = "memory", .numeric = true, .drop_order = 5},
               {.title = "allocs", .numeric = true, .drop_order = 4},
               {"status"}}};
  if (has_reported_column) table.columns.push_back({.title = "reported", .drop_order = 3, .is_truncatable = true});
  const std::vector<ResultGroup> groups = group_by_plugin(evaluation);
  for (const ResultGroup& group : groups) {
    if (groups.size() > 1) table.rows.push_back({{{group.name}}, false, RowKind::heading});
    for (const CategorizedResult& result : group.results) {
      const Metrics& metrics = result.assessment->metrics;
      table.rows.push_back(make_result_row(*result.assessment));
      if (has_reported_column) table.rows.back().cells.push_back(make_reported_cell(metrics));
      std::ranges::move(failure_messages.make_rows(result), std::back_inserter(table.rows));
      if (!has_metric_rows) continue;
      for (const Metric* metric : list_reported_metrics(metrics))
        table.rows.push_back(make_reported_row(*metric, metrics));
    }
  }
  return table;
}

std::string describe_figures(const Metrics& metrics) {
  Names phrases;
  for (const std::string name : {"ops_per_s", "p75", "p99", memory_metric, "allocations"}) {
    const Metric* metric = find_named(metrics, name);
    if (metric == nullptr || !metric->value) continue;
    const std::string value = make_value_cell(metrics, name).text;
    phrases.push_back(name == "ops_per_s" ? value : name + " " + value);
  }
  std::ranges::move(format_reported_metrics(metrics), std::back_inserter(phrases));
  return join(phrases);
}

}  // namespace host
