#pragma once
// Relevance judgments ("qrels").

#include <functional>
#include <map>
#include <string>

namespace textio {

/// A query's grade for each document id.
using Grades = std::map<std::string, int>;

/// Reads BEIR's format (query-id, corpus-id and score between tabs, after an optional header) or TREC's (query,
/// iteration, document and grade between blanks); the first line decides which. `find_grades` returns where a query's
/// grades go, or null for an unknown query. That is an error with the text `unknown_query_error` before the id, or is
/// skipped if that text is empty. Throws InvalidInput.
void read_judgments(const std::string& path, const std::function<Grades*(const std::string& query_id)>& find_grades,
                    const std::string& unknown_query_error = "");

}  // namespace textio
