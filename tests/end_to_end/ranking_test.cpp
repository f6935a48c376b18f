#include "end_to_end/session.hpp"

namespace {

/// Returns "1 a, 2 b" for one of the document's rankings.
std::string format_ranks(const test::JsonOutput& answer, std::size_t index = 0) {
  INFO(answer.out << answer.err);
  host::Names entries;
  for (const host::Value& entry : answer.json["rankings"].items.at(index)["entries"].items)
    entries.push_back(entry["rank"].spelling() + " " + entry["name"].text);
  return host::join(entries);
}

}  // namespace

TEST_CASE("rank orders plugins, directories and recorded runs, with ties") {
  const test::Session session;
  std::filesystem::create_directory(session / "slow");
  std::filesystem::copy(test::get_fixture_path("ranked_3"), session / "slow/suite.so");
  std::filesystem::copy(test::get_fixture_path("ranked_1"), session / "fast.so");
  REQUIRE(session.run_text({"run", "fast.so", "--label", "v1"}).status == 0);

  const auto ranked = session.run_json({"rank", "slow", "fast.so", "v1", "--filter", "compress"});
  CHECK(ranked.status == 0);
  CHECK(format_ranks(ranked) == "1 fast.so, 1 v1, 3 slow");
  const host::Value& slowest = ranked.json["rankings"].items.at(0)["entries"].items.at(2);
  CHECK(slowest["value"].get_number() == Approx(6e6));
  CHECK(slowest["ratio"].get_number() == Approx(3));
  CHECK(slowest["low"].get_number() == Approx(3).epsilon(0.01));
}

TEST_CASE("a ranking is recorded, shown, exported and reported, and is never a baseline") {
  const test::Session session;
  const std::string plugin = test::get_fixture_path("ranked_1");
  REQUIRE(session.run_text({"run", plugin}).status == 0);
  const auto ranked = session.run_json({"rank", plugin, "--filter", "compress", "--vary", "level=9,1,3"});
  const std::string expected = "1 level=1, 2 level=3, 3 level=9";
  CHECK(format_ranks(ranked) == expected);
  CHECK(format_ranks(session.run_json({"show"})) == expected);
  REQUIRE(session.run_text({"export", "--output", "ranking.json"}).status == 0);
  CHECK(format_ranks(session.run_json({"show", "ranking.json"})) == expected);
  CHECK_THAT(session.run_text({"show", "--format", "csv"}).out, ContainsSubstring("level=9,3,"));
  REQUIRE(session.run_text({"report", "--output", "report.html"}).status == 0);
  CHECK_THAT(test::read_file(session / "report.html"), ContainsSubstring(R"("name":"level=9","rank":3)"));

  CHECK(session.run_json({"run", plugin, "--against", "latest"}).json["comparison"]["base"]["run"].get_number() == 1);
  CHECK_THAT(session.run_text({"compare", "2", "3"}).err, ContainsSubstring("run 2 is a ranking"));
}

TEST_CASE("a wrong answer is not ranked, and fails the run") {
  const test::Session session;
  const auto ranked =
      session.run_json({"rank", test::get_fixture_path("ranked_1"), "--filter", "compress", "--vary", "level=0,1,2"});
  CHECK(ranked.status == 1);
  CHECK(format_ranks(ranked) == "1 level=1, 2 level=2");
  CHECK(ranked.json["rankings"].items.at(0)["unranked"].items.at(0)["name"].text == "level=0");
}

TEST_CASE("scenarios are ranked at each swept value, and the change of winner is named") {
  const test::Session session;
  const std::string config = session.write_config(
      "ranked_1",
      "sampling: {}\nscenarios: [{match: 'map/*', sweep: {size: [1, 10, 100]}, budgets: {time: {max: 20ms}}}]");
  const auto ranked = session.run_json({"rank", config, "--among", "map/*"});
  CHECK(ranked.status == 0);
  CHECK(format_ranks(ranked, 1) == "1 map/linear, 2 map/constant");
  CHECK(format_ranks(ranked, 2) == "1 map/constant, 2 map/linear");
  CHECK_THAT(session.run_text({"show"}).out,
             ContainsSubstring("the winner changes from map/linear to map/constant between size=10 and size=100"));
}

TEST_CASE("rank rejects what it cannot rank, and records nothing") {
  const test::Session session;
  const std::string plugin = test::get_fixture_path("ranked_1");
  const auto [arguments, message] = GENERATE_COPY(table<test::Arguments, std::string>({
      {{"rank", plugin}, "at least 2 builds"},
      {{"rank", plugin, plugin}, "named twice"},
      {{"rank", plugin, "--vary", "level=1"}, "at least 2 values"},
      {{"rank", plugin, "--vary", "levle=1,2"}, "did you mean \"level\""},
      {{"rank", plugin, "--among", "compress"}, "at least 2 scenarios"},
      {{"rank", plugin, test::get_fixture_path("checksum")}, "common to two entries"},
  }));
  const auto rejected = session.run_text(arguments);
  CHECK(rejected.status == 2);
  CHECK_THAT(rejected.err, ContainsSubstring(message));
  CHECK(session.run_text({"show"}).status == 2);
}
