#pragma once
// A directory in BEIR layout: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv. Lines of the first two may have an
// `embedding`, a list of numbers.

#include "retrieval/store/store.hpp"
#include "textio/files.hpp"

namespace retrieval {

struct JudgedQuery {
  Query query;
  std::map<std::string, int> grades;  ///< By document id.
};

/// Each function throws textio::InvalidInput.
struct Dataset {
  std::string directory;
  std::string split = "test";
  bool use_embeddings = true;

  /// Of the three files' lines, however those end.
  [[nodiscard]] std::string digest() const;
  /// Writes the documents into a new store, in the order of their lines.
  void build(const std::string& file, VectorMode mode) const;
  /// The queries that have a relevant document. Their embeddings must have the documents' `dimensions`.
  [[nodiscard]] std::vector<JudgedQuery> queries(std::size_t dimensions) const;
};

}  // namespace retrieval
