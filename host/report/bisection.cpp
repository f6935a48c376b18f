#include <fmt/format.h>

#include <array>

#include "report/explanation_report.hpp"
#include "report/history_reports.hpp"

namespace host {
namespace {

Cell make_classification_cell(const Probe& probe) {
  const std::array<Cell, 3> cells{
      {{"good", TextStyle::good}, {"regressed", TextStyle::bad}, {"undecided", TextStyle::warning}}};
  return cells.at(static_cast<std::size_t>(probe.classification));
}

/// A commit that was built for the search has no run number.
std::string get_short_name(const RunHeader& run) {
  return run.id != 0 ? std::to_string(run.id) : format_short_commit(run);
}

std::string describe_subject(const RunHeader& run) {
  return (run.id != 0 ? "run " : "commit ") + get_short_name(run);
}

Cell make_headline(const BisectionResult& result) {
  const Bisection& bisection = result.get_final_search();
  const std::string good = describe_subject(bisection.good);
  const std::string bad = describe_subject(bisection.bad);
  if (bisection.probes.front().classification == Probe::Classification::undecided)
    return {fmt::format("UNDECIDED: cannot tell whether {} regressed from {}", bad, good), TextStyle::warning};
  if (!bisection.bounds && result.runs && result.commits)
    return {fmt::format("No commit regressed: built here, {} is no worse than {}, though their runs differ", bad, good),
            TextStyle::warning};
  if (!bisection.bounds)
    return {fmt::format("No regression: side by side, {} is no worse than {}", bad, good), TextStyle::good};
  const auto& [last_good, first] = *bisection.bounds;
  const std::string range = format_commit_range(last_good, first.run);
  const std::string commits = range.empty() ? "" : ", in commits " + range;
  if (!bisection.undecided.empty()) {
    Names candidates;
    for (const RunHeader& run : bisection.undecided) candidates.push_back(get_short_name(run));
    return {fmt::format("UNDECIDED: the first that regressed is {} {} or {}{}", result.commits ? "commit" : "run",
                        join(candidates), get_short_name(first.run), commits),
            TextStyle::bad};
  }
  if (!result.commits)
    return {fmt::format("Run {} is the first that regressed{}", first.run.id, commits), TextStyle::bad};
  return {fmt::format("Commit {} is the first that regressed: {}", get_short_name(first.run), result.commits->subject),
          TextStyle::bad};
}

void add_run_findings(Page& page, const Bisection& bisection, bool were_commits_searched) {
  const auto& [last_good, first] = *bisection.bounds;
  page.notes.push_back({fmt::format("Run {} is the last that is known to be good. Regressed in run {}: {}.",
                                    last_good.id, first.run.id, join(first.regressed))});
  if (first.run.dirty || last_good.dirty) {
    page.notes.push_back(
        {"One of the two had uncommitted changes, so the cause may lie in no commit.", TextStyle::warning});
  } else if (!last_good.commit.empty() && last_good.commit == first.run.commit) {
    page.notes.push_back(
        {"Both are of one commit, so look at the compiler, its flags and the libraries.", TextStyle::warning});
  }
  if (const std::string range = format_commit_range(last_good, first.run); !range.empty() && !were_commits_searched) {
    page.suggestions.push_back({"List the commits", "git log --oneline " + quote_for_shell(range)});
    page.suggestions.push_back(
        {"Build and search them", fmt::format("bench-host bisect {} {} --build", last_good.id, first.run.id)});
  }
  for (const std::string& label : bisection.probes.front().regressed) {
    if (contains(first.regressed, label)) continue;
    page.suggestions.push_back(
        {"Another regressed later",
         fmt::format("bench-host bisect {} {} --filter {}", last_good.id, bisection.bad.id, quote_for_shell(label))});
    break;
  }
}

void add_probe_table(Page& page, const std::vector<Probe>& probes, const std::string& caption) {
  Table table{{{"run", true}, {"commit"}, {"scenario"}, {"change", true}, {"interval"}, {"verdict"}}, {}, caption};
  for (const Probe& probe : probes) {
    const Change change = probe.change.value_or(Change{.metric = time_metric});
    table.rows.push_back({{{probe.run.id != 0 ? std::to_string(probe.run.id) : ""},
                           {format_short_commit(probe.run)},
                           {change.id == MetricId::time ? probe.label : probe.label + " " + change.metric},
                           {change.change ? format_change(*change.change) : ""},
                           {format_interval(change)},
                           make_classification_cell(probe)}});
    if (probe.message.empty()) continue;
    // The JSON has the rest of a build's output.
    page.notes.push_back(
        {fmt::format("Undecided at {}: {}", describe_subject(probe.run),
                     probe.message.substr(0, std::min(probe.message.find(":\n"), probe.message.find('\n')))),
         TextStyle::warning});
  }
  page.tables.push_back(std::move(table));
}

void add_commit_findings(Page& page, const CommitBisection& commits) {
  for (const Bisection& search : commits.searches)
    add_probe_table(page, search.probes, "Built, and measured beside " + describe_subject(search.good));
  if (!commits.parent_comparison) return;
  const auto& [parent, first] = *commits.get_deciding_search().bounds;
  add_probe_table(page, {*commits.parent_comparison}, "Beside its parent, " + format_short_commit(parent));
  if (commits.parent_comparison->classification == Probe::Classification::good)
    page.notes.push_back(
        {"Its own change is within the threshold, so earlier commits contributed.", TextStyle::warning});
  page.suggestions.push_back(
      {"Compare every scenario",
       fmt::format("bench-host diff {} {}", format_short_commit(parent), format_short_commit(first.run))});
}

/// Returns the comparison of the first regressed commit or run with its predecessor, if the search has ended at one.
const std::optional<Probe>& get_final_comparison(const BisectionResult& result) {
  return result.commits ? result.commits->parent_comparison : result.run_comparison;
}

Page make_bisection_page(const BisectionResult& result) {
  Page page{make_headline(result)};
  if (const auto& runs = result.runs) {
    add_probe_table(page, runs->probes, fmt::format("Archived builds, measured beside run {}'s", runs->good.id));
    if (runs->bounds) add_run_findings(page, *runs, result.commits.has_value());
  }
  if (result.commits) add_commit_findings(page, *result.commits);
  if (const auto& last = get_final_comparison(result); last && last->cause)
    add_cause_to_page(page, *last->cause, "The cause in " + last->label);
  if (!result.get_final_search().is_decided())
    page.notes.push_back({"A longer --max-time, or another --threshold, may settle it.", TextStyle::faint});
  return page;
}

Value serialize_run_id(const RunHeader& run) {
  return run.id != 0 ? Value(run.id) : Value();
}

Value serialize_probe(const Probe& probe, const RunHeader& base) {
  const Change change = probe.change.value_or(Change{});
  Value step = Value::map()
                   .set("run", serialize_run_id(probe.run))
                   .set("commit", Value::or_null(probe.run.commit))
                   .set("base_commit", Value::or_null(base.commit))
                   .set("verdict", make_classification_cell(probe).text)
                   .set("scenario", Value::or_null(probe.label))
                   .set("metric", Value::or_null(change.metric))
                   .set("base", change.base)
                   .set("new", change.current)
                   .set("change", change.change);
  set_interval(step, change.interval);
  return std::move(step).set("message", Value::or_null(probe.message));
}

Value make_bisection_document(const BisectionResult& result) {
  const Bisection runs = result.runs.value_or(Bisection{});
  const CommitBisection commits = result.commits.value_or(CommitBisection{});
  Value steps = Value::list();
  for (const Probe& probe : runs.probes) steps.push(serialize_probe(probe, runs.good));
  for (const Bisection& search : commits.searches) {
    for (const Probe& probe : search.probes) steps.push(serialize_probe(probe, search.good));
  }
  const Bisection& final_search = result.get_final_search();
  Value undecided_runs = Value::list();
  for (const RunHeader& run : runs.undecided) undecided_runs.push(run.id);
  Names undecided_commits;
  for (const RunHeader& run : final_search.undecided) {
    if (result.commits) undecided_commits.push_back(run.commit);
  }
  const auto [last_good_run, first_run] = runs.bounds.value_or(std::pair<RunHeader, Probe>{});
  const auto [last_good, first] = final_search.bounds.value_or(std::pair<RunHeader, Probe>{});
  const std::optional<Probe>& last = get_final_comparison(result);
  return make_json_document()
      .set("good", serialize_run_id(runs.good))
      .set("bad", serialize_run_id(runs.bad))
      .set("decided", final_search.is_decided())
      .set("first_regressed", serialize_run_id(first_run.run))
      .set("last_good", serialize_run_id(last_good_run))
      .set("undecided", std::move(undecided_runs))
      .set("undecided_commits", undecided_commits)
      .set("commit", Value::or_null(first.run.commit))
      .set("previous_commit", Value::or_null(last_good.commit))
      .set("commit_range", Value::or_null(format_commit_range(last_good, first.run)))
      .set("regressed", first.regressed)
      .set("comparison", commits.parent_comparison ? serialize_probe(*commits.parent_comparison, last_good) : Value())
      .set("cause", last && last->cause ? serialize_cause_summary(*last->cause) : Value())
      .set("steps", std::move(steps));
}

}  // namespace

Report make_bisection_report(const BisectionResult& result) {
  return {.page = [&result] { return make_bisection_page(result); },
          .document = [&result] { return make_bisection_document(result); },
          .is_verdict = true};
}

}  // namespace host
