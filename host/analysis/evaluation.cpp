#include "analysis/evaluation.hpp"

#include <fmt/format.h>

#include <map>

#include "analysis/drift.hpp"

namespace host {
namespace {

/// A slower entry is no failure, so budgets and requirements do not apply.
Evaluation evaluate_ranking(const Run& run, const Policy& policy) {
  Evaluation evaluation{.run = &run, .policy = policy, .rankings = rank_run(run, policy)};
  std::size_t ranked_count = 0;
  std::size_t truncated_count = 0;
  for (const Ranking& ranking : evaluation.rankings) {
    ranked_count += ranking.entries.size() > 1 ? 1 : 0;
    truncated_count += ranking.is_truncated ? 1 : 0;
    for (const UnrankedEntry& entry : ranking.unranked) {
      const Outcome outcome = entry.status == Status::skipped  ? Outcome::passed
                              : entry.status == Status::failed ? Outcome::failed
                                                               : Outcome::unmeasured;
      evaluation.outcome = std::max(evaluation.outcome, outcome);
    }
  }
  if (ranked_count == 0 && evaluation.outcome == Outcome::passed)
    evaluation.evidence_gaps.emplace_back("nothing was ranked: no scenario was measured for two entries");
  if (2 * truncated_count > evaluation.rankings.size()) {
    evaluation.evidence_gaps.push_back(fmt::format(
        "--max-time ended the run with {} of {} rankings undecided; raise or remove --max-time, or use --filter",
        truncated_count, evaluation.rankings.size()));
  }
  if (!evaluation.evidence_gaps.empty()) evaluation.outcome = Outcome::unmeasured;
  return evaluation;
}

/// Returns a message if `--max-time` left most gated results without a verdict or their minimum number of rounds.
std::optional<std::string> check_truncation(const Evaluation& evaluation) {
  std::size_t gated_count = 0;
  std::size_t truncated_count = 0;
  for (const auto& [result, assessment, compared] : list_result_evaluations(evaluation)) {
    if (assessment == nullptr || !assessment->scenario_policy.gate || result->status == Status::skipped) continue;
    const bool is_undecided =
        compared != nullptr ? compared->get_verdict() == Verdict::inconclusive : result->status == Status::incomplete;
    ++gated_count;
    truncated_count += result->is_truncated && is_undecided ? 1 : 0;
  }
  if (2 * truncated_count <= gated_count) return std::nullopt;
  return fmt::format(
      "--max-time ended the run with {} of {} gated results undecided and short of their default sampling; raise or "
      "remove --max-time, select fewer scenarios with --filter, or split the suite with --shard",
      truncated_count, gated_count);
}

void assign_outcome(Evaluation& evaluation) {
  bool is_unmeasured = false;
  bool has_failure = !evaluation.unmet_requirements.empty();
  bool has_measurement = evaluation.results.empty() && evaluation.comparison;  // It selects only removed results.
  for (const ResultAssessment& each : evaluation.results) {
    has_measurement = has_measurement || each.status != Status::skipped;
    if (!each.scenario_policy.gate) continue;
    is_unmeasured =
        is_unmeasured || each.status == Status::error || (each.status == Status::incomplete && each.metrics.empty());
    has_failure = has_failure || each.status == Status::failed;
  }
  if (evaluation.comparison) {
    for (const ComparedResult& compared : evaluation.comparison->results) {
      for (const Change& change : compared.changes) {
        if (is_gate_failure(change, evaluation.policy)) (change.is_unmeasured ? is_unmeasured : has_failure) = true;
      }
    }
  }
  if (auto gap = check_truncation(evaluation)) evaluation.evidence_gaps.push_back(std::move(*gap));
  if (!has_measurement && !has_failure && !evaluation.run->selection.is_shard())
    evaluation.evidence_gaps.emplace_back("nothing was measured: every selected scenario was skipped");
  evaluation.outcome = is_unmeasured || !evaluation.evidence_gaps.empty() ? Outcome::unmeasured
                       : has_failure                                      ? Outcome::failed
                                                                          : Outcome::passed;
}

}  // namespace

std::vector<ResultEvaluation> list_result_evaluations(const Evaluation& evaluation) {
  std::vector<ResultEvaluation> result_evaluations;
  std::map<const Result*, std::size_t> indices;
  for (const ResultAssessment& each : evaluation.results) {
    indices[each.result] = result_evaluations.size();
    result_evaluations.push_back({each.result, &each});
  }
  if (!evaluation.comparison) return result_evaluations;
  for (const ComparedResult& compared : evaluation.comparison->results) {
    const auto existing = indices.find(compared.result);
    (existing != indices.end() ? result_evaluations[existing->second]
                               : result_evaluations.emplace_back(ResultEvaluation{compared.result}))
        .compared = &compared;
  }
  return result_evaluations;
}

Evaluation assess_candidate(const Run& run, const Policy& policy) {
  return {&run, policy, assess_results(run.variants.front(), policy), list_unmet_requirements(policy, run)};
}

Evaluation evaluate(const Run& run, const Policy& policy, const KnownComparisons& known) {
  if (run.is_ranking()) return evaluate_ranking(run, policy);
  Evaluation evaluation = assess_candidate(run, policy);
  if (const Variant* base = run.find_baseline()) {
    const std::string reference = base->run_id != 0 ? std::to_string(base->run_id) : quote_for_shell(base->description);
    evaluation.comparison =
        compare_variants({*base, reference, base}, run, evaluation.results, policy,
                         {.method = Method::paired, .facts_may_differ = !base->varied_params.empty()}, known);
  }
  assign_outcome(evaluation);
  return evaluation;
}

Evaluation evaluate_against(const Run& base, const Run& run, const Policy& policy, const KnownComparisons& known) {
  return complete_evaluation(assess_candidate(run, policy), &base, known);
}

Evaluation complete_evaluation(Evaluation evaluation, const Run* base, const KnownComparisons& known) {
  const Run& run = *evaluation.run;
  if (base != nullptr) {
    evaluation.comparison = compare_variants(
        {describe_recorded_variant(*base), base->get_reference(), &base->variants.front()}, run, evaluation.results,
        evaluation.policy,
        {.machine_difference = describe_machine_difference(base->get_machine_kind(), run.get_machine_kind()),
         .has_same_architecture = base->get_machine_kind().architecture == run.get_machine_kind().architecture,
         .base_selection = base->selection},
        known);
  }
  assign_outcome(evaluation);
  return evaluation;
}

}  // namespace host
