// The store, called as a library.

#include <bench/bench.hpp>
#include <filesystem>

#include "retrieval/scenarios/fixture.hpp"

namespace retrieval {
namespace {

using sqlite::Access;

constexpr std::array<std::string_view, 10> query_keys{"query", "like",  "embedding", "type",         "platform",
                                                      "since", "until", "limit",     "expected_ids", "must_return_ids"};

template <class T>
std::optional<T> if_set(const bench::Value& value) {
  return value ? std::optional(value.as<T>()) : std::nullopt;
}

template <class T>
std::vector<T> list_of(const bench::Value& list) {
  std::vector<T> items;
  for (const bench::Value item : list) items.push_back(item.as<T>());
  return items;
}

/// A query from YAML, whose `query_keys` are looked up by `field`. Empty if it has neither words nor an embedding.
std::optional<Case> read_case(Store& store, const std::function<bench::Value(const char*)>& field) {
  Case made;
  Query& query = made.query;
  query.text = field("query").value_or("");
  made.name = '"' + query.text + '"';
  query.embedding = list_of<float>(field("embedding"));
  if (field("embedding") && query.embedding.size() != Corpus::dimensions)
    field("embedding").reject("must be 384 numbers");
  if (const auto like = field("like")) {
    if (field("embedding")) like.reject("cannot be combined with \"embedding\"");
    made.name += " like " + like.as<std::string>();
    try {
      query.embedding = store.get(like.as<std::string>()).embedding;
    } catch (const NotFound&) {
      like.reject("must be the id of an entity, such as entity-42");
    }
  }
  query.filter = {if_set<std::string>(field("type")), if_set<std::string>(field("platform")),
                  if_set<std::int64_t>(field("since")), if_set<std::int64_t>(field("until"))};
  query.limit = result_limit(field("limit"));
  for (const auto& id : list_of<std::string>(field("expected_ids"))) made.relevant[id] = 1;
  made.must_return = list_of<std::string>(field("must_return_ids"));
  return query.text.empty() && query.embedding.empty() ? std::nullopt : std::optional(made);
}

/// The parameter `queries`, or the one query that the scenario's own parameters make. Empty if there is neither.
std::vector<Case> configured_cases(bench::State& state, Store& store) {
  constexpr const char* incomplete = R"(needs "query", "like" or "embedding" beside it)";
  std::vector<Case> cases;
  if (auto single = read_case(store, [&](const char* key) { return state.param(key); })) cases.push_back(*single);
  for (const auto key : query_keys) {
    if (cases.empty() && state.param(key)) state.param(key).reject(incomplete);
  }
  const bench::Value list = state.param("queries");
  if (list && (!list.is_list() || list.size() == 0)) list.reject("must be a list of queries");
  for (const bench::Value item : list) {
    const auto one = read_case(store, [&](const char* key) { return item[key]; });
    for (const bench::Value field : item) {
      if (std::ranges::count(query_keys, field.key()) == 0) field.reject("is not a field of a query");
    }
    if (!one) item.reject(R"(has an entry with no "query", "like" or "embedding")");
    cases.push_back(*one);
  }
  return cases;
}

template <Workload workload>
std::vector<Case> generated_cases(const Fixture& fixture) {
  const auto answers = fixture.answers(workload);
  std::vector<Case> cases;
  for (Query& query : queries_of(fixture.corpus, workload)) {
    const Ids& answer = answers.at(cases.size());
    cases.push_back({.query = std::move(query)});
    for (const auto& id : answer) cases.back().relevant[id] = 1;
  }
  return cases;
}

std::vector<Case> exact_cases(const Fixture& fixture) {
  return needle_cases(fixture.corpus);
}

/// Few, since each is asked once per round before the timing starts.
std::vector<Case> cold_cases(const Fixture& fixture) {
  auto cases = generated_cases<Workload::common_term>(fixture);
  cases.resize(5);
  return cases;
}

std::vector<Case> example_case(const Fixture& fixture) {
  const std::string id = Corpus::id(42);
  return {{"the example", {Corpus::needle(42), fixture.corpus.entity(42).embedding}, {{id, 1}}, {id}}};
}

enum class Connection { warm, cold };

void add_search(const char* name, const char* description, std::vector<Case> (*generate)(const Fixture&),
                Connection connection = Connection::warm) {
  const auto run = [=](bench::State& state) {
    const Fixture fixture(state);
    Store store(fixture.file, Access::read);
    std::vector<Case> cases = configured_cases(state, store);
    const bool generated = cases.empty();
    if (generated) cases = generate(fixture);
    const int ef = hnsw_ef(state);
    for (Case& one : cases) one.query.ef = ef;

    const auto quality = measure_cases(state, cases, [&](const Query& query) {
      return ids_of(connection == Connection::warm ? store.search(query)
                                                   : Store(fixture.file, Access::read).search(query));
    });
    // Single precision may swap two neighbours that all but tie.
    if (generated && fixture.mode != VectorMode::hnsw) {
      state.check(quality.recall >= 0.99, "an exact search agrees with the ground truth");
    }
  };
  bench::add(name, run).describe(description);
}

BENCH_REGISTER {
  add_search("search.exact", "Find the one entity with a rare word; 64 queries, 10,000 entities; warm", exact_cases);
  add_search("search.semantic_sparse", "Search by meaning, with no word to match; 60 queries, 10,000 entities; warm",
             generated_cases<Workload::semantic>);
  add_search("search.common_term", "Hybrid search with a very common word; 20 queries, 10,000 entities; warm",
             generated_cases<Workload::common_term>);
  add_search("retrieval.filtered_documents",
             "Find similar documents of one platform and half-year; 60 queries, 10,000 entities; warm",
             generated_cases<Workload::filtered>);
  add_search("search.cold_first_query",
             "Open the store and ask one hybrid query; 5 queries, 10,000 entities; cold store, warm file cache",
             cold_cases, Connection::cold);
  add_search("search.query", "Your own queries and expected ids, from the config; 10,000 entities; warm", example_case);
}

BENCH_SCENARIO("graph.high_degree_traversal", state,
               "Explore two steps, through a hub of 1,200 edges; 32 starts, 10,000 entities; warm") {
  const Fixture fixture(state);
  Store store(fixture.file, Access::read);
  const Ids starts = traversal_starts();
  const std::vector<Ids> truth = fixture.reached();
  bool right = true;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    Ids reached;
    for (const Reached& one : store.traverse(starts[i], traversal_depth)) reached.push_back(one.id);
    std::ranges::sort(reached);
    right = right && reached == truth.at(i);
  }
  Rotation rotation(state, starts.size());
  for (auto _ : state) {
    const std::size_t i = rotation.next();
    right = store.traverse(starts[i], traversal_depth).size() == truth[i].size() && right;
  }
  state.check(right, "each traversal reaches the right entities");
}

BENCH_SCENARIO("ingestion.batch_25", state, "Commit and index 25 new entities; a copy of 10,000 entities; warm") {
  const Fixture fixture(state);
  const std::filesystem::path copy = state.scratch_dir() + "/copy";
  std::filesystem::copy(fixture.directory, copy);
  Store store(copy / std::filesystem::path(fixture.file).filename(), Access::write);

  int next = fixture.corpus.size();
  const auto new_batch = [&] {
    std::vector<Entity> batch;
    while (batch.size() < 25) batch.push_back(fixture.corpus.entity(next++));
    return batch;
  };
  store.upsert(new_batch());  // Loads the index, and flushes the copy to disk.
  for (const auto& batch : state.fresh(new_batch)) store.upsert(batch);
  state.items_per_op(25);

  const Ids last{Corpus::id(next - 1)};
  state.check(store.size() == next, "every entity is stored");
  state.check(ids_of(store.search({Corpus::needle(next - 1)})) == last, "a new entity is found by its words");
  state.check(ids_of(store.search({.embedding = store.get(last[0]).embedding, .limit = 1, .ef = 1000})) == last,
              "a new entity is found by its embedding");
}

}  // namespace
}  // namespace retrieval
