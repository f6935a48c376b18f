#include "retrieval/store/store.hpp"

#include <cmath>
#include <cstdlib>

#include "retrieval/store/dot.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace retrieval;
using sqlite::Access;

namespace {

std::vector<Entity> animals() {
  return {{{"cat", "document", "wiki", 10, "Cats"}, "small hunters, running at night", {1, 0, 0}, {"dog", "owl"}},
          {{"dog", "message", "chat", 20, "Dogs"}, "dogs run and run, and bark", {8, 6, 0}, {"cat", "elk"}},
          {{"owl", "document", "chat", 30, "Owls"}, "hunters of the café roof", {0, 1, 0}, {"elk"}},
          {{"elk", "document", "wiki", 40, "Elks"}, "large grazers", {-1, 0, 1}, {"ghost"}}};
}

struct Zoo {
  explicit Zoo(VectorMode mode = VectorMode::flat) : store(file, Layout{mode, 3}) { store.upsert(animals()); }
  Ids find(const Query& query) { return ids_of(store.search(query)); }

  test::TempDir directory;
  std::string file = directory / "zoo.sqlite";
  Store store;
};

}  // namespace

#define FOR_EACH_MODE(zoo)                                                                                     \
  const VectorMode mode = GENERATE(VectorMode::flat, VectorMode::hnsw, VectorMode::sqlite_vec);                \
  CAPTURE(name_of(mode));                                                                                      \
  SKIP_UNLESS(mode != VectorMode::sqlite_vec || std::getenv("SQLITE_VEC_PATH"), "SQLITE_VEC_PATH is not set"); \
  Zoo zoo(mode)  // NOLINT(bugprone-macro-parentheses): a name

TEST_CASE("words match by stem, and nothing in them is syntax") {
  Zoo zoo;
  CHECK(zoo.find({"RUNS"}) == Ids{"dog", "cat"});
  CHECK(zoo.find({"CAFÉ"}) == Ids{"owl"});
  CHECK(zoo.find({"title:grazers* NOT \"(bark"}) == Ids{"elk", "dog"});
  CHECK(zoo.find({"\"' -- ^"}).empty());
  CHECK(zoo.find({"\xff\xfe …"}).empty());
  CHECK(zoo.find({.text = "hunters", .filter = {.platform = "chat"}}) == Ids{"owl"});

  std::string many = "bark";
  for (int i = 1; i < 1024; ++i) many += " w" + std::to_string(i);
  CHECK(zoo.find({many}) == Ids{"dog"});
  CHECK_THROWS_WITH(zoo.find({many + " more"}), ContainsSubstring("at most 1024"));
}

TEST_CASE("embeddings rank by cosine, within the filter") {
  FOR_EACH_MODE(zoo);
  const auto hits = zoo.store.search({.embedding = {5, 0, 0}, .limit = 3});
  REQUIRE(ids_of(hits) == Ids{"cat", "dog", "owl"});
  CHECK(hits[1].score == Approx(0.8));
  const auto among = [&](const Filter& filter) { return zoo.find({.embedding = {1, 0, 0}, .filter = filter}); };
  CHECK(among({.type = "document", .platform = "wiki"}) == Ids{"cat", "elk"});
  CHECK(among({.since = 20, .until = 40}) == Ids{"dog", "owl"});
  CHECK(among({.type = "' OR 1 --"}).empty());
}

TEST_CASE("a hybrid search adds reciprocal ranks") {
  FOR_EACH_MODE(zoo);
  const auto hits = zoo.store.search({"grazers", {1, 0, 0}});
  REQUIRE(ids_of(hits) == Ids{"elk", "cat", "dog", "owl"});
  CHECK(hits[0].score == Approx(1.0 / 61 + 1.0 / 64));
  CHECK(hits[1].score == Approx(1.0 / 61));
}

TEST_CASE("an upsert replaces words, embedding and edges, for every connection") {
  FOR_EACH_MODE(zoo);
  zoo.store.save_index();
  Store earlier(zoo.file, Access::read);
  REQUIRE(ids_of(earlier.search({.embedding = {0, 0, 1}, .limit = 1})) == Ids{"elk"});
  zoo.store.upsert(std::vector<Entity>{{{"cat"}, "draft", {0, 1, 0}, {"dog"}}, {{"cat"}, "purrs", {0, 0, 1}, {"elk"}}});

  Store later(zoo.file, Access::read);
  for (Store* store : {&zoo.store, &earlier, &later}) {
    CHECK(store->size() == 4);
    CHECK(ids_of(store->search({"purrs"})) == Ids{"cat"});
    CHECK(store->search({"night draft cats"}).empty());
    CHECK(ids_of(store->search({.embedding = {0, 0, 1}, .limit = 2})) == Ids{"cat", "elk"});
    CHECK(store->get("cat").edges == Ids{"elk"});
  }
  CHECK_NOTHROW(sqlite::Database(zoo.file, Access::write)
                    .run_statement("INSERT INTO words(words, rank) VALUES ('integrity-check', 1)"));
}

TEST_CASE("a batch with one bad entity changes nothing") {
  FOR_EACH_MODE(zoo);
  const Embedding bad = GENERATE(Embedding{1, 2}, Embedding{0, 0, 0}, Embedding{1, NAN, 0});
  CHECK_THROWS_WITH(zoo.store.upsert(std::vector<Entity>{{{"ant"}, "tiny", {0, 0, 1}}, {{"bee"}, "", bad}}),
                    ContainsSubstring("embedding of bee"));
  CHECK(zoo.find({"tiny", {0, 0, 1}}).size() == 4);
  CHECK_THROWS_AS(zoo.store.get("ant"), NotFound);
}

TEST_CASE("a traversal is breadth first, and survives cycles") {
  Zoo zoo;
  const auto walk = [&](int depth) {
    std::string text;
    for (const auto& [id, steps] : zoo.store.traverse("cat", depth)) text += id + std::to_string(steps) + " ";
    return text;
  };
  CHECK(walk(1) == "dog1 owl1 ");
  CHECK(walk(9) == "dog1 owl1 elk2 ghost3 ");
  CHECK_THROWS_AS(zoo.store.traverse("ghost", 1), NotFound);
}

TEST_CASE("a saved graph that is damaged is an error, and one that is absent is built again") {
  Zoo zoo(VectorMode::hnsw);
  zoo.store.save_index();
  const std::string graph = test::read_file(zoo.file + ".hnsw");
  const auto nearest = [&] {
    return ids_of(Store(zoo.file, Access::read).search({.embedding = {0, 1, 0}, .limit = 1}));
  };
  zoo.directory.write("zoo.sqlite.hnsw", graph.substr(0, GENERATE(0, 200)));
  CHECK_THROWS_WITH(nearest(), ContainsSubstring("zoo.sqlite.hnsw"));
  std::filesystem::remove(zoo.file + ".hnsw");
  CHECK(nearest() == Ids{"owl"});
}

TEST_CASE("flat search tells apart neighbours that differ only in their lower bits") {
  const test::TempDir directory;
  const std::size_t dimensions = GENERATE(2, 37, 384);
  Store store(directory / "store", Layout{VectorMode::flat, dimensions});
  std::vector<Entity> entities;
  for (int i = 0; i < 300; ++i) {
    entities.push_back({.summary = {std::to_string(i)}, .embedding = Embedding(dimensions, 1)});
    entities.back().embedding.back() += 1e-4F * static_cast<float>(i);
  }
  store.upsert(entities);
  Embedding last_axis(dimensions);
  last_axis.back() = 1;
  CHECK(ids_of(store.search({.embedding = last_axis, .limit = 3})) == Ids{"299", "298", "297"});
}

TEST_CASE("the vectorised dot product is right at every length") {
  std::vector<float> values{1};
  for (int size = 0; size < 150; ++size) {
    REQUIRE(dot(values.data(), values.data() + 1, size) == static_cast<float>(size * (size + 1) * (size + 2)) / 3);
    values.push_back(values.back() + 1);
  }
}
