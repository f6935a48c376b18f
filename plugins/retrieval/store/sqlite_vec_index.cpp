// Exact search by the sqlite-vec extension. It ranks by Euclidean distance, its fastest measure, which at length 1
// gives the order of the cosine.

#include <cstdlib>

#include "retrieval/store/vector_index.hpp"

namespace retrieval {
namespace {

class SqliteVecIndex final : public VectorIndex {
 public:
  SqliteVecIndex(sqlite::Database& database, std::size_t dimensions) : database_(database) {
    const char* chosen = std::getenv("SQLITE_VEC_PATH");
    try {
      database_.load_extension(chosen != nullptr && *chosen != '\0' ? chosen : INSTALLED_SQLITE_VEC);
    } catch (const std::exception& error) {
      throw std::runtime_error(
          std::string("sqlite-vec is not available; run tools/install-sqlite-vec, or set SQLITE_VEC_PATH (") +
          error.what() + ")");
    }
    database_.run_script("CREATE VIRTUAL TABLE IF NOT EXISTS neighbours USING vec0(embedding float[" +
                         std::to_string(dimensions) + "])");
  }

  void write(Row row, std::span<const float> embedding) override {
    database_.run_statement("DELETE FROM neighbours WHERE rowid = ?", row);
    database_.run_statement("INSERT INTO neighbours(rowid, embedding) VALUES (?, ?)", row, std::as_bytes(embedding));
  }

  Ranking nearest(const VectorQuery& query) override {
    std::string sql = "SELECT rowid, distance FROM neighbours WHERE embedding MATCH ? AND k = ?";
    std::optional<std::string> among;
    if (query.among) {
      sql += " AND rowid IN (SELECT value FROM json_each(?))";
      among = "[0";  // No row has this number.
      for (const Row row : *query.among) *among += "," + std::to_string(row);
      *among += "]";
    }
    Ranking found;
    for (auto rows = database_.query(sql, std::as_bytes(query.embedding), query.limit, among); rows.next();) {
      found.push_back({rows.get_integer(0), 1 - rows.get_real(1) * rows.get_real(1) / 2});
    }
    return best_of(std::move(found), query.limit);
  }

 private:
  sqlite::Database& database_;
};

}  // namespace

std::unique_ptr<VectorIndex> sqlite_vec_index(sqlite::Database& database, std::size_t dimensions) {
  return std::make_unique<SqliteVecIndex>(database, dimensions);
}

}  // namespace retrieval
