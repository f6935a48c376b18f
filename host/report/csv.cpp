#include "json/json.hpp"
#include "model/enum_names.hpp"
#include "report/ranking_report.hpp"
#include "report/report.hpp"

namespace host {
namespace {

/// Prefixes an apostrophe to text that a spreadsheet would interpret as a formula.
std::string format_csv_field(const Value& value) {
  if (value.kind != Value::Kind::text && value.items.empty()) return value.spelling();
  std::string text = escape_control_characters(value.kind == Value::Kind::text ? value.text : to_json(value), true);
  if (!text.empty() && std::string_view("=+-@\t").find(text.front()) != std::string_view::npos) text.insert(0, "'");
  if (text.find_first_of(",\";\n\t") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

Value make_record(const Result& result, const ResultAssessment* assessment, const Metric* metric,
                  const Change* change) {
  static const Metric no_metric;
  static const Change no_change;
  const Metric& metric_or_default = metric != nullptr ? *metric : no_metric;
  const Change& change_or_default = change != nullptr ? *change : no_change;
  const auto get_bound = [](const std::optional<Interval>& interval, double Interval::* end) {
    return interval ? Value((*interval).*end) : Value();
  };
  Names messages = assessment != nullptr ? assessment->failures : Names{};
  messages.insert(messages.end(),
                  {result.message, change_or_default.message, metric_or_default.upper_bound ? "an upper bound" : ""});
  std::erase(messages, "");
  return Value::map()
      .set("scenario", result.scenario)
      .set("params", result.swept)
      .set("status", assessment != nullptr ? get_enum_name(assessment->status) : "")
      .set("metric", metric != nullptr ? metric_or_default.name : change_or_default.metric)
      .set("unit", metric != nullptr ? metric_or_default.unit : change_or_default.unit)
      .set("value", metric_or_default.value)
      .set("low", get_bound(metric_or_default.interval, &Interval::low))
      .set("high", get_bound(metric_or_default.interval, &Interval::high))
      .set("base", change_or_default.base)
      .set("change", change_or_default.change)
      .set("change_low", get_bound(change_or_default.interval, &Interval::low))
      .set("change_high", get_bound(change_or_default.interval, &Interval::high))
      .set("verdict", change != nullptr ? get_verdict_name(change_or_default.verdict) : "")
      .set("message", join(messages, "; "));
}

}  // namespace

void emit_evaluation_records(const Evaluation& evaluation, Scope scope, const RecordSink& sink) {
  if (evaluation.run->is_ranking()) return emit_ranking_records(evaluation, sink);
  const Metrics no_metrics;
  const std::vector<Change> no_changes;
  for (const auto& [result, assessment, compared] : list_result_evaluations(evaluation)) {
    const Metrics& metrics = assessment != nullptr ? assessment->metrics : no_metrics;
    const std::vector<Change>& changes = compared != nullptr ? compared->changes : no_changes;
    for (const Change& change : changes)
      sink(make_record(*result, assessment, find_named(metrics, change.metric), &change));
    for (const Metric& metric : scope == Scope::run ? metrics : no_metrics) {
      if (std::ranges::find(changes, metric.name, &Change::metric) == changes.end())
        sink(make_record(*result, assessment, &metric, nullptr));
    }
    if (changes.empty() && metrics.empty()) sink(make_record(*result, assessment, nullptr, nullptr));
  }
}

std::string render_csv(const Report& report) {
  std::string out;
  const auto add_line = [&out](const Value& record, const auto& to_text) {
    for (const Value& member : record.items)
      out.append(&member == record.items.data() ? "" : ",").append(to_text(member));
    out += '\n';
  };
  const RecordSink sink = [&](const Value& record) {
    if (out.empty()) add_line(record, [](const Value& member) { return member.key; });
    add_line(record, format_csv_field);
  };
  if (report.records) {
    report.records(sink);
  } else {
    const Value document = report.document();
    std::ranges::for_each(document.items.back().items, sink);
  }
  return out;
}

}  // namespace host
