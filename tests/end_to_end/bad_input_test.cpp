#include "end_to_end/session.hpp"

using test::Session;

namespace {

void check_rejected(const test::ProcessResult& run, const std::string& message) {
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring(message));
}

const std::string one_scenario = R"(#include <bench/bench.hpp>
int answer();
BENCH_SCENARIO("asks", state) { for (auto _ : state) bench::keep(answer()); }
)";

}  // namespace

TEST_CASE("each kind of invalid plugin file has its own error message") {
  const Session session;
  check_rejected(session.run_text({"run", "absent.so"}), "absent.so does not exist");
  check_rejected(session.run_text({"run", session.write("text.so", "hello")}),
                 "is not a plugin: it is not a shared library");
  check_rejected(session.run_text({"run", session.compile("library", "int answer() { return 42; }")}),
                 "does not export bench_plugin_entry");
  check_rejected(session.run_text({"run", session.compile("unresolved", one_scenario)}), "unresolved symbol: answer()");
  check_rejected(
      session.run_text(
          {"run", session.write("cut.so", test::read_file(test::get_fixture_path("valid")).substr(0, 2000))}),
      "cut.so c");

  const std::string future = R"(#include <bench/abi.h>
const bench_plugin* bench_plugin_entry(const bench_host*) { static bench_plugin plugin{sizeof plugin, 99}; return &plugin; })";
  check_rejected(session.run_text({"run", session.compile("future", future)}), "ABI version 99");

  session.compile("needy", one_scenario, {"-L.", "-l:library.so"});
  check_rejected(session.run_text({"run", "needy.so"}), "needs the library library.so, which cannot be found");
  check_rejected(
      session.run_text({"run", test::get_fixture_path("v1/evolving"), test::get_fixture_path("v2/evolving")}),
      "pass one to --against");
  CHECK_FALSE(std::filesystem::exists(session.get_history_path()));
  CHECK(session.count_run_directories() == 0);
}

TEST_CASE("an unoptimised or sanitized build gets a warning with its results") {
  SKIP_UNLESS(test::sanitizer != "thread", "one process cannot have two sanitizers");
  const Session session;
  session.write("once.yaml", "sampling: {iterations: 100}");
  const auto run = session.run_text(
      {"run", "once.yaml",
       session.compile("debug", one_scenario + "int answer() { return 42; }", {"-O0", "-fsanitize=address"})});
  CAPTURE(run.err);
  CHECK(run.status == 0);
  CHECK_THAT(run.out, ContainsSubstring("without optimisation") && ContainsSubstring("with a sanitizer"));
}

TEST_CASE("config errors that only the plugin can detect give their line and the closest name") {
  const Session session;
  const auto run_with = [&](const std::string& entry) {
    return session.run_text({"run", session.write_config("valid", "include: [work]\nscenarios:\n  - " + entry)});
  };
  check_rejected(run_with("{match: wrok}"), "config.yaml:5:6: \"wrok\" matches no scenario; did you mean \"work\"?");
  check_rejected(run_with("{match: work, params: {step: 5}}"),
                 "config.yaml:5:28: the parameter \"step\" is never read by work; did you mean \"steps\"?");
  check_rejected(run_with("{match: work, params: {steps: many}}"),
                 "config.yaml:5:28: the parameter \"steps\" of work must be a whole number");
  check_rejected(run_with("{match: work, budgets: {sise: {max: 1}}}"),
                 "config.yaml:5:29: the metric \"sise\" was never reported by work; did you mean \"size\"?");
  check_rejected(run_with("{match: work, budgets: {delay: {max: 5}}}"), "needs a unit");
  check_rejected(run_with("{match: work, sweep: {password: [one, two]}}"), "credentials are hidden");
  check_rejected(run_with("{match: work, sampling: {trials: 5}}"), "loops take \"iterations\"");
  check_rejected(session.run_text({"run", session.write_config("valid"), "--filter", "work", "--set", "stesp=1"}),
                 "--set: the parameter \"stesp\"");
}

TEST_CASE("a usage error is rejected with a remedy") {
  const Session session;
  const std::string plugin = test::get_fixture_path("valid");
  check_rejected(session.run_text({"rnu"}), "did you mean \"run\"?");
  check_rejected(session.run_text({"run"}), "usage: bench-host run");
  check_rejected(session.run_text({"run", plugin, "--filtr", "x"}), "did you mean \"--filter\"?");
  check_rejected(session.run_text({"run", plugin, "--db", "--strict"}), "--db");
  check_rejected(session.run_text({"run", plugin, "--against", ""}), "--against needs a value");
  check_rejected(session.run_text({"run", plugin, "--threshold", "5"}), "write a percentage");
  check_rejected(session.run_text({"run", plugin, "--shard", "3/2"}), "K/N");
  check_rejected(session.run_text({"run", plugin, "--label", "latest"}), "already has a meaning");
  check_rejected(session.run_text({"runs", "extra"}), "unexpected operand \"extra\"");
  check_rejected(session.run_text({"show"}), "there is no history");
  CHECK_THAT(session.run_text({"run", "--help"}).out, ContainsSubstring("Examples:"));
  CHECK_THAT(session.run_text({"--version"}).out, ContainsSubstring("bench-host 0."));
}

TEST_CASE("an output or a history that cannot be written is rejected before any measuring") {
  const Session session;
  session.write("file", "");
  const test::Arguments run{"run",   session.write_config("valid"), "--filter", "counted",
                            "--set", "log=" + session / "log"};
  for (const test::Arguments& extra_arguments :
       {test::Arguments{"--output", "file/out.json"}, {"--db", "file/history.sqlite"}, {"--output", "out.pdf"}}) {
    test::Arguments arguments = run;
    arguments.insert(arguments.end(), extra_arguments.begin(), extra_arguments.end());
    check_rejected(session.run_text(arguments), extra_arguments.back());
  }
  CHECK(test::read_lines(session / "log").empty());
}

TEST_CASE("credentials reach the scenario, and neither the history nor any output") {
  const Session session;
  const std::string config = session.write_config("valid", R"(include: [params, changes_process_state]
scenarios:
  - match: changes_process_state
    params: {secret_text: "${secret:KEY}"}
  - match: params
    params: {text: "${URL}", tree: {headers: {Authorization: Bearer abc.def-token}}})");
  const test::Variables variables{{"KEY", "k3y\"value"}, {"URL", "postgresql://app:hunter2@db/x"}};
  const auto run = session.run_text({"run", config, "--output", "a.json", "--output", "a.md"}, variables);
  const auto rejected = session.run_text({"run", config, "--set", "count=mysql://app:hunter2@db"}, variables);
  CHECK(run.status == 0);
  CHECK(rejected.status == 2);
  CHECK_THAT(run.err, ContainsSubstring("{\"chatter\": ${secret:KEY}}"));
  CHECK(session.run_json({"show", "1"}).get_result("params")["facts"]["text"].text == "postgresql://app:***@db/x");
  std::string all_output = run.out + run.err + rejected.err + test::read_file(session.get_history_path());
  for (const test::Arguments& extra_arguments : {test::Arguments{"export", "1", "--output", "export.json"},
                                                 {"report", "1", "--output", "a.html"},
                                                 {"show", "1", "--output", "a.csv", "--output", "a.xml"}}) {
    REQUIRE(session.run_text(extra_arguments).status == 0);
  }
  for (const char* file : {"a.json", "a.md", "a.html", "a.csv", "a.xml", "export.json"})
    all_output += test::read_file(session / file);
  for (const char* secret : {"hunter2", "k3y\"", "k3y\\", "abc.def-token"})
    CHECK(all_output.find(secret) == std::string::npos);
}

TEST_CASE("an empty TMPDIR means the default, and an unusable one is named") {
  const Session session;
  const test::Arguments list{"list", test::get_fixture_path("valid")};
  CHECK(session.run_text(list, {{"TMPDIR", ""}}).status == 0);
  for (const std::string& directory : {session / "absent", session.write("file", "")}) {
    const auto refused = session.run_text(list, {{"TMPDIR", directory}});
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, ContainsSubstring("cannot write to the temporary directory " + directory));
  }
}
