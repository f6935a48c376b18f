#include <fmt/format.h>

#include <algorithm>

#include "report/comparison_table.hpp"
#include "report/ranking_report.hpp"
#include "report/results_table.hpp"
#include "report/suggestions.hpp"

namespace host {
namespace {

/// Counts the results in each category, the most severe first: "1 regressed, 130 unchanged".
std::string summarize_results(const Evaluation& evaluation, bool only_failures) {
  std::vector<CategorizedResult> results = list_results_by_severity(evaluation);
  std::ranges::stable_sort(results, {}, [](const CategorizedResult& result) {
    return std::pair(!result.is_gate_failure, result.category.order);
  });
  std::vector<NamedValue> counts;
  for (const CategorizedResult& result : results) {
    if (result.is_gate_failure || !only_failures) ++ensure_named(counts, result.category.label.text).value;
  }
  Names phrases;
  if (const std::size_t unmet_count = evaluation.unmet_requirements.size(); unmet_count > 0)
    phrases.push_back(format_count(unmet_count, "requirement") + " not met");
  for (const NamedValue& count : counts) phrases.push_back(fmt::format("{} {}", count.value, count.name));
  if (!phrases.empty()) return join(phrases);
  return only_failures ? "too little was measured" : "nothing to measure";
}

Page make_measurement_page(const Evaluation& evaluation, Scope scope, const PageOptions& options) {
  Page page{make_evaluation_headline(evaluation), describe_context(evaluation)};
  const FailureMessages failure_messages(evaluation);
  const bool has_figures = !evaluation.comparison || (scope == Scope::run && options.lists_all);
  page.tables.push_back(evaluation.comparison
                            ? make_comparison_table(evaluation, failure_messages, options.lists_all, has_figures)
                            : make_results_table(evaluation, failure_messages, options.lists_all));
  if (const std::vector<Row>& rows = page.tables.front().rows; rows.size() == 1 && rows.front().kind == RowKind::text) {
    page.notes.push_back(rows.front().cells.front());  // The columns' titles would have nothing below them.
    page.tables.clear();
  }
  const std::size_t max_label_count = options.lists_all ? unlimited_size : default_max_label_count;
  for (const auto& notes : {list_run_failures(evaluation), failure_messages.list_shared_notes()}) {
    for (const ReportNote& note : notes) page.failures.push_back(format_note(note, max_label_count));
  }
  for (const ReportNote& note : make_evaluation_notes(evaluation, has_figures, options))
    page.notes.push_back(format_note(note, max_label_count));
  return page;
}

}  // namespace

Cell make_evaluation_headline(const Evaluation& evaluation) {
  return make_outcome_headline(evaluation, summarize_results(evaluation, false));
}

Page make_evaluation_page(const Evaluation& evaluation, Scope scope, const PageOptions& options) {
  const Run& run = *evaluation.run;
  Page page = run.is_ranking() ? make_ranking_page(evaluation) : make_measurement_page(evaluation, scope, options);
  page.suggestions = make_evaluation_suggestions(evaluation, scope, options);
  if (page.suggestions.empty() || page.suggestions.back().is_config)
    page.suggestions.push_back(make_viewing_suggestion(evaluation, scope, options));
  const bool has_failed = evaluation.outcome != Outcome::passed && run.status == RunStatus::complete;
  page.conclusion = has_failed && !run.is_ranking()
                        ? make_outcome_headline(evaluation, summarize_results(evaluation, true))
                        : page.headline;
  return page;
}

}  // namespace host
