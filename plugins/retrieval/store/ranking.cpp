#include "retrieval/store/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace retrieval {
namespace {

constexpr double fusion_k = 60;
constexpr std::size_t max_terms = 1024;

/// The distinct words of a text, quoted and joined by OR, so that nothing in it acts as FTS5 syntax.
std::string match_any(const std::string& text) {
  std::set<std::string> seen;
  std::string match;
  std::string word;
  for (const char c : text + ' ') {
    if (c >= 'A' && c <= 'Z') {
      word += static_cast<char>(c - 'A' + 'a');
    } else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || static_cast<unsigned char>(c) >= 0x80) {
      word += c;
    } else if (!word.empty()) {
      if (seen.insert(word).second) match += (match.empty() ? "\"" : " OR \"") + word + '"';
      if (seen.size() > max_terms) throw std::invalid_argument("a query may have at most 1024 distinct words");
      word.clear();
    }
  }
  return match;
}

/// SQL conditions on parameters 1 to 4. An absent part is left out, so that the index on the others is used.
std::string conditions(const Filter& filter) {
  return std::string(filter.type ? " AND type = ?1" : "") + (filter.platform ? " AND platform = ?2" : "") +
         (filter.since ? " AND time >= ?3" : "") + (filter.until ? " AND time < ?4" : "");
}

Ranking by_text(sqlite::Database& database, const std::string& match, const Filter& filter, std::size_t limit) {
  const std::string where = conditions(filter);
  const std::string sql = std::string("SELECT words.rowid, bm25(words) FROM words") +
                          (where.empty() ? "" : " CROSS JOIN entities ON row = words.rowid") + " WHERE words MATCH ?5" +
                          where + " ORDER BY 2, 1 LIMIT ?6";
  Ranking found;
  auto rows = database.query(sql, filter.type, filter.platform, filter.since, filter.until, match, limit);
  while (rows.next()) found.push_back({rows.get_integer(0), -rows.get_real(1)});
  return found;
}

std::optional<std::vector<Row>> passing(sqlite::Database& database, const Filter& filter) {
  const std::string where = conditions(filter);
  if (where.empty()) return std::nullopt;
  std::vector<Row> found;
  auto rows = database.query("SELECT row FROM entities WHERE true" + where, filter.type, filter.platform, filter.since,
                             filter.until);
  while (rows.next()) found.push_back(rows.get_integer(0));
  std::ranges::sort(found);
  return found;
}

Ranking fuse(const Ranking& first, const Ranking& second) {
  std::map<Row, double> sums;
  for (const Ranking* ranking : {&first, &second}) {
    double place = 0;
    for (const Scored& one : *ranking) sums[one.row] += 1 / (fusion_k + ++place);
  }
  Ranking fused;
  for (const auto& [row, sum] : sums) fused.push_back({row, sum});
  return fused;
}

}  // namespace

Ranking best_of(Ranking candidates, std::size_t limit) {
  std::ranges::sort(candidates, {}, [](const Scored& one) { return std::pair(-one.score, one.row); });
  candidates.resize(std::min(limit, candidates.size()));
  return candidates;
}

Embedding unit_length(const Embedding& embedding, std::size_t dimensions, const std::string& owner) {
  if (embedding.size() != dimensions) {
    throw std::invalid_argument("the embedding of " + owner + " has " + std::to_string(embedding.size()) +
                                " dimensions, and the store has " + std::to_string(dimensions));
  }
  double squares = 0;
  for (const double value : embedding) squares += value * value;
  if (dimensions > 0 && !std::isnormal(squares)) {
    throw std::invalid_argument("the embedding of " + owner + " is all zeros, or not finite");
  }
  const double scale = 1 / std::sqrt(squares);
  Embedding unit = embedding;
  for (float& value : unit) value = static_cast<float>(value * scale);
  return unit;
}

Ranking rank(sqlite::Database& database, VectorIndex& index, std::size_t dimensions, const Query& query) {
  if (query.limit < 1 || query.limit > Query::max_limit) throw std::invalid_argument("limit must be from 1 to 4096");
  if (query.ef < 1) throw std::invalid_argument("ef must be at least 1");
  const auto limit = static_cast<std::size_t>(query.limit);
  const std::string match = match_any(query.text);
  if (query.embedding.empty()) return match.empty() ? Ranking() : by_text(database, match, query.filter, limit);

  const Embedding unit = unit_length(query.embedding, dimensions, "the query");
  const std::size_t depth = match.empty() ? limit : std::max(limit, fusion_depth);
  index.refresh();
  Ranking nearest = index.nearest({unit, depth, static_cast<std::size_t>(query.ef), passing(database, query.filter)});
  if (match.empty()) return nearest;
  return best_of(fuse(by_text(database, match, query.filter, depth), nearest), limit);
}

}  // namespace retrieval
