#include "report/evaluation_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "analysis/growth.hpp"

namespace host {
namespace {

/// An undecided change is no such failure even under `--strict`: its message is one of many that differ in a number.
bool is_failure_message(const Change& change, const Policy& policy) {
  return is_gate_failure(change, policy) && (change.verdict != Verdict::inconclusive || change.is_unmeasured);
}

void add_result_notes(const Evaluation& evaluation, NoteGroups& note_groups) {
  for (const ResultEvaluation& each : list_result_evaluations(evaluation)) {
    if (each.assessment == nullptr) continue;
    const Result& result = *each.result;
    // An error's message is a failure's, and the `removed` change of a skipped result repeats its message.
    const bool is_shown_elsewhere =
        result.status == Status::error || (result.status == Status::skipped && each.compared != nullptr);
    if (!result.message.empty() && !is_shown_elsewhere) {
      note_groups.add(result.get_label(), (result.status == Status::skipped ? "skipped: " : "") + result.message,
                      TextStyle::plain);
    }
    for (const std::string& warning : result.warnings)
      note_groups.add(result.get_label(), "warning: " + warning, TextStyle::warning);
  }
}

void add_comparison_notes(const Evaluation& evaluation, NoteGroups& note_groups) {
  for (const ComparedResult& compared : evaluation.comparison->results) {
    const std::string label = compared.result->get_label();
    if (compared.paired_run_id != 0)
      note_groups.add(label, fmt::format("measured side by side in run {}", compared.paired_run_id), TextStyle::faint);
    if (compared.result->status == Status::error) continue;
    for (const Change& change : compared.changes) {
      if (change.message.empty() || (!change.gated && change.threshold) ||
          is_failure_message(change, evaluation.policy))
        continue;
      note_groups.add(change.id == MetricId::time ? label : label + " " + change.metric,
                      fmt::format("{}: {}", get_verdict_name(change.verdict), change.message),
                      is_gate_failure(change, evaluation.policy) ? TextStyle::bad : TextStyle::plain);
    }
  }
  if (evaluation.comparison->method != Method::paired) return;
  for (const Result& base : evaluation.run->find_baseline()->results) {
    for (const std::string& warning : base.warnings)
      note_groups.add(base.get_label(), "warning about the base: " + warning, TextStyle::warning);
  }
}

void add_growth_notes(const Evaluation& evaluation, bool lists_all, NoteGroups& note_groups) {
  constexpr std::size_t max_detailed_count = 5;
  const std::vector<Growth> estimates = estimate_growth(evaluation.results);
  for (const Growth& growth : estimates) {
    std::string text = fmt::format("time grows as {} in {}", growth.order, growth.size_name);
    if (lists_all || estimates.size() <= max_detailed_count) {
      text += fmt::format(" (exponent {:.2f}; its {} sizes lie {:.0f}% off that curve)", growth.exponent,
                          growth.size_count, 100 * growth.relative_residual);
    }
    note_groups.add(growth.series, text, TextStyle::plain);
  }
}

bool has_upper_bound(const ResultAssessment& assessment) {
  const Metric* displayed_percentile = find_named(assessment.metrics, "p75");
  return displayed_percentile != nullptr && displayed_percentile->upper_bound;
}

/// Names the results that took longest to compare, if the whole took long enough to matter.
std::optional<std::string> describe_time_spent(const Evaluation& evaluation) {
  constexpr std::chrono::seconds min_total{30};
  constexpr std::size_t max_named_count = 3;
  std::vector<const Result*> results;
  Nanoseconds total{};
  for (const Result& result : evaluation.run->get_results()) total += results.emplace_back(&result)->wall_time;
  if (evaluation.comparison->method != Method::paired || total < min_total) return std::nullopt;
  Nanoseconds setup_time{};
  for (const Variant& variant : evaluation.run->variants) {
    for (const Result& result : variant.results)
      setup_time += result.wall_time.count() > 0 ? result.setup_time : Nanoseconds{};
  }
  std::ranges::stable_sort(results, std::greater(), &Result::wall_time);
  Names slowest;
  for (const Result* result : std::span(results).first(std::min(results.size(), max_named_count)))
    slowest.push_back(fmt::format("{} ({})", result->get_label(), format_value(result->wall_time.count(), "ns")));
  return fmt::format("The scenarios took {} in all, {:.0f}% of it in the start-up of loops. The longest: {}.",
                     format_value(total.count(), "ns"), 100 * (setup_time / total), join(slowest));
}

}  // namespace

std::vector<ReportNote> list_run_failures(const Evaluation& evaluation) {
  std::vector<ReportNote> failures;
  for (const Names* messages : {&evaluation.unmet_requirements, &evaluation.evidence_gaps}) {
    for (const std::string& message : *messages) failures.push_back({{message, TextStyle::bad}});
  }
  return failures;
}

Names list_failure_messages(const ResultEvaluation& result_evaluation, const Policy& policy) {
  Names messages;
  if (const ResultAssessment* assessment = result_evaluation.assessment) {
    messages = assessment->failures;
    if (assessment->status == Status::error) {
      if (!assessment->result->message.empty()) messages.insert(messages.begin(), assessment->result->message);
      return messages;
    }
  }
  if (result_evaluation.compared == nullptr) return messages;
  for (const Change& change : result_evaluation.compared->changes) {
    if (!change.message.empty() && is_failure_message(change, policy))
      messages.push_back(change.id == MetricId::time ? change.message : change.metric + ": " + change.message);
  }
  return messages;
}

FailureMessages::FailureMessages(const Evaluation& evaluation) : evaluation_(evaluation) {
  for (const ResultEvaluation& each : list_result_evaluations(evaluation)) {
    for (const std::string& message : list_failure_messages(each, evaluation.policy)) ++result_counts_[message];
  }
}

bool FailureMessages::is_shared(const std::string& message) const {
  return result_counts_.at(message) > default_max_label_count;
}

std::vector<Row> FailureMessages::make_rows(const CategorizedResult& result) const {
  std::vector<Row> rows;
  for (std::string& message : list_failure_messages(result, evaluation_.policy)) {
    if (!is_shared(message)) rows.push_back({{{std::move(message)}}, true, RowKind::text});
  }
  return rows;
}

std::vector<ReportNote> FailureMessages::list_shared_notes() const {
  NoteGroups note_groups;
  for (const ResultEvaluation& each : list_result_evaluations(evaluation_)) {
    for (const std::string& message : list_failure_messages(each, evaluation_.policy)) {
      if (is_shared(message)) note_groups.add(each.result->get_label(), message, TextStyle::bad);
    }
  }
  return note_groups.list_notes();
}

std::vector<ReportNote> make_evaluation_notes(const Evaluation& evaluation, bool has_figures,
                                              const PageOptions& options) {
  std::vector<ReportNote> notes;
  const auto add_note = [&notes](const std::string& text, TextStyle style) { notes.push_back({{text, style}}); };
  NoteGroups note_groups;
  add_result_notes(evaluation, note_groups);
  if (evaluation.comparison) add_comparison_notes(evaluation, note_groups);
  if (has_figures) add_growth_notes(evaluation, options.lists_all, note_groups);
  std::ranges::move(note_groups.list_notes(), std::back_inserter(notes));
  if (has_figures && std::ranges::any_of(evaluation.results, has_upper_bound))
    add_note("< marks an upper bound: one operation takes less time than reading the clock.", TextStyle::faint);
  if (!evaluation.comparison) return notes;

  if (const auto note = describe_time_spent(evaluation)) add_note(*note, TextStyle::faint);
  for (const std::string& note : evaluation.comparison->notes) add_note(note, TextStyle::warning);
  if (evaluation.comparison->method == Method::stored && !evaluation.run->is_imported()) {
    add_note(
        fmt::format("Machines drift between runs, so thresholds default to {} here; --remeasure resolves {} and less.",
                    format_percent(get_default_threshold(Method::stored, MetricId::time)),
                    format_percent(get_default_threshold(Method::paired, MetricId::time))),
        TextStyle::faint);
  }
  return notes;
}

}  // namespace host
