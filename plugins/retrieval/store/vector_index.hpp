#pragma once
// Nearest neighbours among the store's embeddings, all of which have length 1.

#include "retrieval/store/store.hpp"

namespace retrieval {

/// An entity's number, from 1 with no gaps.
using Row = std::int64_t;

struct Scored {
  Row row = 0;
  double score = 0;
};

/// Best first, and the lower row first among equals.
using Ranking = std::vector<Scored>;

/// Sorts, and keeps the best `limit`.
[[nodiscard]] Ranking best_of(Ranking candidates, std::size_t limit);

struct VectorQuery {
  std::span<const float> embedding;
  std::size_t limit = 0;
  std::size_t ef = 0;
  std::optional<std::vector<Row>> among;  ///< Ascending.
};

class VectorIndex {
 public:
  virtual ~VectorIndex() = default;

  /// Called inside the transaction that writes an embedding, for an index that lives in the database.
  virtual void write(Row /*row*/, std::span<const float> /*embedding*/) {}
  /// Takes in what was committed since the last call, for an index that lives in memory.
  virtual void refresh() {}
  virtual void save() {}
  [[nodiscard]] virtual Ranking nearest(const VectorQuery& query) = 0;
};

[[nodiscard]] std::unique_ptr<VectorIndex> flat_index(sqlite::Database& database, std::size_t dimensions);
[[nodiscard]] std::unique_ptr<VectorIndex> hnsw_index(sqlite::Database& database, std::size_t dimensions);
/// Loads the extension in SQLITE_VEC_PATH, or else the one that tools/install-sqlite-vec put in the build directory.
[[nodiscard]] std::unique_ptr<VectorIndex> sqlite_vec_index(sqlite::Database& database, std::size_t dimensions);

/// Calls `take(row, bytes)` for each embedding written after `revision`, and advances that.
template <class Take>
void read_changes(sqlite::Database& database, std::size_t dimensions, std::int64_t& revision, Take take) {
  auto rows = database.query("SELECT revision, row, embedding FROM vectors WHERE revision > ? ORDER BY 1", revision);
  while (rows.next()) {
    if (rows.get_blob(2).size() != dimensions * sizeof(float))
      throw std::runtime_error(database.get_path() + " is damaged");
    take(rows.get_integer(1), rows.get_blob(2));
    revision = rows.get_integer(0);
  }
}

}  // namespace retrieval
