#pragma once
// Combines a run's results, budgets, requirements and verdicts into an outcome. An Evaluation holds pointers into its
// runs, which must outlive it.

#include <optional>
#include <string>
#include <vector>

#include "analysis/ranking.hpp"
#include "analysis/variant_comparison.hpp"

namespace host {

/// The values are the exit statuses.
enum class Outcome : std::uint8_t { passed = 0, failed = 1, unmeasured = 3 };

struct Evaluation {
  const Run* run = nullptr;
  Policy policy;
  std::vector<ResultAssessment> results;
  Names unmet_requirements;
  Names evidence_gaps;  ///< A message for each reason why the run as a whole measured too little to pass.
  std::optional<Comparison> comparison;
  std::vector<Ranking> rankings;  ///< Of a ranking run, which has no `results`.
  Outcome outcome = Outcome::passed;
};

/// The assessment and the comparison of one result.
struct ResultEvaluation {
  const Result* result = nullptr;
  const ResultAssessment* assessment = nullptr;  ///< Null for one that was removed.
  const ComparedResult* compared = nullptr;      ///< Null for one that was not compared.
};

/// The run's results in their order, then those that were removed.
[[nodiscard]] std::vector<ResultEvaluation> list_result_evaluations(const Evaluation& evaluation);

/// Evaluates a run by `policy`, against its own baseline if it has one.
[[nodiscard]] Evaluation evaluate(const Run& run, const Policy& policy, const KnownComparisons& known = {});

/// Evaluates a run by `policy` and against another stored run.
[[nodiscard]] Evaluation evaluate_against(const Run& base, const Run& run, const Policy& policy,
                                          const KnownComparisons& known = {});

// The two steps of `evaluate_against`. The second reads none of the candidate's latency histograms.

/// Returns an evaluation without a comparison or an outcome.
[[nodiscard]] Evaluation assess_candidate(const Run& run, const Policy& policy);
/// Adds the comparison with `base`, unless that is null, and the outcome.
[[nodiscard]] Evaluation complete_evaluation(Evaluation evaluation, const Run* base,
                                             const KnownComparisons& known = {});

}  // namespace host
