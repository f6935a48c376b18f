#include "report/comparison_table.hpp"

#include <fmt/format.h>

#include "report/cause_text.hpp"
#include "report/results_table.hpp"

namespace host {
namespace {

Cell make_verdict_cell(const Change& change, const Policy& policy) {
  Names annotations;
  const bool is_significant = change.verdict == Verdict::regressed || change.verdict == Verdict::improved;
  if (is_significant && change.gated)
    annotations.push_back(change.threshold ? "threshold " + format_percent(*change.threshold) : "exact");
  if (change.is_same_code) annotations.emplace_back(change.is_moved ? "moved" : "same code");
  if (!change.gated) annotations.emplace_back("not gated");
  if (!change.accepted.empty()) annotations.push_back("accepted: " + change.accepted);
  return {
      fmt::format("{}{}", get_verdict_name(change.verdict), annotations.empty() ? "" : " (" + join(annotations) + ")"),
      get_verdict_style(change, policy)};
}

Row make_change_row(std::string name, const Change& change, const Policy& policy) {
  const auto [base, current, difference] = format_change_values(change);
  return {{{std::move(name)},
           {base},
           {current},
           {change.is_same_code && !change.interval ? "" : difference},  // A screening's difference is noise.
           {format_interval(change)},
           make_verdict_cell(change, policy)}};
}

/// Returns true if the change needs no attention. An ungated secondary metric is inconclusive whenever sampling ends
/// before it settles, which no stopping rule waits for.
bool is_routine_change(const Change& change) {
  if (change.is_unmeasured || !change.accepted.empty()) return false;
  return change.verdict == Verdict::unchanged ||
         (change.verdict == Verdict::inconclusive && !change.gated && change.id != MetricId::time);
}

bool is_collapsible(const CategorizedResult& result) {
  return !result.is_gate_failure && result.assessment != nullptr && result.assessment->status == Status::ok &&
         result.category.change != nullptr && result.category.change->verdict == Verdict::unchanged &&
         std::ranges::all_of(result.compared->changes, is_routine_change);
}

bool is_changed_counter(const Change& change) {
  return !change.gated && change.accepted.empty() && find_counter(change.metric) != nullptr &&
         (change.verdict == Verdict::regressed || change.verdict == Verdict::improved);
}

Row make_detail_text(std::string text, TextStyle style = TextStyle::plain) {
  return {{{std::move(text), style}}, true, RowKind::text};
}

void append_cause(std::vector<Row>& rows, const ComparedResult& compared) {
  constexpr std::size_t max_name_bytes = 64;
  for (const Change& change : compared.changes) {
    const Cause* cause = find_cause(compared, change);
    if (cause == nullptr) continue;
    for (std::string& line : describe_cause(*cause, max_name_bytes)) rows.push_back(make_detail_text(std::move(line)));
  }
}

/// Appends the changes other than `inline_change`. Unless `lists_all` is set, the counters share one line.
void append_secondary_changes(std::vector<Row>& rows, const CategorizedResult& result, const Change* inline_change,
                              const Policy& policy, bool lists_all) {
  Names changed_counters;
  for (const Change& change : result.compared->changes) {
    const bool is_time_of_failure = change.id == MetricId::time && result.is_gate_failure;
    if (&change == inline_change || (!lists_all && is_routine_change(change) && !is_time_of_failure)) continue;
    if (change.id == MetricId::time && result.result->status == Status::error && !change.base) continue;
    if (!lists_all && is_changed_counter(change)) {
      const auto values = format_change_values(change);
      changed_counters.push_back(fmt::format("{} {} to {}", change.metric, values[0], values[1]));
    } else {
      rows.push_back({make_change_row(change.metric, change, policy).cells, true});
    }
  }
  if (!changed_counters.empty()) rows.push_back(make_detail_text("counters: " + join(changed_counters)));
}

Row make_unchanged_row(const std::vector<CategorizedResult>& results) {
  const auto unchanged_count = std::ranges::count_if(results, is_collapsible);
  const auto same_code_count = std::ranges::count_if(results, [](const CategorizedResult& result) {
    return is_collapsible(result) && result.category.change->is_same_code;
  });
  const bool has_listed_unchanged = std::ranges::any_of(results, [](const CategorizedResult& result) {
    return !is_collapsible(result) && result.category.change != nullptr &&
           result.category.change->verdict == Verdict::unchanged;
  });
  return {{{fmt::format("{} {}unchanged{}; --all lists {}", unchanged_count, has_listed_unchanged ? "more " : "",
                        same_code_count > 0 ? fmt::format(" ({} with the same code)", same_code_count) : "",
                        unchanged_count == 1 ? "it" : "them"),
            TextStyle::faint}},
          false,
          RowKind::text};
}

}  // namespace

Table make_comparison_table(const Evaluation& evaluation, const FailureMessages& failure_messages, bool lists_all,
                            bool has_figures) {
  Table table{{{"scenario"},
               {.title = "base", .numeric = true, .drop_order = 2},
               {"new", true},
               {"change", true},
               {.title = "interval", .drop_order = 1},
               {"verdict"}}};
  std::vector<Row>& rows = table.rows;
  const std::vector<CategorizedResult> results = list_results_by_severity(evaluation);
  for (const CategorizedResult& result : results) {
    if (!lists_all && is_collapsible(result)) continue;
    // The result's row holds the values of `time` only if their verdict is the result's.
    const Change* deciding = result.category.change;
    const Change* inline_change = deciding != nullptr && deciding->id == MetricId::time ? deciding : nullptr;
    if (inline_change != nullptr) {
      rows.push_back(make_change_row(result.result->get_label(), *inline_change, evaluation.policy));
    } else {
      rows.push_back(Row{{{result.result->get_label()}, {}, {}, {}, {}, result.category.label}});
    }
    std::ranges::move(failure_messages.make_rows(result), std::back_inserter(rows));
    if (result.compared == nullptr) continue;
    append_cause(rows, *result.compared);
    append_secondary_changes(rows, result, inline_change, evaluation.policy, lists_all);
    if (has_figures && result.assessment != nullptr && !result.assessment->metrics.empty())
      rows.push_back(make_detail_text(describe_figures(result.assessment->metrics), TextStyle::faint));
  }
  if (!lists_all && std::ranges::any_of(results, is_collapsible)) rows.push_back(make_unchanged_row(results));
  return table;
}

}  // namespace host
