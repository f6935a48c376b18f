#include <fmt/format.h>

#include <array>
#include <cmath>
#include <utility>

#include "model/enum_names.hpp"
#include "report/history_reports.hpp"

namespace host {
namespace {

/// Each bar is the median of its runs. A bar never spans a change point, which a mark precedes.
std::string format_sparkline(const Trend& trend) {
  constexpr std::size_t max_bars = 32;
  constexpr std::array bars{"\u2581", "\u2582", "\u2583", "\u2584", "\u2585", "\u2586", "\u2587", "\u2588"};
  const std::size_t count = trend.values.size();
  const std::size_t runs_per_bar = (count + max_bars - 1) / max_bars;
  std::vector<double> heights;
  std::vector<bool> marked;
  auto point = trend.change_points.begin();
  for (std::size_t first = 0, level_start = 0; first < count;) {
    marked.push_back(point != trend.change_points.end() && point->index == first);
    if (marked.back()) level_start = (point++)->index;
    const std::size_t end = std::min(first + runs_per_bar, point != trend.change_points.end() ? point->index : count);
    const std::size_t start =
        end - std::min(runs_per_bar, end - level_start);  // A short last bar would show one outlier.
    heights.push_back(compute_median({trend.values.data() + start, trend.values.data() + end}));
    first = end;
  }
  // The bars span at least a fifth of the level, so that a steady series looks steady.
  const auto [min_height, max_height] = std::ranges::minmax(heights);
  const double middle = min_height / 2 + max_height / 2;
  constexpr double max_level_to_span_ratio = 5;
  constexpr double min_span = 1e-300;  // Avoids division by zero.
  constexpr double middle_position = 0.45;
  const double span = std::max({max_height - min_height, std::abs(middle) / max_level_to_span_ratio, min_span});
  std::string line;
  for (std::size_t i = 0; i < heights.size(); ++i) {
    const double level =
        std::clamp(((heights[i] - middle) / span + middle_position) * bars.size(), 0.0, bars.size() - 1.0);
    line.append(marked[i] ? "\u2502" : "").append(bars.at(static_cast<std::size_t>(level)));
  }
  return line;
}

std::string format_trend_value(const Trends& trend_set, const Trend& trend, double value) {
  return trend_set.relative ? fmt::format("{:.3f}x", value) : format_value(value, trend.metric.unit);
}

std::string get_trend_name(const Trend& trend) {
  return identify_metric(trend.metric.name) == MetricId::time ? trend.get_label()
                                                              : trend.get_label() + " " + trend.metric.name;
}

Row make_change_point_row(const Trends& trend_set, const Trend& trend, const ChangePoint& point) {
  const RunHeader& before = trend_set.get_run(trend, point.index - 1);
  const RunHeader& after = trend_set.get_run(trend, point.index);
  const TextStyle style = point.verdict == Verdict::regressed  ? TextStyle::bad
                          : point.verdict == Verdict::improved ? TextStyle::good
                                                               : TextStyle::warning;
  return {{{get_trend_name(trend)},
           {std::to_string(after.id)},
           {format_utc_time(after.started_ms).substr(0, std::string_view("YYYY-MM-DD").size())},
           {format_trend_value(trend_set, trend, point.before)},
           {format_trend_value(trend_set, trend, point.after)},
           {point.change ? format_change(*point.change) : "", style},
           {trend_set.has_commit_ranges ? format_commit_range(before, after) : ""},
           {fmt::format("{}{}{}", get_verdict_name(point.verdict), point.message.empty() ? "" : ": ", point.message),
            style}}};
}

/// The comparison that would confirm the newest regression.
std::vector<Suggestion> make_suggestions(const Trends& trend_set) {
  std::vector<Suggestion> suggestions;
  std::uint32_t newest = 0;
  for (const Trend& trend : trend_set.trends) {
    for (const ChangePoint& point : trend.change_points) {
      if (point.verdict != Verdict::regressed || trend.runs[point.index] <= newest) continue;
      newest = trend.runs[point.index];
      suggestions = {
          {"Check the newest regression, unaffected by machine drift",
           fmt::format("bench-host compare {} {} --remeasure --filter {}", trend_set.get_run(trend, point.index - 1).id,
                       trend_set.runs[newest].id, quote_for_shell(trend.scenario))}};
    }
  }
  // An imported run has no finish time, and no build to measure.
  return suggestions.empty() || !trend_set.runs[newest].finished_ms ? std::vector<Suggestion>{} : suggestions;
}

Page make_trends_page(const Trends& trend_set) {
  Page page{.suggestions = make_suggestions(trend_set)};
  if (!trend_set.note.empty()) page.notes.push_back({trend_set.note, TextStyle::faint});
  if (trend_set.trends.empty()) {
    page.headline = {trend_set.relative
                         ? "There are no paired ratios; `bench-host run CONFIG --against RUN` records them."
                         : "There is no complete run with measurements."};
    return page;
  }
  Table points{{{"change point"},
                {"run", true},
                {"date"},
                {"before", true},
                {"after", true},
                {"change", true},
                {"commits"},
                {"verdict"}}};
  std::size_t count = 0;
  std::size_t regression_count = 0;
  for (auto trend = trend_set.trends.begin(); trend != trend_set.trends.end(); ++trend) {
    if (trend == trend_set.trends.begin() || trend->group != (trend - 1)->group) {
      page.tables.push_back({{{"scenario"}, {"runs", true}, {"latest", true}, {"overall", true}, {"trend"}},
                             {},
                             (trend_set.relative ? "Relative to " : "On ") + trend->group});
    }
    const auto overall = trend->compute_overall_change();
    page.tables.back().rows.push_back({{{get_trend_name(*trend)},
                                        {std::to_string(trend->values.size())},
                                        {format_trend_value(trend_set, *trend, trend->values.back())},
                                        {overall ? format_change(*overall) : ""},
                                        {format_sparkline(*trend)}}});
    for (const ChangePoint& point : trend->change_points) {
      points.rows.push_back(make_change_point_row(trend_set, *trend, point));
      ++count;
      regression_count += point.verdict == Verdict::regressed ? 1 : 0;
    }
    const bool ends_group = trend + 1 == trend_set.trends.end() || trend->group != (trend + 1)->group;
    if (ends_group && !points.rows.empty()) page.tables.push_back({points.columns, std::exchange(points.rows, {})});
  }
  page.headline = {fmt::format("{}, {}{}", format_count(trend_set.trends.size(), "trend"),
                               count == 0 ? "no change point" : format_count(count, "change point"),
                               count == 0 ? "" : fmt::format(", {} for the worse", regression_count)),
                   regression_count > 0 ? TextStyle::warning : TextStyle::good};
  if (std::ranges::all_of(trend_set.trends,
                          [](const Trend& trend) { return trend.values.size() < 2 * min_level_length; }))
    page.notes.push_back(
        {fmt::format("A change point needs {} runs on each side of it.", min_level_length), TextStyle::faint});
  return page;
}

Value make_trends_document(const Trends& trend_set) {
  Value list = Value::list();
  for (const Trend& trend : trend_set.trends) {
    Value runs = Value::list();
    Value values = Value::list();
    runs.items.reserve(trend.runs.size());
    for (const std::uint32_t run : trend.runs) runs.push(trend_set.runs[run].id);
    values.items.assign(trend.values.begin(), trend.values.end());
    list.push(serialize_trend(trend_set, trend).set("runs", std::move(runs)).set("values", std::move(values)));
  }
  Value runs = Value::list();
  for (const RunHeader& run : trend_set.runs) runs.push(serialize_header(run));
  return make_json_document()
      .set("relative", trend_set.relative)
      .set("trends", std::move(list))
      .set("runs", std::move(runs));
}

void emit_trend_records(const Trends& trend_set, const RecordSink& sink) {
  for (const Trend& trend : trend_set.trends) {
    Value record = Value::map()
                       .set("scenario", trend.scenario)
                       .set("params", trend.swept)
                       .set("metric", trend.metric.name)
                       .set("unit", trend.metric.unit)
                       .set(trend_set.relative ? "anchor" : "machine", trend.group);
    for (std::size_t i = 0; i < trend.values.size(); ++i) {
      const RunHeader& run = trend_set.get_run(trend, i);
      const auto point = std::ranges::find(trend.change_points, i, &ChangePoint::index);
      const bool is_change_point = point != trend.change_points.end();
      sink(record.set("config", run.name)
               .set("run", run.id)
               .set("started", format_utc_time(run.started_ms))
               .set("commit", run.commit)
               .set("value", trend.values[i])
               .set("change", is_change_point ? point->change : std::nullopt)
               .set("verdict", is_change_point ? get_verdict_name(point->verdict) : ""));
    }
  }
}

}  // namespace

std::string format_commit_range(const RunHeader& before, const RunHeader& after) {
  if (before.commit.empty() || after.commit.empty()) return "";
  if (before.commit.starts_with(after.commit) || after.commit.starts_with(before.commit)) return "";
  return before.commit.substr(0, short_commit_length) + ".." + after.commit.substr(0, short_commit_length);
}

Value serialize_trend(const Trends& trend_set, const Trend& trend) {
  Value points = Value::list();
  for (const ChangePoint& point : trend.change_points) {
    const RunHeader& before = trend_set.get_run(trend, point.index - 1);
    const RunHeader& after = trend_set.get_run(trend, point.index);
    points.push(
        Value::map()
            .set("index", point.index)
            .set("run", after.id)
            .set("previous_run", before.id)
            .set("commit", Value::or_null(after.commit))
            .set("previous_commit", Value::or_null(before.commit))
            .set("commit_range", Value::or_null(trend_set.has_commit_ranges ? format_commit_range(before, after) : ""))
            .set("before", point.before)
            .set("after", point.after)
            .set("change", point.change)
            .set("verdict", get_verdict_name(point.verdict))
            .set("message", Value::or_null(point.message)));
  }
  return Value::map()
      .set("scenario", trend.scenario)
      .set("params", trend.swept)
      .set("config", Value::or_null(trend.config))
      .set("metric", trend.metric.name)
      .set("unit", trend.metric.unit)
      .set("better", get_enum_name(trend.metric.better))
      .set(trend_set.relative ? "anchor" : "machine", trend.group)
      .set("overall_change", trend.compute_overall_change())
      .set("change_points", std::move(points));
}

Report make_trends_report(const Trends& trends) {
  return {[&trends] { return make_trends_page(trends); }, [&trends] { return make_trends_document(trends); },
          [&trends](const RecordSink& sink) { emit_trend_records(trends, sink); }};
}

}  // namespace host
