#include <list>
#include <thread>

#include "end_to_end/session.hpp"
#include "store/history.hpp"

using test::Session;
namespace fs = std::filesystem;

namespace {

const std::string old_build_directory = test::get_build_path("tests/lib/v1");

/// Uses a generous --max-time, so that a loaded machine delays the verdicts but does not change them.
test::JsonOutput compare_versions(const Session& session, const std::string& include,
                                  test::Arguments extra_arguments = {}) {
  session.write("select.yaml", "thresholds: {p95: off}\ninclude: [" + include + "]");
  extra_arguments.insert(extra_arguments.begin(), {"run", "select.yaml", test::get_fixture_path("v2/evolving"),
                                                   "--against", old_build_directory, "--max-time", "2m"});
  return session.run_json(extra_arguments);
}

std::string make_library_source(int steps) {
  return "unsigned long work() { unsigned long x = 1; for (int i = 0; i < " + std::to_string(steps) +
         R"(; ++i) { x = x * 6364136223846793005u + 1; asm volatile("" : "+r"(x)); } return x; })";
}

}  // namespace

TEST_CASE("identical builds pass") {
  const Session session;
  const std::string plugin = test::get_fixture_path("v1/evolving");
  const auto run =
      session.run_json({"run", plugin, "--against", plugin, "--filter", "same", "--filter", "slower", "--measure-all"});
  CHECK(run.status == 0);
  CHECK(run.json["comparison"]["method"].text == "paired");
  CHECK(run.get_change("same")["pairs"].get_number() >= 6);
  CHECK(run.get_verdict("same", "allocations") == "unchanged");
  CHECK(session.run_json({"show"}).out == run.out);
}

TEST_CASE("identical builds do not regress on a busy machine, paired or stored") {
  const Session session;
  const test::Arguments run{"run", test::get_fixture_path("v1/evolving"), "--filter", "same"};
  REQUIRE(session.run_text(run).status == 0);
  std::list<test::Program> busy_processes;
  while (busy_processes.size() < std::thread::hardware_concurrency())
    busy_processes.emplace_back(test::Arguments{"sh", "-c", "ulimit -t 60; while :; do :; done"});
  REQUIRE(session.run_text(run).status == 0);
  CHECK(session.run_json({"compare", "1", "2"}).get_verdict("same") != "regressed");
  CHECK(session.run_text({run[0], run[1], run[2], run[3], "--against", "1"}).status == 0);
}

TEST_CASE("the sleep of a scenario with two threads counts, however busy its CPU is") {
  const Session session;
  session.compile("threads", R"(#include <bench/bench.hpp>
#include <thread>
BENCH_SCENARIO("handoff", state) {
  for (auto _ : state) std::thread([] { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }).join();
})");
  session.write("config.yaml", "{plugins: [threads.so], sampling: {time: 100ms}}");
  std::list<test::Program> busy_processes;
  while (busy_processes.size() < std::thread::hardware_concurrency())
    busy_processes.emplace_back(test::Arguments{"sh", "-c", "ulimit -t 60; while :; do :; done"});
  CHECK(session.run_json({"run", "config.yaml"}).get_value("handoff", "time") >= 1.9e6);
}

TEST_CASE("one slower scenario fails the gate, regardless of the others") {
  const Session session;
  const auto run = compare_versions(session, "slower, faster, own_static");
  CHECK(run.status == 1);
  CHECK(run.get_verdict("slower") == "regressed");
  CHECK(run.get_change("slower")["change"].get_number() == Approx(0.3).margin(0.15));
  CHECK(run.get_verdict("faster") == "improved");
  CHECK(run.get_result("own_static")["status"].text == "ok");
  CHECK(run.json["comparison"]["base_results"].items.back()["status"].text == "ok");
  CHECK(session.run_text({"show"}).out.starts_with("FAILED: 1 regressed"));
}

TEST_CASE("a slow path taken once in 5,000 operations is a regression") {
  CHECK(compare_versions(Session(), "rarely_slow").get_verdict("rarely_slow") == "regressed");
}

TEST_CASE("every way in which two builds can differ has its verdict") {
  const Session session;
  const auto run = session.run_json({"run", session.write_config("v2/evolving", "exclude: [runs_on, holds_a_lock]"),
                                     "--against", old_build_directory});
  CHECK(run.status == 3);
  CHECK(run.get_verdict("allocates", "allocations") == "regressed");
  CHECK(run.get_change("allocates", "allocations")["change"].is_null());
  CHECK(run.get_verdict("other_corpus") == "incomparable");
  CHECK(run.get_change("other_corpus")["message"].text == "corpus_size is 2000, and was 1000");
  CHECK(run.get_verdict("added") == "added");
  CHECK(run.get_verdict("removed") == "removed");
  CHECK(run.get_verdict("now_skips") == "removed");
  CHECK_THROWS(run.get_change("always_skips"));
  CHECK(run.get_verdict("base_crashes") == "inconclusive");
  CHECK(run.get_value("base_crashes", "time") > 0);

  CHECK(session.run_text({"run", session / "config.yaml", "--against", old_build_directory, "--filter", "base_crashes"})
            .status == 3);
  CHECK(session.run_text({"run", session / "config.yaml", "--against", old_build_directory, "--filter", "other_corpus"})
            .status == 1);
}

TEST_CASE("both variants of a pair run the same number of operations") {
  const Session session;
  compare_versions(session, "counted", {"--set", "log=" + session / "log"});
  const host::Names counts = test::read_lines(session / "log");
  REQUIRE(counts.size() >= 12);
  for (std::size_t i = 0; i < counts.size(); i += 2) CHECK(counts[i] == counts.at(i + 1));
}

TEST_CASE("variants that cannot run concurrently alternate as whole processes") {
  const Session session;
  const std::string config = session.write_config("v2/evolving", "include: [same, holds_a_lock, runs_on]");
  REQUIRE(
      session.run_text({"run", config, "--against", old_build_directory, "--set", "log=" + session / "lock"}).status ==
      0);
  const host::Run run = host::History(session.get_history_path(), host::History::Access::read).load(1);
  for (const host::Result& result : run.get_results()) {
    CAPTURE(result.scenario);
    CHECK(result.status == host::Status::ok);
    CHECK(result.rounds.back().slice_times_ns.empty() == (result.scenario != "same"));
  }
}

TEST_CASE("a recorded run keeps its libraries, however the plugin finds them") {
  const Session session;
  const std::string library = session.compile("libwork", make_library_source(1000));
  const test::Arguments linking =
      GENERATE_COPY(values<test::Arguments>({{"-L.", "-lwork", "-Wl,-rpath,$ORIGIN"},
                                             {"-L.", "-lwork", "-Wl,--disable-new-dtags,-rpath,PATH"},
                                             {"PATH/libwork.so"}}));
  test::Arguments flags = linking;
  if (const auto position = flags.back().find("PATH"); position != std::string::npos)
    flags.back().replace(position, 4, session.path());
  session.compile("user", R"(#include <bench/bench.hpp>
unsigned long work();
BENCH_SCENARIO("linked", state) { for (auto _ : state) bench::keep(work()); })",
                  flags);
  REQUIRE(session.run_text({"run", "user.so"}).status == 0);

  session.compile("libwork", make_library_source(1300));
  const auto against = session.run_json({"run", "user.so", "--against", "latest", "--max-time", "2m"});
  CHECK(against.status == 1);
  CHECK(against.get_verdict("linked") == "regressed");

  fs::remove(library);
  fs::remove(session / "user.so");
  const auto remeasured = session.run_json({"compare", "1", "2", "--remeasure", "--max-time", "2m"});
  CHECK(remeasured.json["comparison"]["method"].text == "paired");
  CHECK(remeasured.get_verdict("linked") == "regressed");
  CHECK(session.run_json({"runs"}).json["runs"].items.size() == 2);
}

TEST_CASE("--against-set compares two settings of one build, for loops and for trials") {
  const Session session;
  const auto loop = session.run_json(
      {"run", test::get_fixture_path("valid"), "--filter", "work", "--against-set", "steps=100", "--max-time", "2m"});
  CHECK(loop.get_verdict("work") == "regressed");

  const auto trial =
      session.run_json({"run", session.write_config("shapes", "sampling: {trials: 12}\ninclude: [trial]"), "--set",
                        "solves=false", "--against-set", "solves=true", "--set", "log=" + session / "log"});
  CHECK(trial.status == 1);
  CHECK(trial.get_verdict("trial", "solved") == "regressed");
  CHECK(test::read_lines(session / "log").size() == 24);
}

TEST_CASE("a requirement cannot be bypassed by a filter, a skip or --set") {
  const Session session;
  const std::string config = session.write_config(
      "valid", "include: [work, params]\nscenarios: [{match: work, require: {params: {steps: {min: 100}}}}]");
  CHECK(session.run_text({"run", config}).status == 0);
  const auto filtered = session.run_text({"run", config, "--filter", "params"});
  CHECK(filtered.status == 1);
  CHECK_THAT(filtered.out, ContainsSubstring("work is required, but --filter left it out"));
  const auto shrunk = session.run_text({"run", config, "--set", "steps=1"});
  CHECK(shrunk.status == 1);
  CHECK_THAT(shrunk.out, ContainsSubstring("it ran with steps=1, and must have at least 100"));
  const auto skipped = session.run_text(
      {"run", session.write_config("valid", "include: [skips]\nscenarios: [{match: skips, require: true}]")});
  CHECK(skipped.status == 1);
  CHECK_THAT(skipped.out, ContainsSubstring("skips is required"));
}

TEST_CASE("stored compare applies the new run's policy, or another config's, and changes nothing") {
  const Session session;
  const std::string include = "include: [same, \"*ed\"]\n";
  session.run_text({"run", session.write_config("v1/evolving", include), "--label", "before"});
  session.run_text({"run", session.write_config("v2/evolving", include)});
  const std::string bytes = test::read_file(session.get_history_path());

  const auto plain = session.run_json({"compare", "latest~1", "latest", "--filter", "*moved"});
  CHECK(plain.status == 1);
  CHECK(plain.json["comparison"]["method"].text == "stored");
  CHECK(plain.get_verdict("removed") == "removed");

  const auto accept = [&](const std::string& base) {
    const std::string config = session.write_config(
        "v2/evolving", "accept: [{match: removed, verdict: removed, base: " + base + ", reason: replaced}]");
    return session.run_text({"compare", "before", "2", "--config", config, "--filter", "*moved"});
  };
  CHECK(accept("before").status == 0);
  CHECK(accept("3f9c2ab").status == 1);
  CHECK_THAT(accept("3f9c2ab").out, ContainsSubstring("has lapsed"));
  CHECK(test::read_file(session.get_history_path()) == bytes);
}

TEST_CASE("a run records its commit, and can be named by it") {
  const Session session;
  const auto run_git = [&](test::Arguments arguments) {
    arguments.insert(arguments.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"});
    return test::run(arguments, {}, session.path()).out;
  };
  const std::string config = session.write_config("valid", "include: [work]");
  run_git({"init", "-b", "trunk"});
  run_git({"add", "config.yaml"});
  run_git({"commit", "-m", "first"});
  const auto clean = session.run_json({"run", config});
  CHECK(clean.json["run"]["commit"].text + "\n" == run_git({"rev-parse", "HEAD"}));
  CHECK_FALSE(clean.json["run"]["dirty"].get_bool());
  session.write_config("valid", "include: [params]");
  CHECK(session.run_json({"run", config, "--label", "trunk"}).json["run"]["dirty"].get_bool());

  const Session without_git;
  CHECK(without_git.run_json({"run", without_git.write_config("valid", "include: [work]")})
            .json["run"]["commit"]
            .is_null());

  CHECK(session.run_json({"show", "HEAD"}).json["run"]["id"].get_number() == 1);
  CHECK_THAT(session.run_text({"show", "trunk"}).err, ContainsSubstring("write label:trunk or git:trunk"));
  CHECK(session.run_json({"show", "label:trunk"}).json["run"]["id"].get_number() == 2);
  CHECK(session.run_json({"show", "git:trunk"}).json["run"]["id"].get_number() == 1);
}

TEST_CASE("an unchanged build adds no code to the history, and prune frees what no run uses") {
  const Session session;
  const auto count_contents = [&] {
    return host::History(session.get_history_path(), host::History::Access::read)
        .database()
        .query_integer("SELECT count(*) FROM contents");
  };
  session.run_text({"run", session.write_config("v1/evolving", "include: [same]"), "--label", "release"});
  const auto single_build_count = count_contents();
  session.run_text({"run", session.write_config("valid", "include: [work]")});
  session.run_text({"run", session.write_config("v1/evolving", "include: [same]")});
  CHECK(count_contents() == single_build_count + 2);

  const auto size = fs::file_size(session.get_history_path());
  CHECK_THAT(session.run_text({"prune", "--older-than", "1h"}).out, ContainsSubstring("nothing to delete"));
  CHECK_THAT(session.run_text({"prune", "--keep", "1", "--dry-run"}).out, ContainsSubstring("Would delete 1 run"));
  CHECK(fs::file_size(session.get_history_path()) == size);
  CHECK(session.run_json({"prune", "--keep", "1"}).json["runs"].items.at(0)["id"].get_number() == 2);
  CHECK(count_contents() == single_build_count);
  CHECK(fs::file_size(session.get_history_path()) < size);
  CHECK(session.run_text({"compare", "release", "3", "--remeasure"}).status == 0);
}
