#include <bench/retrieval.hpp>

#include "retrieval/corpus/workloads.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace retrieval;

TEST_CASE("a seed always gives the same bytes") {
  // A new digest makes every stored result incomparable, so change the generator only on purpose.
  CHECK(ground_truth(Corpus(500, 1)).digest == "97b96237a7da285a");
  CHECK(Corpus(500, 2).entity(7).text != Corpus(500, 1).entity(7).text);
}

TEST_CASE("the corpus has its stated shape") {
  const Corpus corpus(1'500, 1);
  std::set<std::ptrdiff_t> lengths;
  int documents = 0;
  for (int index = 0; index < corpus.size(); ++index) {
    const Entity entity = corpus.entity(index);
    lengths.insert(std::ranges::count(entity.text, ' ') + 1);
    documents += entity.summary.type == "document" ? 1 : 0;
  }
  CHECK(lengths == std::set<std::ptrdiff_t>{32, 192, 1024});
  CHECK(documents == 500);
  const Ids edges = corpus.entity(Corpus::hub).edges;
  CHECK(std::set(edges.begin(), edges.end()).size() == 1'200);
}

TEST_CASE("exact search gives the ground truth, and HNSW comes close") {
  const Corpus corpus(2'000, 7);
  static const GroundTruth truth = ground_truth(corpus);
  const VectorMode mode = GENERATE(VectorMode::flat, VectorMode::hnsw, VectorMode::sqlite_vec);
  SKIP_UNLESS(mode != VectorMode::sqlite_vec || std::getenv("SQLITE_VEC_PATH"), "SQLITE_VEC_PATH is not set");
  const test::TempDir directory;
  corpus.build(directory / "store", mode);
  Store store(directory / "store", sqlite::Access::read);

  for (const Workload workload : {Workload::semantic, Workload::common_term, Workload::filtered}) {
    CAPTURE(name_of(mode), workload);
    const auto& expected = truth.answers.at(static_cast<std::size_t>(workload));
    std::vector<Ids> answers;
    bench::retrieval::Quality quality;
    for (const Query& query : queries_of(corpus, workload)) {
      answers.push_back(ids_of(store.search(query)));
      quality.add(answers.back(), expected.at(answers.size() - 1));
    }
    CHECK(quality.mean().recall >= 0.95);
    if (mode != VectorMode::hnsw) CHECK(answers == expected);
  }

  // A wide filter, which HNSW answers from its graph.
  const auto hits = store.search({.embedding = corpus.probe(1), .filter = {.type = "task"}, .limit = 5});
  CHECK(std::ranges::count(hits, "task", [](const Hit& hit) { return hit.summary.type; }) == 5);
}
