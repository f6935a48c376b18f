#include "report/report.hpp"

#include <fmt/format.h>

#include <array>
#include <ctime>

#include "json/json.hpp"
#include "model/enum_names.hpp"

namespace host {

const std::vector<Format>& get_formats() {
  static const std::vector<Format> formats{
      {"table",
       {".txt"},
       [](const Report& report, const TerminalSettings& terminal) {
         return render_table(report.page(), terminal.use_color, terminal.width);
       }},
      {"json",
       {".json"},
       [](const Report& report, const TerminalSettings&) {
         return to_json(report.document(), JsonLayout::indented) + "\n";
       }},
      {"markdown",
       {".md", ".markdown"},
       [](const Report& report, const TerminalSettings&) { return render_markdown(report.page()); }},
      {"csv", {".csv"}, [](const Report& report, const TerminalSettings&) { return render_csv(report); }},
      {"junit", {".xml", ".junit"}, [](const Report& report, const TerminalSettings&) { return render_junit(report); }},
  };
  return formats;
}

Report make_evaluation_report(const Evaluation& evaluation, Scope scope, const PageOptions& options) {
  return {[&evaluation, scope, options] { return make_evaluation_page(evaluation, scope, options); },
          [&evaluation, scope] { return make_evaluation_document(evaluation, scope); },
          [&evaluation, scope](const RecordSink& sink) { emit_evaluation_records(evaluation, scope, sink); },
          &evaluation, true};
}

Report make_jobs_report(const std::vector<Job>& jobs) {
  const auto page = [&jobs] {
    Table table{{{"scenario"}, {"plugin"}, {"shape"}, {"description"}}};
    for (const Job& job : jobs) {
      table.rows.push_back({{{format_result_label(job.name, job.swept)},
                             {job.descriptor.plugin},
                             {std::string(get_enum_name(job.descriptor.shape))},
                             {job.descriptor.description}}});
    }
    return Page{.tables = {table}};
  };
  const auto document = [&jobs] {
    Value list = Value::list();
    for (const Job& job : jobs) {
      list.push(Value::map()
                    .set("scenario", job.name)
                    .set("params", job.swept)
                    .set("plugin", job.descriptor.plugin)
                    .set("shape", get_enum_name(job.descriptor.shape))
                    .set("description", Value::or_null(job.descriptor.description)));
    }
    return make_json_document().set("scenarios", std::move(list));
  };
  return {page, document};
}

Report make_runs_report(const std::vector<RunHeader>& runs, std::string headline) {
  const auto page = [&runs, headline = std::move(headline)] {
    Table table{{{"run", true}, {"started"}, {"config"}, {"commit"}, {"took", true}, {"outcome"}, {"label"}}};
    for (const RunHeader& run : runs) {
      const Cell outcome = !run.passed   ? Cell{std::string(get_enum_name(run.status)), TextStyle::warning}
                           : *run.passed ? Cell{run.is_ranking() ? "ranked" : "passed", TextStyle::good}
                                         : Cell{"failed", TextStyle::bad};
      const std::string duration_text =
          run.finished_ms
              ? format_value(Nanoseconds(std::chrono::milliseconds(*run.finished_ms - run.started_ms)).count(), "ns")
              : "-";
      table.rows.push_back({{{std::to_string(run.id)},
                             {format_utc_time(run.started_ms)},
                             {run.name},
                             {format_short_commit(run)},
                             {duration_text},
                             outcome,
                             {run.label}}});
    }
    return Page{.headline = {headline}, .tables = std::vector(runs.empty() ? 0 : 1, table)};
  };
  const auto document = [&runs] {
    Value list = Value::list();
    for (const RunHeader& run : runs) list.push(serialize_header(run));
    return make_json_document().set("runs", std::move(list));
  };
  return {page, document};
}

Cell make_outcome_headline(const Evaluation& evaluation, const std::string& summary) {
  const RunStatus status = evaluation.run->status;
  if (status != RunStatus::complete)
    return {fmt::format("{}: {}", status == RunStatus::running ? "RUNNING" : "INTERRUPTED", summary),
            TextStyle::warning};
  if (evaluation.outcome != Outcome::passed) return {"FAILED: " + summary, TextStyle::bad};
  return {(evaluation.run->is_ranking() ? "RANKED: " : "PASSED: ") + summary, TextStyle::good};
}

std::string describe_context(const Evaluation& evaluation) {
  const Run& run = *evaluation.run;
  Names identifiers{run.name};
  if (!run.label.empty()) identifiers.push_back(run.label);
  if (!run.commit.empty()) identifiers.push_back(format_short_commit(run));
  std::string context =
      fmt::format("{} ({})", run.file.empty() ? "Run " + run.get_reference() : run.file, join(identifiers));
  if (const auto& comparison = evaluation.comparison) {
    context += fmt::format(" against {}, {}", comparison->base.description,
                           comparison->method == Method::paired ? "measured side by side" : "from stored rounds");
  }
  const std::string cpu = run.get_machine_kind().cpu;
  return cpu.empty() ? context : context + ", on " + cpu;
}

Value make_json_document() {
  return Value::map().set("schema", 1);
}

Value serialize_header(const RunHeader& run) {
  return Value::map()
      .set("id", run.file.empty() ? Value(run.id) : Value())
      .set("status", get_enum_name(run.status))
      .set("passed", run.passed)
      .set("label", Value::or_null(run.label))
      .set("commit", Value::or_null(run.commit))
      .set("dirty", run.dirty)
      .set("command", run.command)
      .set("name", run.name)
      .set("started", format_utc_time(run.started_ms))
      .set("finished", run.finished_ms ? Value(format_utc_time(*run.finished_ms)) : Value())
      .set("version", run.version)
      .set("kind", get_enum_name(run.kind))
      .set("uuid", run.uuid);
}

void set_interval(Value& object, const std::optional<Interval>& interval) {
  object.set("low", interval ? Value(interval->low) : Value()).set("high", interval ? Value(interval->high) : Value());
}

std::array<std::string, 3> format_change_values(const Change& change) {
  const auto format = [&change](std::optional<double> value) {
    return value ? format_value(*value, change.unit) : "-";
  };
  std::array<std::string, 3> formatted{format(change.base), format(change.current),
                                       change.change ? format_change(*change.change) : ""};
  if (change.verdict != Verdict::regressed && change.verdict != Verdict::improved) return formatted;
  if (formatted[0] == formatted[1]) {
    const std::string unit = change.unit.empty() || change.unit == "ratio" ? "" : " " + change.unit;
    constexpr int max_digits = 17;
    constexpr int min_digits = 6;
    for (int digits = min_digits; formatted[0] == formatted[1] && digits <= max_digits; ++digits) {
      formatted[0] = fmt::format("{:.{}g}{}", *change.base, digits, unit);
      formatted[1] = fmt::format("{:.{}g}{}", *change.current, digits, unit);
    }
  }
  if (formatted[2] == format_change(0)) formatted[2] = fmt::format("{:+.2g}%", *change.change * 100);
  return formatted;
}

std::string format_interval(const Change& change) {
  constexpr double max_informative_bound = 10;
  if (!change.interval) return "";
  const auto [low, high] = *change.interval;
  const bool is_unbounded = low <= 0 && high > max_informative_bound;
  return format_change(low) + " .. " +
         (is_unbounded ? ">" + format_change(max_informative_bound) : format_change(high));
}

std::string format_utc_time(std::int64_t epoch_ms) {
  const std::time_t seconds =
      std::chrono::duration_cast<std::chrono::seconds>(std::chrono::milliseconds(epoch_ms)).count();
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 40> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

std::string format_short_commit(const RunHeader& run) {
  return run.commit.substr(0, short_commit_length) + (run.dirty ? "+" : "");
}

}  // namespace host
