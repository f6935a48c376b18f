#pragma once
// A search store on SQLite: text, vector and hybrid search over entities, and a graph between them.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "sqlite/database.hpp"

namespace retrieval {

using Embedding = std::vector<float>;
using Ids = std::vector<std::string>;

struct Summary {
  std::string id;
  std::string type;
  std::string platform;
  std::int64_t time = 0;  ///< Seconds since 1970.
  std::string title;
};

struct Entity {
  Summary summary;
  std::string text;
  Embedding embedding;  ///< Only its direction matters: the store scales it to length 1.
  Ids edges;            ///< The ids that it points to, which need not exist.
};

struct Filter {
  std::optional<std::string> type;
  std::optional<std::string> platform;
  std::optional<std::int64_t> since;  ///< Inclusive.
  std::optional<std::int64_t> until;  ///< Exclusive.
};

/// Words alone rank by BM25, an embedding alone by cosine, and both by reciprocal rank fusion.
struct Query {
  static constexpr int max_limit = 4096;  ///< sqlite-vec's own.

  std::string text;  ///< Plain words, any of which may match; no operators.
  Embedding embedding;
  Filter filter;
  int limit = 10;
  int ef = 64;  ///< How many candidates HNSW keeps while it searches.
};

struct Hit {
  Summary summary;
  double score = 0;  ///< Higher is better.
};

[[nodiscard]] Ids ids_of(const std::vector<Hit>& hits);

struct Reached {
  std::string id;
  int depth = 0;
};

enum class VectorMode { flat, sqlite_vec, hnsw };

[[nodiscard]] std::string name_of(VectorMode mode);
/// Empty unless the name is flat, sqlite-vec or hnsw.
[[nodiscard]] std::optional<VectorMode> vector_mode_named(std::string_view name);

/// Fixed when a store is created.
struct Layout {
  VectorMode mode = VectorMode::flat;
  std::size_t dimensions = 384;  ///< 0 for a store with no embeddings.
};

struct NotFound : std::runtime_error {
  explicit NotFound(const std::string& id) : std::runtime_error("no entity has the id \"" + id + '"') {}
};

class VectorIndex;

/// One connection, for one thread at a time; it sees what others commit. Bad input is a std::invalid_argument.
class Store {
 public:
  /// Makes a new file.
  Store(const std::string& file, Layout layout);
  Store(const std::string& file, sqlite::Access access);
  ~Store();

  /// Adds or replaces all of the entities, durably, or none. Of two with one id, the later wins.
  void upsert(std::span<const Entity> entities);
  /// Saves what is costly to rebuild (HNSW's graph, in FILE.hnsw), so that the next connection starts from it.
  void save_index();

  /// Best first; equal scores in the order of first insertion.
  [[nodiscard]] std::vector<Hit> search(const Query& query);
  /// Throws NotFound.
  [[nodiscard]] Entity get(const std::string& id);
  /// In the order of first insertion.
  [[nodiscard]] std::vector<Summary> page(std::int64_t offset, int limit);
  /// Breadth first along edges, each id once, without the start. Throws NotFound.
  [[nodiscard]] std::vector<Reached> traverse(const std::string& start, int depth);
  [[nodiscard]] std::int64_t size();

  [[nodiscard]] Layout layout() const { return layout_; }
  /// Of SQLite, and of sqlite-vec where that is in use.
  [[nodiscard]] std::string version();

 private:
  std::int64_t row_of(const std::string& id);
  Ids edges_of(const std::string& id);

  sqlite::Database database_;
  Layout layout_;
  std::unique_ptr<VectorIndex> index_;
};

}  // namespace retrieval
