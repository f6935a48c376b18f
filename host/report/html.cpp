#include "report/html.hpp"

#include <fmt/format.h>

#include <array>

#include "json/json.hpp"
#include "model/enum_names.hpp"
#include "report/cause_text.hpp"
#include "report/chart_data.hpp"
#include "report/evaluation_notes.hpp"
#include "report/history_reports.hpp"
#include "report/ranking_report.hpp"
#include "report/suggestions.hpp"

// The page, with its style, its scripts and the chart library, as html/embed.cmake assembles it.
asm(".pushsection .rodata\n"
    ".hidden bench_report_page\n"
    ".globl bench_report_page\n"
    "bench_report_page: .incbin \"" BENCH_REPORT_PAGE
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" const char bench_report_page[];

namespace host {
namespace {

/// Appends one line of the page's data, `[kind, record]`. One tree of all records would take ten times the memory.
void append_record(std::string& html, std::string_view kind, Value record) {
  // Without a `<`, no user's text can end the script element that holds it.
  for (const char c : to_json(Value::list().push(kind).push(std::move(record))))
    c == '<' ? void(html += "\\u003c") : html.push_back(c);
  html += '\n';
}

Value serialize_cell(const Cell& cell) {
  constexpr std::array style_classes{"plain", "good", "bad", "doubtful", "faint"};
  return Value::map().set("text", cell.text).set("tone", style_classes.at(static_cast<std::size_t>(cell.style)));
}

bool is_selected_result(const Result& result, const Selection& selection) {
  return selection.filters.empty() || !selection.is_filtered_out(result.scenario, result.get_label());
}

/// Returns the notes that say what `--filter` left out.
std::vector<ReportNote> make_filter_notes(const std::vector<CategorizedResult>& results, const Selection& selection) {
  ReportNote failures{{"failed the gate; left out by --filter", TextStyle::bad}};
  std::size_t selected_count = 0;
  for (const CategorizedResult& each : results) {
    const bool is_selected = is_selected_result(*each.result, selection);
    selected_count += is_selected ? 1 : 0;
    if (!is_selected && each.is_gate_failure) failures.labels.push_back(each.result->get_label());
  }
  if (selected_count == results.size()) return {};
  std::vector<ReportNote> notes{{{fmt::format(
      "--filter selects {} of {} results. The headline is that of the whole run.", selected_count, results.size())}}};
  if (!failures.labels.empty()) notes.push_back(std::move(failures));
  return notes;
}

Value serialize_overview(const Evaluation& evaluation, std::vector<ReportNote> notes, const PageOptions& options) {
  const Run& run = *evaluation.run;
  Cell headline;
  if (run.is_ranking()) {
    const Page page = make_ranking_page(evaluation);
    headline = page.headline;
    for (const Cell& note : page.notes) notes.push_back({note});
  } else {
    headline = make_evaluation_headline(evaluation);
    std::ranges::move(list_run_failures(evaluation), std::back_inserter(notes));
    std::ranges::move(make_evaluation_notes(evaluation, true, options), std::back_inserter(notes));
  }
  Value serialized_notes = Value::list();
  for (const ReportNote& note : notes) serialized_notes.push(serialize_cell(note.cell).set("labels", note.labels));
  Value suggestions = Value::list();
  for (const Suggestion& each : make_evaluation_suggestions(evaluation, Scope::run, options))
    suggestions.push(Value::map().set("purpose", each.purpose).set("code", each.code));
  Value quantiles = Value::list();
  quantiles.items.assign(list_charted_quantiles().begin(), list_charted_quantiles().end());
  return Value::map()
      .set("headline", serialize_cell(headline))
      .set("context", describe_context(evaluation))
      .set("notes", std::move(serialized_notes))
      .set("suggestions", std::move(suggestions))
      .set("run", serialize_header(run))
      .set("environment", serialize_environment(run))
      .set("config", run.config)
      .set("quantiles", std::move(quantiles));
}

void add_measurements(Value& record, const ResultAssessment& assessment, const Result* base) {
  const Result& result = *assessment.result;
  Value metrics = Value::map();
  for (const Metric& metric : assessment.metrics) {
    Value object = Value::map().set("value", metric.value).set("unit", metric.unit);
    if (metric.upper_bound) object.set("upper_bound", true);
    metrics.set(metric.name, std::move(object));
  }
  record.set("status", get_enum_name(assessment.status))
      .set("rounds", result.rounds.size())
      .set("metrics", std::move(metrics))
      .set("latency", serialize_latency(result))
      .set("base_latency", base != nullptr ? serialize_latency(*base) : Value())
      .set("timeline", serialize_timeline(result))
      .set("load_rounds", serialize_load_rounds(result));
}

void add_changes(Value& record, const ComparedResult& compared, const Policy& policy) {
  constexpr std::size_t max_name_bytes = 120;
  Value changes = Value::list();
  for (const Change& change : compared.changes) {
    Value object = serialize_change(compared, change, policy);
    std::erase_if(object.items, [](const Value& member) {
      return contains({"scenario", "params", "cause", "layouts", "pairs", "operations_per_process"}, member.key);
    });
    changes.push(std::move(object));
    if (const Cause* cause = find_cause(compared, change))
      record.set("cause", serialize_cause(*cause).set("summary", describe_cause(*cause, max_name_bytes)));
  }
  record.set("changes", std::move(changes));
}

/// Appends the results by severity. `index` restores the run's order.
void append_results(std::string& html, const Evaluation& evaluation, const std::vector<CategorizedResult>& results,
                    const Selection& selection) {
  std::map<std::string, const Result*> base_results;
  if (evaluation.comparison) {
    for (const Result& base : evaluation.comparison->base.variant->results)
      base_results.emplace(base.get_label(), &base);
  }
  for (const CategorizedResult& each : results) {
    if (!is_selected_result(*each.result, selection)) continue;
    const std::string label = each.result->get_label();
    Value record = Value::map()
                       .set("label", label)
                       .set("scenario", each.result->scenario)
                       .set("params", each.result->swept)
                       .set("category", serialize_cell(each.category.label))
                       .set("fails", each.is_gate_failure)
                       .set("failures", list_failure_messages(each, evaluation.policy));
    if (each.assessment != nullptr) {
      const auto base = base_results.find(label);
      add_measurements(record, *each.assessment, base != base_results.end() ? base->second : nullptr);
      record.set("index", each.assessment - evaluation.results.data());
    }
    if (each.compared != nullptr) add_changes(record, *each.compared, evaluation.policy);
    append_record(html, "result", std::move(record));
  }
}

void append_rankings(std::string& html, const Evaluation& evaluation, const Selection& selection) {
  for (const Ranking& ranking : evaluation.rankings) {
    const std::string label = format_result_label(ranking.scenario, ranking.swept);
    const auto is_selected = [&](const RankedEntry& entry) { return is_selected_result(*entry.result, selection); };
    if (!selection.is_filtered_out(ranking.scenario, label) || std::ranges::any_of(ranking.entries, is_selected))
      append_record(html, "ranking", serialize_ranking(ranking).set("label", label));
  }
}

/// Appends a `history`, and then each `trend` that belongs to it.
void append_trends(std::string& html, const Trends& trend_set) {
  Value runs = Value::list();
  for (const RunHeader& run : trend_set.runs)
    runs.push(Value::list()
                  .push(run.id)
                  .push(format_utc_time(run.started_ms))
                  .push(format_short_commit(run))
                  .push(run.label));
  append_record(html, "history", Value::map().set("relative", trend_set.relative).set("runs", std::move(runs)));
  for (const Trend& trend : trend_set.trends) {
    if (trend.values.size() < 2) continue;
    Value gaps = Value::list();
    Value values = Value::list();
    gaps.items.reserve(trend.runs.size());
    values.items.reserve(trend.runs.size());
    for (std::size_t i = 0; i < trend.runs.size(); ++i) {
      gaps.push(trend.runs[i] - (i > 0 ? trend.runs[i - 1] : 0));
      values.push(round_to_significant_digits(trend.values[i]));
    }
    append_record(html, "trend",
                  serialize_trend(trend_set, trend)
                      .set("label", trend.get_label())
                      .set("gaps", std::move(gaps))
                      .set("values", std::move(values)));
  }
}

}  // namespace

std::string render_html(const Evaluation& evaluation, const std::vector<Trends>& trends, const Names& filters,
                        const PageOptions& options) {
  constexpr std::string_view placeholder = "{{data}}";
  const std::string_view page = bench_report_page;
  const Selection selection{filters};
  const std::vector<CategorizedResult> results = list_results_by_severity(evaluation);
  std::string html(page.substr(0, page.find(placeholder)));
  // Growing would hold two copies at once, whereas unused capacity is never resident.
  constexpr std::size_t reserved_bytes_per_result = 4096;
  html.reserve(page.size() + reserved_bytes_per_result * results.size());
  append_record(html, "overview", serialize_overview(evaluation, make_filter_notes(results, selection), options));
  append_results(html, evaluation, results, selection);
  append_rankings(html, evaluation, selection);
  for (const Trends& trend_set : trends) append_trends(html, trend_set);
  html += page.substr(page.find(placeholder) + placeholder.size());
  return html;
}

}  // namespace host
