#include "retrieval/store/store.hpp"

#include <array>
#include <cstring>
#include <filesystem>
#include <unordered_set>

#include "retrieval/store/ranking.hpp"

namespace retrieval {
namespace {

constexpr std::array<std::string_view, 3> mode_names{"flat", "sqlite-vec", "hnsw"};

// Each write of an embedding takes a new revision, by which an index in memory finds what it has not seen.
constexpr const char* schema = R"(
  CREATE TABLE layout(mode TEXT NOT NULL, dimensions INTEGER NOT NULL, saved_revision INTEGER NOT NULL);
  CREATE TABLE entities(
    row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, type TEXT NOT NULL, platform TEXT NOT NULL,
    time INTEGER NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL);
  CREATE INDEX by_filter ON entities(type, platform, time);
  CREATE VIRTUAL TABLE words USING fts5(
    title, text, content = entities, content_rowid = row, tokenize = 'porter unicode61');
  CREATE TABLE vectors(revision INTEGER PRIMARY KEY AUTOINCREMENT, row INTEGER NOT NULL UNIQUE, embedding BLOB NOT NULL);
  CREATE TABLE edges(source TEXT, target TEXT, PRIMARY KEY (source, target)) WITHOUT ROWID;)";

std::string unused(const std::string& file) {
  if (std::filesystem::exists(file)) throw std::invalid_argument(file + " already exists");
  return file;
}

Layout read_layout(sqlite::Database& database) {
  if (database.query("SELECT 1 FROM sqlite_schema WHERE name = 'layout'").next()) {
    const auto row = database.query_row("SELECT mode, dimensions FROM layout");
    if (const auto mode = vector_mode_named(row.get_text(0)))
      return {*mode, static_cast<std::size_t>(row.get_integer(1))};
  }
  throw std::runtime_error(database.get_path() + " is not a search store");
}

std::unique_ptr<VectorIndex> open_index(sqlite::Database& database, Layout layout) {
  if (layout.mode == VectorMode::flat) return flat_index(database, layout.dimensions);
  if (layout.dimensions == 0) throw std::invalid_argument(name_of(layout.mode) + " needs embeddings");
  return (layout.mode == VectorMode::hnsw ? hnsw_index : sqlite_vec_index)(database, layout.dimensions);
}

Summary summary_in(const sqlite::Rows& row) {
  return {std::string(row.get_text(0)), std::string(row.get_text(1)), std::string(row.get_text(2)), row.get_integer(3),
          std::string(row.get_text(4))};
}

}  // namespace

Ids ids_of(const std::vector<Hit>& hits) {
  Ids ids;
  for (const Hit& hit : hits) ids.push_back(hit.summary.id);
  return ids;
}

std::string name_of(VectorMode mode) {
  return std::string(mode_names.at(static_cast<std::size_t>(mode)));
}

std::optional<VectorMode> vector_mode_named(std::string_view name) {
  for (std::size_t i = 0; i < mode_names.size(); ++i) {
    if (mode_names[i] == name) return static_cast<VectorMode>(i);
  }
  return std::nullopt;
}

Store::Store(const std::string& file, Layout layout)
    : database_(unused(file), sqlite::Access::create), layout_(layout) {
  try {
    database_.run_script("PRAGMA page_size = 8192");  // Five embeddings of the usual size fill a page.
    sqlite::Transaction transaction(database_);
    database_.run_script(schema);
    database_.run_statement("INSERT INTO layout VALUES (?, ?, 0)", name_of(layout.mode), layout.dimensions);
    index_ = open_index(database_, layout);
    transaction.commit();
  } catch (...) {
    std::filesystem::remove(file);
    throw;
  }
}

Store::Store(const std::string& file, sqlite::Access access)
    : database_(file, access), layout_(read_layout(database_)), index_(open_index(database_, layout_)) {}

Store::~Store() = default;

void Store::upsert(std::span<const Entity> entities) {
  sqlite::Transaction transaction(database_);
  std::map<Row, const Entity*> written;
  for (const Entity& entity : entities) {
    const auto& [id, type, platform, time, title] = entity.summary;
    if (id.empty()) throw std::invalid_argument("an entity's id must not be empty");
    std::optional<Row> row;
    if (auto old = database_.query("SELECT row, title, text FROM entities WHERE id = ?", id); old.next()) {
      row = old.get_integer(0);
      if (!written.contains(*row)) {
        database_.run_statement("INSERT INTO words(words, rowid, title, text) VALUES ('delete', ?, ?, ?)", row,
                                old.get_text(1), old.get_text(2));
      }
      database_.run_statement("DELETE FROM edges WHERE source = ?", id);
    }
    database_.run_statement("REPLACE INTO entities VALUES (?, ?, ?, ?, ?, ?, ?)", row, id, type, platform, time, title,
                            entity.text);
    row = database_.get_last_rowid();
    written[*row] = &entity;
    for (const auto& target : entity.edges)
      database_.run_statement("INSERT OR IGNORE INTO edges VALUES (?, ?)", id, target);

    const Embedding unit = unit_length(entity.embedding, layout_.dimensions, id);
    if (unit.empty()) continue;
    database_.run_statement("REPLACE INTO vectors(row, embedding) VALUES (?, ?)", row, std::as_bytes(std::span(unit)));
    index_->write(*row, unit);
  }
  // Last and in order of rows: FTS5 writes out a segment at each savepoint of another statement, and each step back.
  for (const auto& [row, entity] : written) {
    database_.run_statement("INSERT INTO words(rowid, title, text) VALUES (?, ?, ?)", row, entity->summary.title,
                            entity->text);
  }
  transaction.commit();
  index_->refresh();
}

void Store::save_index() {
  index_->save();
}

std::vector<Hit> Store::search(const Query& query) {
  const sqlite::Transaction snapshot(database_, sqlite::Access::read);
  std::vector<Hit> hits;
  for (const auto& [row, score] : rank(database_, *index_, layout_.dimensions, query)) {
    const auto found = database_.query_row("SELECT id, type, platform, time, title FROM entities WHERE row = ?", row);
    hits.push_back({summary_in(found), score});
  }
  return hits;
}

Entity Store::get(const std::string& id) {
  const sqlite::Transaction snapshot(database_, sqlite::Access::read);
  const auto row = database_.query_row(
      "SELECT id, type, platform, time, title, text, embedding FROM entities LEFT JOIN vectors USING (row)"
      " WHERE row = ?",
      row_of(id));
  Embedding embedding(row.get_blob(6).size() / sizeof(float));
  if (!embedding.empty()) std::memcpy(embedding.data(), row.get_blob(6).data(), embedding.size() * sizeof(float));
  return {summary_in(row), std::string(row.get_text(5)), std::move(embedding), edges_of(id)};
}

std::vector<Summary> Store::page(std::int64_t offset, int limit) {
  std::vector<Summary> found;
  auto rows = database_.query("SELECT id, type, platform, time, title FROM entities WHERE row > ? ORDER BY row LIMIT ?",
                              offset, limit);
  while (rows.next()) found.push_back(summary_in(rows));
  return found;
}

std::vector<Reached> Store::traverse(const std::string& start, int depth) {
  const sqlite::Transaction snapshot(database_, sqlite::Access::read);
  row_of(start);
  std::unordered_set<std::string> seen{start};
  std::vector<Reached> queue{{start, 0}};
  for (std::size_t next = 0; next < queue.size() && queue[next].depth < depth; ++next) {
    for (auto& target : edges_of(queue[next].id)) {
      if (seen.insert(target).second) queue.push_back({std::move(target), queue[next].depth + 1});
    }
  }
  queue.erase(queue.begin());
  return queue;
}

std::int64_t Store::size() {
  return database_.query_row("SELECT max(row) FROM entities").get_integer(0);
}

std::string Store::version() {
  const std::string extension = layout_.mode == VectorMode::sqlite_vec ? " || ', sqlite-vec ' || vec_version()" : "";
  return std::string(database_.query_row("SELECT 'SQLite ' || sqlite_version()" + extension).get_text(0));
}

std::int64_t Store::row_of(const std::string& id) {
  auto row = database_.query("SELECT row FROM entities WHERE id = ?", id);
  if (!row.next()) throw NotFound(id);
  return row.get_integer(0);
}

Ids Store::edges_of(const std::string& id) {
  Ids targets;
  auto rows = database_.query("SELECT target FROM edges WHERE source = ? ORDER BY target", id);
  while (rows.next()) targets.emplace_back(rows.get_text(0));
  return targets;
}

}  // namespace retrieval
