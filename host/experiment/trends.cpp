#include "experiment/trends.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "analysis/comparison.hpp"
#include "analysis/drift.hpp"
#include "experiment/run_order.hpp"
#include "store/summaries.hpp"

namespace host {
namespace {

/// The trend group of a run.
struct RunGrouping {
  std::string group;                      ///< Empty for a run that is in no trend.
  std::optional<std::uint32_t> base_run;  ///< For ratios: its baseline, if that has a ratio to the anchor too.
};

/// Returns the complete runs in date order, without the shards that are part of a joined run.
std::vector<Run> list_trend_runs(History& history) {
  std::vector<Run> runs = history.load_outlines();
  std::set<std::string> shard_uuids;
  for (const Run& run : runs) shard_uuids.insert(run.selection.joined.begin(), run.selection.joined.end());
  std::erase_if(runs, [&shard_uuids](const Run& run) { return shard_uuids.contains(run.uuid); });
  return runs;
}

/// A run's baseline precedes it by date, whatever their commits.
void sort_by_date(std::vector<std::uint32_t>& indices, const std::vector<Run>& runs) {
  std::ranges::sort(indices, {}, [&runs](std::uint32_t i) { return std::pair(runs[i].started_ms, runs[i].id); });
}

/// Ratios are grouped by their anchor: the baseline, or its baseline, and so on to one that has none.
std::vector<RunGrouping> compute_groupings(const std::vector<Run>& runs, bool relative) {
  std::vector<RunGrouping> groupings(runs.size());
  std::map<std::string, std::uint32_t> run_indices;
  std::vector<std::uint32_t> by_date(runs.size());
  std::iota(by_date.begin(), by_date.end(), 0);
  sort_by_date(by_date, runs);
  for (const std::uint32_t i : by_date) {
    const Variant* base = runs[i].find_baseline();
    if (!relative) groupings[i].group = describe_machine_kind(runs[i].get_machine_kind());
    if (!relative || !base) continue;
    const auto chained = base->varied_params.empty() ? run_indices.find(base->uuid) : run_indices.end();
    const std::string name =
        base->label.empty() ? base->description : fmt::format("{} ({})", base->description, base->label);
    groupings[i] = chained != run_indices.end() ? RunGrouping{groupings[chained->second].group, chained->second}
                                                : RunGrouping{name};
    if (base->varied_params.empty()) run_indices[runs[i].uuid] = i;
  }
  return groupings;
}

struct Point {
  std::uint32_t run = 0;
  std::int64_t result_id = 0;
};

/// The results that make the trends of one label in one group, one trend for each metric.
struct ResultSeries {
  Result newest;  ///< That has figures. Its rounds are dropped.
  std::string group;
  std::string config;
  std::vector<Point> points;
  std::vector<Trend> trends;
};

bool is_selected_metric(const Metric& metric, const TrendQuery& query) {
  if (query.relative && metric.kind == MetricKind::outcome) return false;  // Its change is no ratio.
  if (!query.metrics.empty()) return any_glob_matches(query.metrics, metric.name);
  return metric.id == MetricId::time || (metric.source == MetricSource::scenario && metric.kind != MetricKind::info &&
                                         metric.kind != MetricKind::rate);
}

class TrendReader {
 public:
  TrendReader(History& history, const TrendQuery& query) : history_(history), query_(query) {
    select_runs();
    groupings_ = compute_groupings(runs_, query.relative);
    for (std::uint32_t i = 0; i < runs_.size(); ++i) {
      if (!groupings_[i].group.empty()) run_indices_[runs_[i].id] = i;
    }
  }

  Trends read() {
    const Names scenarios = run_indices_.empty() ? Names{} : list_recorded_scenarios(history_.database());
    for (const std::string& scenario : scenarios) {
      // A filter may also name one result of a sweep.
      const auto selects = [&](const std::string& filter) {
        return glob_matches(filter, scenario) || filter.find('=') != std::string::npos;
      };
      if (query_.filters.empty() || std::ranges::any_of(query_.filters, selects)) add_scenario_series(scenario);
    }
    if (!matched_ && !scenarios.empty() && !query_.filters.empty()) {
      throw InputError(fmt::format("\"{}\" matches no recorded scenario{}", query_.filters.front(),
                                   format_suggestion(query_.filters.front(), scenarios)));
    }
    read_values();

    Trends all{
        query_.relative, {runs_.begin(), runs_.begin() + shown_count_}, {}, order_.has_commit_ranges, order_.note};
    for (ResultSeries& series : series_) {
      for (Trend& trend : series.trends) {
        if (query_.relative) chain_ratios(trend);
        if (trend.values.empty()) continue;
        mark_change_points(trend, series);
        all.trends.push_back(std::move(trend));
      }
    }
    if (all.trends.empty() && !metric_names_.empty() && !query_.metrics.empty() && !query_.relative) {
      throw InputError(
          fmt::format("--metric: \"{}\" matches no metric{}", query_.metrics.front(),
                      format_suggestion(query_.metrics.front(), {metric_names_.begin(), metric_names_.end()})));
    }
    std::ranges::stable_sort(all.trends, {}, &Trend::group);
    return all;
  }

 private:
  void select_runs() {
    std::vector<Run> by_date = list_trend_runs(history_);
    order_ = order_runs({by_date.begin(), by_date.end()}, query_.tip);
    shown_count_ = static_cast<std::uint32_t>(std::min(query_.newest_runs, order_.indices.size()));
    for (const std::size_t index : std::span(order_.indices).last(shown_count_))
      runs_.push_back(std::move(by_date[index]));
    if (!query_.relative) return;
    const std::set<std::size_t> on_branch(order_.indices.begin(), order_.indices.end());
    for (std::size_t index = 0; index < by_date.size(); ++index) {
      if (!on_branch.contains(index)) runs_.push_back(std::move(by_date[index]));
    }
  }

  void add_scenario_series(const std::string& scenario) {
    using Key = std::tuple<std::string_view, std::string_view>;                        // The group and the config.
    std::vector<std::pair<std::string, std::map<Key, std::vector<Point>>>> by_params;  // In the order of the sweep.
    for_each_result(history_.database(), scenario, [&](const ResultEntry& entry) {
      const auto run = run_indices_.find(entry.run_id);
      if (run == run_indices_.end()) return;
      auto matching =
          std::ranges::find(by_params, entry.params, [](const auto& each) { return std::string_view(each.first); });
      if (matching == by_params.end()) matching = by_params.insert(matching, {std::string(entry.params), {}});
      matching->second[{groupings_[run->second].group, runs_[run->second].name}].push_back({run->second, entry.id});
    });
    std::ranges::sort(by_params, {}, [](const auto& each) { return each.second.begin()->second.front().result_id; });

    const std::size_t first = series_.size();
    for (auto& [params, by_key] : by_params) {
      const std::string label = format_result_label(scenario, read_params(history_.database(), params));
      if (Selection{query_.filters}.is_filtered_out(scenario, label)) continue;
      matched_ = true;
      for (auto& [key, points] : by_key)
        add_series({{}, std::string(std::get<0>(key)), std::string(std::get<1>(key)), std::move(points)}, first);
    }
    const std::span added = std::span(series_).subspan(first);
    for (ResultSeries& series : added) {
      std::ranges::sort(series.points, {}, &Point::run);
      const bool has_duplicate_label =
          std::ranges::count_if(added, [&](const ResultSeries& other) { return is_same_series(series, other); }) > 1;
      start_trends(series, has_duplicate_label);
    }
    for (ResultSeries& series : added) series.newest = {};
  }

  static bool is_same_series(const ResultSeries& one, const ResultSeries& other) {
    return one.group == other.group && one.newest.get_label() == other.newest.get_label();
  }

  /// Configs that give a scenario the same workload share its trend.
  void add_series(ResultSeries series, std::size_t first_of_scenario) {
    std::ranges::sort(series.points, {}, &Point::run);
    const auto newest = std::find_if(series.points.rbegin(), series.points.rend(), [this](const Point& point) {
      return has_summaries(history_.database(), point.result_id);
    });
    if (newest == series.points.rend()) return;
    series.newest = history_.load_result(newest->result_id);
    for (ResultSeries& other : std::span(series_).subspan(first_of_scenario)) {
      if (!is_same_series(series, other) ||
          !describe_fact_differences(other.newest.metadata, series.newest.metadata).empty())
        continue;
      other.points.insert(other.points.end(), series.points.begin(), series.points.end());
      if (series.newest.id > other.newest.id) other.newest = std::move(series.newest);
      return;
    }
    series_.push_back(std::move(series));
  }

  void start_trends(ResultSeries& series, bool name_config) {
    for (const Metric& metric : summarize_result(series.newest)) {
      metric_names_.insert(metric.name);
      if (!is_selected_metric(metric, query_)) continue;
      Trend& trend = series.trends.emplace_back(
          Trend{series.newest.scenario, series.newest.swept, metric, series.group, name_config ? series.config : ""});
      trend.values.reserve(series.points.size());
    }
  }

  /// Run by run, which is the order of the rows on disk.
  void read_values() {
    std::vector<std::vector<std::pair<std::int64_t, ResultSeries*>>> by_run(runs_.size());
    for (ResultSeries& series : series_) {
      for (const Point& point : series.points) by_run[point.run].emplace_back(point.result_id, &series);
    }
    for (std::uint32_t run = 0; run < runs_.size(); ++run) {
      std::ranges::sort(by_run[run]);
      for (const auto& [result_id, series] : by_run[run]) {
        for (Trend& trend : series->trends) {
          const auto value = (query_.relative ? read_change : read_value)(history_.database(), result_id, trend.metric);
          if (!value) continue;
          trend.runs.push_back(run);
          trend.values.push_back(*value);
        }
      }
    }
  }

  /// Turns changes against each run's baseline into ratios to the anchor. A break in the chain ends it.
  void chain_ratios(Trend& trend) const {
    std::map<std::uint32_t, double> ratios;
    std::vector<std::uint32_t> by_date = trend.runs;
    sort_by_date(by_date, runs_);
    for (const std::uint32_t run : by_date) {
      const double change = trend.values[std::ranges::lower_bound(trend.runs, run) - trend.runs.begin()];
      const auto base = groupings_[run].base_run;
      if (!base || ratios.contains(*base)) ratios[run] = (base ? ratios[*base] : 1) * (1 + change);
    }
    ratios.erase(ratios.lower_bound(shown_count_), ratios.end());
    trend.metric.unit.clear();
    trend.runs.clear();
    trend.values.clear();
    for (const auto& [run, ratio] : ratios) {
      trend.runs.push_back(run);
      trend.values.push_back(ratio);
    }
  }

  void mark_change_points(Trend& trend, const ResultSeries& series) {
    trend.change_points = find_change_points(trend, query_.threshold);
    const auto load_metadata = [&](std::size_t index) {
      return history_
          .load_result(std::ranges::lower_bound(series.points, trend.runs[index], {}, &Point::run)->result_id)
          .metadata;
    };
    for (ChangePoint& point : trend.change_points) {
      point.message = describe_fact_differences(load_metadata(point.index - 1), load_metadata(point.index));
      if (!point.message.empty()) point.verdict = Verdict::incomparable;
    }
  }

  History& history_;
  const TrendQuery& query_;
  RunOrder order_;
  /// Those of the trends, in order. Runs of other branches follow if a chain of ratios may pass through them.
  std::vector<Run> runs_;
  std::uint32_t shown_count_ = 0;
  std::vector<RunGrouping> groupings_;
  std::unordered_map<std::int64_t, std::uint32_t> run_indices_;
  std::vector<ResultSeries> series_;
  std::set<std::string> metric_names_;
  bool matched_ = false;
};

}  // namespace

Trends read_trends(History& history, const TrendQuery& query) {
  const Transaction consistent(history.database(), Transaction::read);
  return TrendReader(history, query).read();
}

}  // namespace host
