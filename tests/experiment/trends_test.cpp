#include "experiment/trends.hpp"

#include "analysis/fake_runs.hpp"
#include "experiment/run_writer.hpp"
#include "report/history_reports.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace host;
using test::make_fake_result;

namespace {

struct Recorded {
  test::TempDir directory;
  History history{directory / "history.sqlite", History::Access::create};
  int count = 0;

  void add(Run run, const std::string& cpu = "A") {
    run.started_ms = ++count;
    run.uuid = std::to_string(count);
    run.commit = "commit" + run.uuid;
    run.environment.set("cpu", cpu);
    RunWriter(history, run, {}).close(evaluate(run, run.policy));
  }

  void add_sized(const std::string& config, const std::string& entries, double time_ns) {
    Run run = test::make_fake_run({make_fake_result("a", time_ns)});
    run.name = config;
    run.get_results()[0].metadata.params = {{"entries", entries}};
    add(run);
  }
};

}  // namespace

TEST_CASE("each kind of machine has its own trend, with its change points and their commits") {
  Recorded recorded;
  for (int i = 0; i < 8; ++i) {
    recorded.add(test::make_fake_run({make_fake_result("a", i < 4 ? 100 : 130), make_fake_result("b", 5)}));
    recorded.add(test::make_fake_run({make_fake_result("a", 900)}), "B");
  }
  const Trends all = read_trends(recorded.history, {{"a"}});
  REQUIRE(all.trends.size() == 2);
  CHECK(all.trends[1].change_points.empty());
  const Value point = serialize_trend(all, all.trends[0])["change_points"].items.at(0);
  CHECK(point["change"].get_number() == Approx(0.3));
  CHECK(point["commit_range"].text == "commit7..commit9");
  CHECK(point["verdict"].text == "regressed");
  CHECK_THAT(render_table(make_trends_report(all).page(), false), ContainsSubstring("▁▁▁▁│████"));
  CHECK_THROWS_WITH(read_trends(recorded.history, {{"aa"}}), ContainsSubstring("did you mean \"a\""));
}

TEST_CASE("another workload is no regression in a trend") {
  Recorded recorded;
  for (int i = 0; i < 8; ++i) {
    recorded.add_sized("nightly", i < 4 ? "100" : "200", i < 4 ? 100 : 200);
    recorded.add_sized("smoke", "1", 1);
  }
  recorded.add_sized("renamed", "1", 1);
  const Trends all = read_trends(recorded.history, {});
  REQUIRE(all.trends.size() == 2);
  CHECK(all.trends[0].change_points.at(0).verdict == Verdict::incomparable);
  CHECK(all.trends[0].change_points.at(0).message == "entries is 200, and was 100");
  CHECK(all.trends[1].values.size() == 9);
}

TEST_CASE("paired ratios give one trend across machines, against one anchor or along a chain") {
  const bool chained = GENERATE(false, true);
  Recorded recorded;
  recorded.add(test::make_fake_run({make_fake_result("a", 100)}));
  const auto cost = [](int run) { return run < 6 ? 100.0 : 120.0; };
  for (int number = 2; number <= 9; ++number) {
    const int base = chained ? number - 1 : 1;
    Run run = test::make_paired_run({make_fake_result("a", number * cost(base))},
                                    {make_fake_result("a", number * cost(number))});
    run.find_baseline()->uuid = std::to_string(base);
    run.find_baseline()->description = "run " + run.find_baseline()->uuid;
    recorded.add(run, "CPU " + std::to_string(number));
  }
  const Trends all = read_trends(recorded.history, {.relative = true});
  REQUIRE(all.trends.size() == 1);
  CHECK(all.trends[0].group == "run 1");
  CHECK(all.trends[0].values.back() == Approx(1.2));
  CHECK(all.get_run(all.trends[0], all.trends[0].change_points.at(0).index).id == 6);
}
