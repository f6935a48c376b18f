#pragma once

#include "analysis/evaluation.hpp"
#include "report/page.hpp"

namespace host {

/// The one heading under which a result is counted in the headline and shown in its row.
struct ResultCategory {
  int order = 0;  ///< Lower is more severe.
  Cell label;
  const Change* change = nullptr;  ///< The change whose verdict it is; null if it is the result's status.
};

[[nodiscard]] ResultCategory categorize_result(const ResultEvaluation& result_evaluation, const Policy& policy);

/// Returns true if the result's status or one of its changes fails the gate.
[[nodiscard]] bool fails_gate(const ResultEvaluation& result_evaluation, const Policy& policy);

struct CategorizedResult : ResultEvaluation {
  ResultCategory category;
  bool is_gate_failure = false;
};

/// Returns the gate's failures, then ungated and accepted failures, improvements, undecided results and the rest.
/// Within one category, the largest regression or improvement is first.
[[nodiscard]] std::vector<CategorizedResult> list_results_by_severity(const Evaluation& evaluation);

[[nodiscard]] TextStyle get_verdict_style(const Change& change, const Policy& policy);

}  // namespace host
