// The retrieval plugin, through the real host.

#include "end_to_end/session.hpp"
#include "json/json.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

namespace {

test::ProcessResult run_config(const test::TempDir& directory, const std::string& yaml, test::Arguments more = {},
                               const test::Variables& variables = {}) {
  const std::string head = "plugins: [retrieval]\nsampling: {warmup: 0ms, time: 5ms, min_rounds: 1}\n";
  more.insert(more.begin(), {"run", directory.write("config.yaml", head + yaml), "--output", "result.json"});
  return test::run_bench_host(directory, more, variables);
}

host::Value document(const test::TempDir& directory) {
  return host::parse_json(test::read_file(directory / "result.json"));
}

double metric(const test::TempDir& directory, const char* name) {
  return document(directory)["results"].items.at(0)["metrics"][name]["value"].number_or_nan();
}

std::string verdict(const test::TempDir& directory, const std::string& name) {
  const host::Value changes = document(directory)["comparison"]["changes"];
  for (const auto& change : changes.items) {
    if (change["metric"].text == name) return change["verdict"].text;
  }
  return "absent";
}

std::string own_query(const std::string& params) {
  return "include: [mine]\nscenarios: [{match: search.query, name: mine, params: {entities: 500, " + params + "}}]";
}

}  // namespace

TEST_CASE("every scenario of the shipped config passes its own checks") {
  const test::TempDir directory;
  const auto run = run_config(directory, "extends: " + test::get_source_path("configs/retrieval.yaml"),
                              {"--set", "entities=500"}, {{"BEIR_DATASET", ""}});
  INFO(run.out << run.err);
  REQUIRE(run.status == 0);
  const host::Value results = document(directory)["results"];
  CHECK(results.items.size() == 16);
  for (const auto& result : results.items) {
    CHECK(result["status"].text == (result["scenario"].text == "search.dataset" ? "skipped" : "ok"));
  }
}

TEST_CASE("a lower ef is faster, and fails the gate on recall") {
  SKIP_UNLESS(test::sanitizer != "thread", "checking the order of hnswlib's locks takes minutes");
  const test::TempDir directory;
  const auto config = directory.write("config.yaml", R"(
plugins: [retrieval]
include: [search.semantic_sparse]
scenarios: [{match: "*", params: {entities: 3000, vector_mode: hnsw, ef: 10}, sampling: {warmup: 10ms}}])");
  const auto run =
      test::run_bench_host(directory, {"run", config, "--against-set", "ef=1000", "--output", "result.json"});
  INFO(run.out << run.err);
  CHECK(run.status == 1);
  CHECK(verdict(directory, "time") == "improved");
  CHECK(verdict(directory, "recall") == "regressed");
}

TEST_CASE("a query in YAML is scored, and a lost must-return id is named") {
  const test::TempDir directory;
  const auto run = run_config(directory, own_query(R"(queries: [
      {query: needle7, expected_ids: [entity-7, entity-8], must_return_ids: [entity-7, entity-8]},
      {like: entity-9, limit: 1, expected_ids: [entity-9]}])"));
  INFO(run.err);
  CHECK(run.status == 1);
  CHECK_THAT(run.out, ContainsSubstring("\"needle7\" lost entity-8"));
  CHECK(metric(directory, "recall") == 0.75);
  CHECK(metric(directory, "mrr") == 1);
}

TEST_CASE("a mistake in a query is refused, with its location") {
  const auto [params, message] = GENERATE(table<std::string, std::string>({
      {"vector_mode: numpy", "must be flat, sqlite-vec or hnsw"},
      {"like: nobody", "must be the id of an entity"},
      {"must_return_ids: [entity-1]", "needs \"query\""},
      {"queries: [{query: a, expected: [b]}]", "\"expected\", which is not a field"},
  }));
  const test::TempDir directory;
  const auto run = run_config(directory, own_query(params));
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring(message) && ContainsSubstring("config.yaml:4"));
}

TEST_CASE("runs on another corpus or vector mode are incomparable") {
  const test::TempDir directory;
  const std::string change = GENERATE("seed=2", "vector_mode=hnsw");
  REQUIRE(run_config(directory, own_query("query: needle1")).status == 0);
  REQUIRE(run_config(directory, own_query("query: needle1"), {"--set", change}).status == 0);
  const auto comparison = test::run_bench_host(directory, {"compare", "1", "2"});
  CHECK(comparison.status == 1);
  CHECK_THAT(comparison.out, ContainsSubstring("incomparable"));
}

TEST_CASE("a mode that is not available is an error") {
  const test::TempDir directory;
  const auto run =
      run_config(directory, own_query("vector_mode: sqlite-vec"), {}, {{"SQLITE_VEC_PATH", directory / "no.so"}});
  CHECK(run.status == 3);
  CHECK_THAT(run.out, ContainsSubstring("run tools/install-sqlite-vec"));
}

TEST_CASE("a dataset beside the config is scored at its limit, and a bad line is refused") {
  const test::TempDir directory;
  const std::string corpus = "{\"_id\": \"a\", \"text\": \"red fox\"}\n{\"_id\": \"b\", \"text\": \"red\"}\n";
  directory.write("set/corpus.jsonl", corpus);
  directory.write("set/queries.jsonl", R"({"_id": "q", "text": "Red foxes?"})");
  directory.write("set/qrels/test.tsv", "query-id\tcorpus-id\tscore\nq\ta\t1\nq\tb\t2\n");
  const std::string yaml = "include: [search.dataset]\nscenarios: [{match: '*', params: {dataset: set, limit: 1}}]";
  REQUIRE(run_config(directory, yaml).status == 0);
  CHECK(metric(directory, "recall") == 0.5);
  CHECK(metric(directory, "ndcg") == 0.5);

  directory.write("set/qrels/test.tsv", "q\ta\t1\nq\tB\t2\n");
  CHECK_THAT(run_config(directory, yaml).out, ContainsSubstring("lacks 1 of the relevant documents, such as \"B\""));

  directory.write("set/corpus.jsonl", corpus + "{oops}\n");
  const auto refused = run_config(directory, yaml);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, ContainsSubstring("corpus.jsonl:3: "));
}
