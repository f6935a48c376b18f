#pragma once
// The messages of an evaluation: those of each failure, and the notes below the table.

#include "report/category.hpp"
#include "report/note_groups.hpp"
#include "report/report.hpp"

namespace host {

/// Returns the unmet requirements and the gaps in the evidence.
[[nodiscard]] std::vector<ReportNote> list_run_failures(const Evaluation& evaluation);

/// Returns why the result could not be measured, and what its failed checks, budgets and changes say.
[[nodiscard]] Names list_failure_messages(const ResultEvaluation& result_evaluation, const Policy& policy);

/// Decides where each failure message is printed: below its result's row, or as one note if many results share it.
class FailureMessages {
 public:
  explicit FailureMessages(const Evaluation& evaluation);

  [[nodiscard]] std::vector<Row> make_rows(const CategorizedResult& result) const;
  [[nodiscard]] std::vector<ReportNote> list_shared_notes() const;

 private:
  [[nodiscard]] bool is_shared(const std::string& message) const;

  const Evaluation& evaluation_;
  std::map<std::string, std::size_t> result_counts_;
};

/// Returns the notes, without the failures above. `has_figures` adds those about absolute values.
[[nodiscard]] std::vector<ReportNote> make_evaluation_notes(const Evaluation& evaluation, bool has_figures,
                                                            const PageOptions& options);

}  // namespace host
