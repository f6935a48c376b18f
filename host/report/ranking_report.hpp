#pragma once
// What a ranking run shows, in each form of a report.

#include "report/report.hpp"

namespace host {

/// Returns the page without its suggestions and conclusion.
[[nodiscard]] Page make_ranking_page(const Evaluation& evaluation);

[[nodiscard]] Value serialize_ranking(const Ranking& ranking);

/// Sets the members `rankings` and `winner_changes`.
void add_rankings(Value& document, const Evaluation& evaluation);

/// Emits a record for each entry of each ranking.
void emit_ranking_records(const Evaluation& evaluation, const RecordSink& sink);

}  // namespace host
