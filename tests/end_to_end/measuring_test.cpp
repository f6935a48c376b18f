#include <sched.h>

#include <numeric>

#include "end_to_end/session.hpp"

using test::Session;

namespace {

long sum_values(const host::Names& lines) {
  return std::accumulate(lines.begin(), lines.end(), 0L,
                         [](long sum, const std::string& line) { return sum + std::stol(line); });
}

}  // namespace

TEST_CASE("a run gives the documented JSON, and show gives it again") {
  const Session session;
  const auto run = session.run_json({"run", test::get_fixture_path("valid"), "--filter", "work", "--label", "first"});
  REQUIRE(run.status == 0);
  CHECK(run.json["schema"].get_number() == 1);
  CHECK(run.json["run"]["id"].get_number() == 1);
  CHECK(run.json["run"]["status"].text == "complete");
  CHECK(run.json["run"]["passed"].get_bool());
  CHECK(run.json["run"]["label"].text == "first");
  CHECK_THAT(run.json["run"]["command"].text, ContainsSubstring("--filter work"));
  CHECK_FALSE(run.json["environment"]["cpu"].text.empty());
  CHECK_THAT(run.json["environment"]["plugins"].items.at(0)["flags"].text,
             ContainsSubstring("-fno-semantic-interposition"));

  const host::Value& result = run.get_result("work");
  const host::Value& time = result["metrics"]["time"];
  CHECK(result["status"].text == "ok");
  CHECK(result["rounds"].get_number() >= 5);
  CHECK(time["rounds"].items.size() == result["rounds"].get_number());
  CHECK((time["unit"].text == "ns" && time["better"].text == "lower"));
  CHECK((time["low"].get_number() < time["value"].get_number() &&
         time["value"].get_number() < time["high"].get_number()));
  CHECK(run.get_value("work", "ops_per_s") == Approx(1e9 / time["value"].get_number()));
  CHECK(run.get_value("work", "size") == 2 << 20);
  CHECK(run.get_value("work", "delay") == 1.5e6);
  CHECK(run.get_value("work", "bytes_per_s") >= 999 * run.get_value("work", "ops_per_s"));
  CHECK(result["facts"]["steps"].text == "200");
  CHECK(result["environment"]["server"].text == "v7");

  CHECK(session.run_json({"show", "first"}).out == run.out);
  CHECK(session.count_run_directories() == 0);
}

TEST_CASE("a scenario that cannot be measured fails only its own result") {
  const Session session;
  const auto run =
      session.run_json({"run", session.write_config("broken", "scenarios: [{match: hangs, sampling: {timeout: 1s}}]")});
  CHECK(run.status == 3);
  for (const auto& [scenario, cause] :
       std::map<std::string, std::string>{{"throws", "the index is corrupt"},
                                          {"aborts", "assertion failed: n > 0"},
                                          {"segfaults", "SIGSEGV"},
                                          {"exits", "exited with status 0"},
                                          {"hangs", "timed out after 1.00 s"},
                                          {"never_loops", "never entered its timed loop"},
                                          {"breaks", "left its timed loop early"},
                                          {"loops_twice", "a second timed loop"},
                                          {"scribbles", "wrote to descriptor 3"},
                                          {"unstable_fact", "its fact \"process\""}}) {
    CAPTURE(scenario);
    CHECK(run.get_result(scenario)["status"].text == "error");
    CHECK_THAT(run.get_result(scenario)["message"].text, ContainsSubstring(cause));
    CHECK(run.get_result(scenario)["metrics"].items.empty());
  }
  CHECK(run.get_result("gives_up")["status"].text == "failed");
  CHECK_THAT(run.get_result("gives_up")["message"].text, ContainsSubstring("column 3"));
  CHECK(run.list_warnings("fine").empty());
  CHECK(session.run_json({"show"}).get_value("fine", "time") > 0);
}

TEST_CASE("a body that is optimised away gets a warning that names bench::keep") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitized loop is never empty");
  const auto run = Session().run_text({"run", test::get_fixture_path("broken"), "--filter", "optimised_away"});
  CHECK(run.status == 0);
  CHECK_THAT(run.out, ContainsSubstring("bench::keep"));
}

TEST_CASE("a failed check, an exceeded budget and a budget on NaN each fail the run") {
  const Session session;
  const std::string config = session.write_config("valid", "include: [work]");
  const auto wrong = session.run_json({"run", config, "--set", "right=false"});
  CHECK(wrong.status == 1);
  CHECK(wrong.get_result("work")["status"].text == "failed");
  CHECK(wrong.get_result("work")["checks"].items.at(0)["detail"].text == "it was 41");

  session.write_config("valid",
                       "include: [work]\nscenarios: [{match: work, budgets: {size: {max: 2MiB}, ratio: {max: 50%}}}]");
  CHECK(session.run_json({"run", config}).status == 0);
  const auto not_a_number = session.run_json({"run", config, "--set", "broken_ratio=true"});
  CHECK(not_a_number.status == 1);
  CHECK(not_a_number.get_result("work")["metrics"]["ratio"]["value"].is_null());
  CHECK_THAT(not_a_number.get_result("work")["message"].text, ContainsSubstring("NaN"));

  session.write_config("valid", "include: [work]\nscenarios: [{match: work, budgets: {p95: {max: 1ns}}}]");
  CHECK(session.run_text({"run", config}).status == 1);
  session.write_config("valid", "include: [work]\nscenarios: [{match: work, gate: false, budgets: {p95: {max: 1ns}}}]");
  CHECK(session.run_text({"run", config}).status == 0);
}

TEST_CASE("256 failing scenarios still exit with 1") {
  const Session session;
  std::string values = "1";
  for (int steps = 2; steps <= 256; ++steps) values += ", " + std::to_string(steps);
  const auto run =
      session.run_json({"run", session.write_config("valid",
                                                    "sampling: {iterations: 1}\ninclude: [work]\nscenarios: "
                                                    "[{match: work, params: {right: false}, sweep: {steps: [" +
                                                        values + "]}}]")});
  CHECK(run.json["results"].items.size() == 256);
  CHECK(run.status == 1);
}

TEST_CASE("a scenario's changes to its streams, working directory and locale do not affect the output") {
  const Session session;
  const auto run = session.run_json(
      {"run", session.write_config("valid"), "--filter", "changes_process_state", "--set", "share=0.75"});
  CHECK(run.status == 0);
  CHECK(run.get_result("changes_process_state")["facts"]["share"].text == "0.75");
  CHECK_THAT(run.err, ContainsSubstring("{\"chatter\": none}\\x1b[2J"));
}

TEST_CASE("making and destroying fresh inputs is not timed") {
  const Session session;
  const auto run = session.run_json(
      {"run", test::get_fixture_path("valid"), "--filter", "fresh", "--filter", "work", "--set", "steps=40000"});
  CHECK(run.status == 0);
  CHECK(run.get_value("fresh", "p50") < run.get_value("work", "p50") / 20);
  CHECK(run.get_value("fresh", "time") < run.get_value("work", "time") / 4);
}

TEST_CASE("small fresh inputs are made in batches, which share a reading of the clock") {
  const auto run = Session().run_json({"run", test::get_fixture_path("valid"), "--filter", "fresh.small"});
  CHECK(run.get_value("fresh.small", "made_at_once") >= 100);
}

TEST_CASE("rare slow operations show in p99, max and time, and not in p50") {
  const auto run = Session().run_json({"run", test::get_fixture_path("valid"), "--filter", "tail"});
  const double p50 = run.get_value("tail", "p50");
  CHECK(run.get_value("tail", "p99") > 30 * p50);
  CHECK(run.get_value("tail", "max") >= run.get_value("tail", "p99"));
  CHECK(run.get_value("tail", "time") > 1.8 * p50);
}

TEST_CASE("a scenario's threads may use every CPU, alone and paired") {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  const Session session;
  const std::string config = session.write_config("valid", "include: [cpus, threaded]");
  for (const auto& run :
       {session.run_json({"run", config}), session.run_json({"run", config, "--against", "latest"})}) {
    CHECK(run.get_value("cpus", "cpus") == CPU_COUNT(&allowed));
    CHECK(run.get_result("threaded")["status"].text == "ok");
    CHECK(run.get_value("threaded", "last_thread") == 2);
    CHECK(run.get_value("threaded", "ops_per_s") == Approx(3e9 / run.get_value("threaded", "time")));
  }
}

TEST_CASE("one scenario's memory does not count against the next") {
  const Session session;
  const std::string config = session.write_config("valid", "sampling: {min_rounds: 1, time: 1ms}");
  const double isolated_peak_bytes =
      session.run_json({"run", config, "--filter", "cpus"}).get_value("cpus", "peak_memory");
  const auto both = session.run_json({"run", config, "--filter", "large", "--filter", "cpus"});
  CHECK(both.get_value("large", "peak_memory") > 1 << 30);
  CHECK(both.get_value("cpus", "peak_memory") == Approx(isolated_peak_bytes).epsilon(0.5));
}

TEST_CASE("an exact count of iterations is exact") {
  const Session session;
  const long iterations = GENERATE(1, 7, 12'345);
  const std::string config =
      session.write_config("valid", "sampling: {iterations: " + std::to_string(iterations) + "}");
  const auto run = session.run_json({"run", config, "--filter", "counted", "--set", "log=" + session / "log"});
  CHECK(run.get_value("counted", "p50") > 0);
  CHECK(sum_values(test::read_lines(session / "log")) == iterations);
}

TEST_CASE("parameters arrive as typed, as trees and as paths beside the config") {
  const Session session;
  session.write("configs/data.txt", "x");
  const std::string config = session.write("configs/p.yaml", "plugins: [\"" + test::get_fixture_path("valid") + R"("]
sampling: {iterations: 1}
include: [params]
scenarios:
  - match: params
    params: {count: 1e6, pause: 0.2ms, tree: {items: [{n: 10_000}, {n: 010}]}, file: data.txt}
    sweep: {text: ["0123", NO, on, 1.10]}
)");
  const auto run = session.run_json({"run", config});
  host::Names texts;
  for (const host::Value& result : run.json["results"].items) texts.push_back(result["facts"]["text"].text);
  CHECK(texts == host::Names{"0123", "NO", "on", "1.10"});
  CHECK(run.json["results"].items.at(3)["params"]["text"].text == "1.10");
  const host::Value& facts = run.get_result("params")["facts"];
  CHECK(facts["count"].text == "1000000");
  CHECK(facts["pause_us"].text == "200");
  CHECK(facts["sum"].text == "10010");
  CHECK(facts["found"].text == "true");
  CHECK(facts["greeting"].text == "hello");
}

TEST_CASE("a skip is visible, and scenarios registered at load time are listed") {
  const Session session;
  const auto run = session.run_text({"run", test::get_fixture_path("valid"), "--filter", "skips"});
  CHECK(run.status == 3);
  CHECK_THAT(run.out, ContainsSubstring("skipped: no server here"));
  const auto list = session.run_text({"list", test::get_fixture_path("valid")});
  CHECK_THAT(list.out, ContainsSubstring("generated.20") && ContainsSubstring("A chain of multiplications"));
}

TEST_CASE("a trial runs exactly the configured number of times, and reports spans, outcomes and its worst round") {
  const Session session;
  const std::string config = session.write_config("shapes", R"(sampling: {trials: 4, warmup: 0}
include: [trial]
scenarios: [{match: trial, budgets: {given: {max: 3ms}}}])");
  const auto run = session.run_json({"run", config, "--set", "log=" + session / "log", "--set", "lose=7"});
  CHECK(run.status == 0);
  CHECK(test::read_lines(session / "log") == host::Names{"ran 0", "ran 1", "ran 2", "ran 3"});
  CHECK(run.get_value("trial", "inner") >= 5e6);
  CHECK(run.get_value("trial", "outer") >= run.get_value("trial", "inner") + 5e6);
  CHECK(run.get_value("trial", "time") >= run.get_value("trial", "outer"));
  CHECK(run.get_value("trial", "given") == 2.5e6);
  CHECK(run.get_value("trial", "given.max") == 4e6);
  CHECK(run.get_value("trial", "lost") == 7);
  CHECK(run.get_value("trial", "solved") == 1);
  CHECK(run.get_result("trial")["metrics"]["solved"]["low"].get_number() == Approx(0.51).margin(0.01));

  session.write_config(
      "shapes",
      "sampling: {trials: 4}\ninclude: [trial]\nscenarios: [{match: trial, budgets: {given: {max: 3ms, "
      "worst: true}}}]");
  CHECK_THAT(session.run_text({"run", config}).out, ContainsSubstring("given is 4.00 ms in its worst round"));
}

TEST_CASE("a trial can delimit its timed interval") {
  const Session session;
  CHECK(session.run_json({"run", session.write_config("shapes", "sampling: {trials: 1}\ninclude: [marked]")})
            .get_value("marked", "time") < 250e6);
}

TEST_CASE("a fixture is built once for all rounds and scenarios") {
  const Session session;
  CHECK(
      session
          .run_text({"run", session.write_config("shapes"), "--filter", "fixture.*", "--set", "log=" + session / "log"})
          .status == 0);
  CHECK(test::read_lines(session / "log") == host::Names{"built"});
}

TEST_CASE("a load at a fixed rate counts a stall against every request that it delayed") {
  const Session session;
  const std::string body =
      "sampling: {min_rounds: 1, warmup: 0}\ninclude: [load]\nscenarios: [{match: load, params: {stall: 300ms}, load: ";
  const auto open_loop =
      session.run_json({"run", session.write_config("shapes", body + "{users: 1, rate: 200/s, duration: 500ms}}]")});
  CHECK(open_loop.get_result("load")["metrics"]["time"]["samples"].get_number() == 100);
  CHECK(open_loop.get_value("load", "p75") > 100e6);

  const auto closed_loop =
      session.run_json({"run", session.write_config("shapes", body + "{users: 4, duration: 500ms}}]")});
  CHECK(closed_loop.get_value("load", "p75") < 100e6);
  CHECK(closed_loop.get_value("load", "last_user") == 3);
  CHECK(closed_loop.get_value("load", "ok") == 1);

  const auto computing =
      session.run_text({"run", session / "config.yaml", "--set", "stall=0ms", "--set", "steps=20_000_000"});
  CHECK_THAT(computing.out, ContainsSubstring("the load generator was the limit"));
}
