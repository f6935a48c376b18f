#include <bench/retrieval.hpp>
#include <random>

#include "support/catch.hpp"

using namespace bench::retrieval;
using DocumentIds = std::vector<std::string>;

TEST_CASE("a repeated id counts once") {
  const Scores scores = score(DocumentIds{"A", "A"}, DocumentIds{"A", "B", "B"});
  CHECK(scores.recall == 0.5);
  CHECK(scores.reciprocal_rank == 1);
  CHECK(scores.ndcg == Approx(1 / (1 + 1 / std::log2(3))));
}

TEST_CASE("grades are gains, and only the first k count") {
  const std::map<int, int> grades{{1, 3}, {2, 1}, {3, 0}, {4, 2}};
  const Scores scores = score(std::vector{3, 2, 1, 4}, grades, 3);
  CHECK(scores.recall == Approx(2.0 / 3));
  CHECK(scores.reciprocal_rank == 0.5);
  CHECK(scores.ndcg == Approx((1 / std::log2(3) + 1.5) / (3 + 2 / std::log2(3) + 0.5)));
  CHECK(score(std::vector{3, 2}, grades, 1).reciprocal_rank == 0);
}

TEST_CASE("a query with nothing relevant has no score, and stays out of the mean") {
  CHECK(std::isnan(score(DocumentIds{"A"}, DocumentIds{}).recall));
  Quality quality;
  quality.add(DocumentIds{"A"}, DocumentIds{});
  quality.add(DocumentIds{"A"}, std::array{"A"});
  quality.add(DocumentIds{}, DocumentIds{"A"});
  CHECK(quality.mean().recall == 0.5);
}

TEST_CASE("lost ids are named once each") {
  CHECK(missing(std::array{"A", "B", "C"}, DocumentIds{"D", "C", "A", "D"}, 2) == DocumentIds{"D", "C"});
}

TEST_CASE("scores lie from 0 to 1, and moving a relevant id up never lowers one") {
  std::mt19937 random(1);
  const std::set<unsigned> relevant{0, 1, 2};
  for (int round = 0; round < 300; ++round) {
    std::vector<unsigned> returned(8);
    for (auto& id : returned) id = random() % 7;
    const Scores before = score(returned, relevant, 5);
    const std::size_t index = 1 + random() % 7;
    if (!relevant.contains(returned[index - 1])) std::swap(returned[index - 1], returned[index]);
    const Scores after = score(returned, relevant, 5);
    for (const auto measure : {&Scores::recall, &Scores::reciprocal_rank, &Scores::ndcg}) {
      REQUIRE((0 <= before.*measure && before.*measure <= after.*measure && after.*measure <= 1));
    }
  }
}
