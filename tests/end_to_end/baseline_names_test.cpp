// Which run a name means. The plugin reports an exact metric, so no verdict depends on the clock.

#include "end_to_end/session.hpp"

using test::Session;

namespace {

/// Builds suite.so, whose scenarios `first` and `second` report `cost`.
void build_cost_suite(const Session& session, int cost, bool has_second = true) {
  const auto scenario = [cost](const std::string& name) {
    return "static void " + name + "(void*, const bench_host* host, bench_context* context) {" +
           R"(host->metric(context, "cost", )" + std::to_string(cost) + R"(, "", 0, BENCH_METRIC_EXACT); })" +
           "static const bench_scenario " + name + "_entry{sizeof(bench_scenario), BENCH_SHAPE_TRIAL, \"" + name +
           "\", nullptr, " + name + "};";
  };
  session.compile("suite", "#include <bench/abi.h>\n" + scenario("first") + scenario("second") +
                               "static const bench_scenario* all[]{&first_entry, &second_entry};"
                               "const bench_plugin* bench_plugin_entry(const bench_host*) {"
                               "static bench_plugin plugin{sizeof plugin, 1, nullptr, nullptr, nullptr, " +
                               (has_second ? "2" : "1") + ", all}; return &plugin; }");
  session.write("suite.yaml", "{plugins: [suite.so], sampling: {trials: 2}, thresholds: {time: off, p95: off}}");
}

std::string get_first_note(const test::JsonOutput& answer) {
  INFO(answer.err);
  return answer.json["comparison"]["notes"].items.at(0).text;
}

}  // namespace

TEST_CASE("a run that failed its comparison is not the baseline of a retry, unless it is named by number") {
  const Session session;
  build_cost_suite(session, 1);
  REQUIRE(session.run_text({"run", "suite.yaml", "--label", "main"}).status == 0);
  build_cost_suite(session, 3);
  REQUIRE(session.run_text({"run", "suite.yaml", "--against", "main", "--label", "main"}).status == 1);
  const auto by_label = session.run_json({"run", "suite.yaml", "--against", "main", "--label", "failed"});
  CHECK(by_label.status == 1);
  CHECK(get_first_note(by_label) == "The baseline \"main\" is run 1. Skipped: run 2 failed its own comparison.");

  const auto stored = session.run_json({"compare", "latest~1", "latest"});
  CHECK(stored.status == 1);
  CHECK(get_first_note(stored) == "The baseline \"latest~1\" is run 1. Skipped: run 2 failed its own comparison.");
  CHECK_THAT(session.run_text({"bisect", "main", "latest"}).err, ContainsSubstring("The baseline \"main\" is run 1."));
  CHECK_THAT(session.run_text({"compare", "latest", "1"}).err, ContainsSubstring("run 1 is the new side"));
  const auto only_failed = session.run_text({"run", "suite.yaml", "--against", "failed"});
  CHECK(only_failed.status == 2);
  CHECK_THAT(only_failed.err, ContainsSubstring("run 3 failed its own comparison"));

  CHECK(session.run_text({"run", "suite.yaml", "--against", "latest"}).status == 1);
  CHECK(session.run_text({"run", "suite.yaml", "--against", "2"}).status == 0);
}

TEST_CASE("a filtered run is the baseline only of its scenarios, and prune keeps the full run") {
  const Session session;
  build_cost_suite(session, 1);
  REQUIRE(session.run_text({"run", "suite.yaml"}).status == 0);
  REQUIRE(session.run_text({"run", "suite.yaml"}).status == 0);
  for (int count = 0; count < 2; ++count)
    REQUIRE(session.run_text({"run", "suite.yaml", "--filter", "first"}).status == 0);
  const auto pruned = session.run_json({"prune", "--keep", "2"}).json["runs"];
  REQUIRE(pruned.items.size() == 1);
  CHECK(pruned.items[0]["id"].get_number() == 1);
  CHECK(get_first_note(session.run_json({"run", "suite.yaml", "--filter", "first", "--against", "latest"})) ==
        "The baseline \"latest\" is run 4.");

  build_cost_suite(session, 1, false);
  const auto without_second = session.run_json({"run", "suite.yaml", "--against", "latest"});
  CHECK_THAT(get_first_note(without_second), ContainsSubstring("is run 2. Skipped: run 5 left out second"));
  CHECK(without_second.get_verdict("second") == "removed");
}

TEST_CASE("a name that is both a path and a run is rejected, unless it is qualified") {
  const Session session;
  build_cost_suite(session, 1);
  REQUIRE(session.run_text({"run", "suite.yaml", "--label", "release"}).status == 0);
  build_cost_suite(session, 3);
  const auto [name, qualified] = GENERATE(
      table<std::string, std::string>({{"release", "label:release"}, {"1", "run:1"}, {"latest", "run:latest"}}));
  session.write(name + "/suite.so", test::read_file(session / "suite.so"));
  const auto ambiguous = session.run_text({"run", "suite.yaml", "--against", name});
  CHECK(ambiguous.status == 2);
  CHECK_THAT(ambiguous.err, ContainsSubstring("write ./" + name + " or " + qualified));
  CHECK(session.run_text({"run", "suite.yaml", "--against", qualified}).status == 1);
  CHECK(session.run_text({"run", "suite.yaml", "--against", "./" + name}).status == 0);
}

TEST_CASE("compare rejects a config whose pattern or metric matches nothing") {
  const Session session;
  session.write("base.txt", "BenchmarkSort 10 100 ns/op 2 allocs/op\n");
  session.write("new.txt", "BenchmarkSort 10 100 ns/op 9 allocs/op\n");
  const auto compare = [&](const std::string& entry) {
    session.write("policy.yaml", "scenarios: [" + entry + "]");
    return session.run_text({"compare", "base.txt", "new.txt", "--config", "policy.yaml"});
  };
  const auto pattern = compare(R"({match: "*Srot*", thresholds: {allocs_per_op: 0%}})");
  CHECK(pattern.status == 2);
  CHECK_THAT(pattern.err, ContainsSubstring("policy.yaml:1:14: \"*Srot*\" matches no scenario"));
  const auto metric = compare(R"({match: "*Sort*", thresholds: {alocs_per_op: 0%}})");
  CHECK(metric.status == 2);
  CHECK_THAT(metric.err, ContainsSubstring("did you mean \"allocs_per_op\""));
  CHECK(compare(R"({match: "*Sort*", thresholds: {allocs_per_op: 0%}})").status == 1);
}

TEST_CASE("a config error that shows only after measuring records no run") {
  const Session session;
  for (const std::string& entry :
       test::Arguments{"budgets: {sise: {max: 1}}", "params: {step: 5}", "params: {steps: many}"}) {
    const auto run = session.run_text(
        {"run", session.write_config("valid", "include: [work]\nscenarios: [{match: work, " + entry + "}]")});
    CHECK(run.status == 2);
    CHECK(run.out.empty());
    CHECK(session.run_json({"runs"}).json["runs"].items.empty());
  }
}

TEST_CASE("a named metric that only the baseline reports is a removal, not a typo") {
  const Session session;
  const std::string source = R"(#include <bench/bench.hpp>
BENCH_TRIAL("queue", trial) { if (REPORTS) trial.metric("depth", 3); })";
  session.compile("old", source, {"-DREPORTS=1"});
  session.compile("new", source, {"-DREPORTS=0"});
  session.write("queue.yaml", "{plugins: [new.so], sampling: {trials: 2}, thresholds: {depth: 5%, time: off}}");
  const auto run = session.run_json({"run", "queue.yaml", "--against", "old.so"});
  CHECK(run.status == 1);
  CHECK(run.get_verdict("queue", "depth") == "removed");
}
