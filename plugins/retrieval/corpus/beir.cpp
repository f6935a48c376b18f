#include "retrieval/corpus/beir.hpp"

#include <simdjson.h>

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "retrieval/corpus/digest.hpp"
#include "retrieval/store/ranking.hpp"
#include "textio/json.hpp"
#include "textio/judgments.hpp"
#include "validation/json_error.hpp"

namespace retrieval {
namespace {

using simdjson::dom::object;

/// The documents pass through a line at a time; queries and judgments are held in memory.
constexpr std::size_t corpus_limit_mib = 64 << 10;

std::string text_field(object record, const std::string& key, bool required) {
  const auto value = record[key];
  if (value.is_string()) return std::string(value.get_string().value());
  if (key == "_id" && value.is_int64()) return std::to_string(value.get_int64().value());
  if (!required && (value.error() != simdjson::SUCCESS || value.is_null())) return "";
  throw std::invalid_argument('"' + key + "\" must be a string");
}

Embedding embedding_field(object record) {
  const auto value = record["embedding"];
  if (value.error() != simdjson::SUCCESS || value.is_null()) return {};
  constexpr const char* problem = "\"embedding\" must be a list of numbers";
  simdjson::dom::array numbers;
  if (value.get(numbers) != simdjson::SUCCESS) throw std::invalid_argument(problem);
  Embedding embedding;
  for (const auto number : numbers) {
    if (!number.is_number()) throw std::invalid_argument(problem);
    embedding.push_back(static_cast<float>(number.get_double().value()));
  }
  return embedding;
}

/// Documents and queries have the same fields.
void each_record(const std::string& file, std::size_t limit_mib, bool use_embeddings,
                 const std::function<void(Entity)>& take) {
  simdjson::dom::parser parser;
  std::unordered_set<std::string> ids;
  const auto take_line = [&](std::string_view line, std::size_t /*number*/) {
    object record;
    if (const auto error = parser.parse(line.data(), line.size()).get(record))
      throw std::invalid_argument(validation::describe_json_error(line, error));
    const std::string id = text_field(record, "_id", true);
    if (id.empty() || !ids.insert(id).second) throw std::invalid_argument("the id \"" + id + "\" is empty or repeated");
    take({{.id = id, .type = "document", .title = text_field(record, "title", false)},
          text_field(record, "text", true),
          use_embeddings ? embedding_field(record) : Embedding()});
  };
  textio::for_each_line(file, take_line, limit_mib);
  if (ids.empty()) throw textio::InvalidInput(file + " is empty");
}

std::string corpus_file(const Dataset& dataset) {
  return dataset.directory + "/corpus.jsonl";
}

std::string queries_file(const Dataset& dataset) {
  return dataset.directory + "/queries.jsonl";
}

std::string grades_file(const Dataset& dataset) {
  return dataset.directory + "/qrels/" + dataset.split + ".tsv";
}

}  // namespace

std::string Dataset::digest() const {
  Digest digest;
  const auto add = [&digest](std::string_view line, std::size_t /*number*/) { digest.add(line); };
  textio::for_each_line(corpus_file(*this), add, corpus_limit_mib);
  textio::for_each_line(queries_file(*this), add);
  textio::for_each_line(grades_file(*this), add);
  return digest.text();
}

void Dataset::build(const std::string& file, VectorMode mode) const {
  std::optional<Store> store;
  std::vector<Entity> batch;
  each_record(corpus_file(*this), corpus_limit_mib, use_embeddings, [&](Entity document) {
    if (!store)
      store.emplace(file, Layout{document.embedding.empty() ? VectorMode::flat : mode, document.embedding.size()});
    document.embedding = unit_length(document.embedding, store->layout().dimensions, "this document");
    batch.push_back(std::move(document));
    if (batch.size() == 2'500) store->upsert(std::exchange(batch, {}));
  });
  store->upsert(batch);
  store->save_index();
}

std::vector<JudgedQuery> Dataset::queries(std::size_t dimensions) const {
  std::map<std::string, JudgedQuery> by_id;
  each_record(queries_file(*this), textio::max_line_file_mib, use_embeddings, [&](const Entity& record) {
    by_id[record.summary.id].query = {record.text, unit_length(record.embedding, dimensions, "this query")};
  });
  const auto find_grades = [&by_id](const std::string& id) { return by_id.contains(id) ? &by_id[id].grades : nullptr; };
  textio::read_judgments(grades_file(*this), find_grades, "queries.jsonl has no query");

  std::vector<JudgedQuery> judged;
  for (auto& [id, query] : by_id) {
    if (std::ranges::any_of(query.grades, [](const auto& entry) { return entry.second > 0; })) {
      judged.push_back(std::move(query));
    }
  }
  if (judged.empty()) throw textio::InvalidInput(grades_file(*this) + " gives no query a relevant document");
  return judged;
}

}  // namespace retrieval
