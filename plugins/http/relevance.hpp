#pragma once

#include <bench/retrieval.hpp>
#include <optional>
#include <string>
#include <vector>

#include "http/cases.hpp"
#include "textio/judgments.hpp"

namespace http {

/// Scores the results of each case, as the parameter `relevance` describes. A case keeps its worst scores, so results
/// that degrade under load count, and the metrics do not depend on how often each case ran.
class Relevance {
 public:
  /// Marks the scored step in each of `flows` that takes a case. `cases` must outlive this object.
  Relevance(bench::Context& context, const std::vector<Case>& cases, std::vector<Flow>& flows);

  void score_response(std::size_t case_index, const JsonNode& response);
  /// Returns the indices of the cases with judgments or required ids that have no response yet.
  [[nodiscard]] std::vector<std::size_t> list_unscored_cases() const;
  /// Reports the metrics and the checks. A case that has no response counts as one with no results.
  void report_quality(bench::Context& context) const;

 private:
  struct Query {
    textio::Grades grades;
    std::optional<bench::retrieval::Scores> worst_scores;
    std::set<std::string> missing_ids;  ///< The required ids that any response lacked.
  };

  void read_grades(bench::Context& context, const bench::Value& judgments);
  void select_ids(const JsonNode* node, std::size_t depth, std::vector<std::string_view>& ids);

  bench::Value setting_;
  const std::vector<Case>& cases_;
  std::vector<Query> queries_;  // By case.
  std::vector<std::string> selector_;
  std::size_t cutoff_rank_;
  std::set<std::string, std::less<>> judged_ids_;
  bool has_selector_matched_ = false;
  bool has_empty_list_ = false;
  bool has_judged_result_ = false;
  bool has_unmatched_result_ = false;
};

}  // namespace http
