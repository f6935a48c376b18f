#include "retrieval/corpus/beir.hpp"

#include <bench/retrieval.hpp>
#include <random>

#include "support/catch.hpp"
#include "support/files.hpp"

using namespace retrieval;

namespace {

using Files = std::map<std::string, std::string>;

Files clean_files() {
  return {{"corpus.jsonl",
           "{\"_id\": \"a\", \"title\": \"Tides\", \"text\": \"the moon\", \"embedding\": [1, 0]}\n"
           "{\"_id\": 2, \"text\": \"lunar craters\", \"embedding\": [0, 0.5]}\n"},
          {"queries.jsonl",
           "{\"_id\": \"q\", \"text\": \"moon\", \"embedding\": [0, 1]}\n"
           "{\"_id\": \"unjudged\", \"text\": \"sun\", \"embedding\": [1, 1]}\n"},
          {"qrels/test.tsv", "query-id\tcorpus-id\tscore\nq\ta\t1\nq\t2\t1\n"}};
}

bench::retrieval::Scores evaluate(const Dataset& dataset) {
  const test::TempDir directory;
  dataset.build(directory / "store", VectorMode::flat);
  Store store(directory / "store", sqlite::Access::read);
  bench::retrieval::Quality quality;
  for (const auto& [query, grades] : dataset.queries(store.layout().dimensions)) {
    quality.add(ids_of(store.search(query)), grades, 10);
  }
  return quality.mean();
}

double recall(const Files& files, bool use_embeddings = true) {
  const test::TempDir directory;
  for (const auto& [name, content] : files) directory.write(name, content);
  return evaluate({directory.path(), "test", use_embeddings}).recall;
}

}  // namespace

TEST_CASE("Cranfield gives its reference values") {
  const auto directory = test::find_external_data("retrieval/cranfield");
  SKIP_UNLESS(directory, "the Cranfield collection is absent");
  const auto scores = evaluate({*directory});
  CHECK(scores.ndcg == Approx(0.361140).margin(1e-6));
  CHECK(scores.recall == Approx(0.390874).margin(1e-6));
  CHECK(scores.reciprocal_rank == Approx(0.514887).margin(1e-6));
}

TEST_CASE("embeddings find what words miss") {
  CHECK(recall(clean_files()) == 1);
  CHECK(recall(clean_files(), false) == 0.5);
}

TEST_CASE("files as Windows saves them, or with no header, read the same") {
  Files files = clean_files();
  if (GENERATE(false, true)) files["qrels/test.tsv"] = "q\ta\t1.0\nq\t2\t1\n";
  for (auto& [name, content] : files) {
    content.pop_back();
    content = "\xEF\xBB\xBF" + content.replace(content.find('\n'), 1, "\r\n\r\n");
  }
  CHECK(recall(files, false) == 0.5);
}

TEST_CASE("a malformed line is reported with its number") {
  const auto [file, line, message] = GENERATE(table<std::string, std::string, std::string>({
      {"corpus.jsonl", R"({"_id": "c", )", ":3: parse error at column 13"},
      {"corpus.jsonl", "[1]", ":3: it is not a JSON object"},
      {"queries.jsonl", "{\"_id\": \"caf\xE9\"}", ":3: this is not UTF-8 text"},
      {"corpus.jsonl", R"({"_id": "c"})", ":3: \"text\" must be a string"},
      {"corpus.jsonl", R"({"_id": "a", "text": ""})", ":3: the id \"a\" is empty or repeated"},
      {"corpus.jsonl", R"({"_id": "c", "text": ""})", ":3: the embedding of this document has 0 dimensions"},
      {"queries.jsonl", R"({"_id": "r", "text": "", "embedding": ["1"]})", ":3: \"embedding\" must be a list"},
      {"qrels/test.tsv", "q a 1", ":4: expected query-id, corpus-id and score"},
      {"qrels/test.tsv", "q\tb\t1.5", ":4: the score \"1.5\" is not a whole number"},
      {"qrels/test.tsv", "r\ta\t1", ":4: queries.jsonl has no query \"r\""},
      {"qrels/test.tsv", "q\ta\t2", ":4: an earlier line"},
  }));
  Files files = clean_files();
  files[file] += line;
  CHECK_THROWS_WITH(recall(files), ContainsSubstring(file + message));
  files.erase(file);
  CHECK_THROWS_WITH(recall(files), ContainsSubstring(file + ": No such file"));
}

TEST_CASE("judgments with their columns in another order are refused") {
  Files files = clean_files();
  files["qrels/test.tsv"] = "query-id\tscore\tcorpus-id\nq\t1\t2\n";
  CHECK_THROWS_WITH(recall(files), ContainsSubstring("test.tsv:1: the header must be"));
}

TEST_CASE("a damaged dataset is read or refused, and nothing else") {
  std::mt19937 random(5);
  int refused = 0;
  for (int round = 0; round < 90; ++round) {
    Files files = clean_files();
    std::string& content = std::next(files.begin(), round % 3)->second;
    const char replacement = std::string_view("\t\n\"0[\\\xff ")[random() % 8];
    content[random() % content.size()] = replacement;
    try {
      const double found = recall(files);
      REQUIRE(found <= 1);
    } catch (const textio::InvalidInput&) {
      ++refused;
    }
  }
  CHECK(refused > 30);
}
