// Latency and quality on a judged collection that the user supplies.

#include <bench/bench.hpp>

#include "retrieval/corpus/beir.hpp"
#include "retrieval/scenarios/fixture.hpp"

namespace retrieval {
namespace {

/// Runs `read`, and blames the parameter for a bad dataset.
template <class Read>
auto checked(const bench::Value& directory, Read read) {
  try {
    return read();
  } catch (const textio::InvalidInput& error) {
    directory.reject(std::string("is not a valid BEIR directory: ") + error.what());
  }
}

/// Published collections lack a few; ids that a spreadsheet has changed would look like a bad search.
void warn_of_absent_documents(bench::State& state, Store& store, const std::vector<Case>& cases) {
  Ids absent;
  for (const Case& each : cases) {
    for (const auto& [id, grade] : each.relevant) {
      try {
        if (grade > 0) (void)store.get(id);
      } catch (const NotFound&) {
        absent.push_back(id);
      }
    }
  }
  if (absent.empty()) return;
  state.warn("corpus.jsonl lacks " + std::to_string(absent.size()) + " of the relevant documents, such as \"" +
             absent.front() + "\"; they count as not found");
}

BENCH_SCENARIO("search.dataset", state,
               "Answer the judged queries of a BEIR directory, `dataset`; its own scale; warm") {
  const bench::Value directory = state.param("dataset");
  const std::string split = state.param("split", "test");
  const bool use_embeddings = state.param("use_embeddings", true);
  const int limit = result_limit(state.param("limit"));
  state.param("limit", limit);  // Records the default too.
  const VectorMode mode = vector_mode(state);
  const int ef = hnsw_ef(state);
  if (directory.value_or("").empty()) state.skip("set the parameter dataset to a directory in BEIR layout");

  const Dataset dataset{directory.path(), split, use_embeddings};
  const std::string digest = checked(directory, [&] { return dataset.digest(); });
  const std::string name = "dataset-" + digest + "-" + (use_embeddings ? name_of(mode) : "text");
  const std::string built = state.fixture(
      name, [&](const std::string& into) { checked(directory, [&] { dataset.build(into + "/store.sqlite", mode); }); });
  Store store(built + "/store.sqlite", sqlite::Access::read);
  const std::size_t dimensions = store.layout().dimensions;
  if (dimensions == 0 && mode != VectorMode::flat) state.param("vector_mode").reject("needs a dataset with embeddings");

  std::vector<Case> cases;
  for (auto& [query, grades] : checked(directory, [&] { return dataset.queries(dimensions); })) {
    query.limit = limit;
    query.ef = ef;
    cases.push_back({.query = std::move(query), .relevant = std::move(grades)});
  }
  if (state.round() == 0) warn_of_absent_documents(state, store, cases);
  state.fact("corpus_digest", digest);
  state.fact("corpus_shape", std::to_string(store.size()) + " documents, " + std::to_string(cases.size()) + " queries");
  state.fact("search", dimensions == 0 ? "text" : "hybrid");
  state.environment("store_version", store.version());
  measure_cases(state, cases, [&](const Query& query) { return ids_of(store.search(query)); });
}

}  // namespace
}  // namespace retrieval
