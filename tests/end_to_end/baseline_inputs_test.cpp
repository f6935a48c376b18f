// The baseline runs its own code and inputs, or is refused. Verdicts are on an exact metric, never on the clock.

#include "end_to_end/session.hpp"
#include "store/history.hpp"

using test::Session;
namespace fs = std::filesystem;

namespace {

const std::string exact_settings = "sampling: {trials: 2}\nthresholds: {time: off, p95: off}\n";

/// Builds `name`.so, whose one scenario reports `expression` as the exact metric `cost`.
void build_cost_plugin(const Session& session, const std::string& name, const std::string& expression,
                       const test::Arguments& flags = {}) {
  session.compile(name,
                  R"(#include <dlfcn.h>
#include <bench/bench.hpp>
#include <fstream>
extern "C" int get_cost();
int read_cost(const std::string& path) { int cost = -1; std::ifstream(path) >> cost; return cost; }
int call_cost(const char* path) { return reinterpret_cast<int (*)()>(dlsym(dlopen(path, RTLD_NOW), "get_cost"))(); }
BENCH_TRIAL("cost", trial) { trial.metric("cost", )" +
                      expression + R"(, "", bench::lower_is_better, bench::exact); })",
                  flags);
}

void build_cost_library(const Session& session, const std::string& name, int cost) {
  session.compile(name, "extern \"C\" int get_cost() { return " + std::to_string(cost) + "; }");
}

void write_cost_config(const Session& session, const std::string& plugin, const std::string& params = "") {
  session.write("cost.yaml",
                exact_settings + "plugins: [" + plugin + "]\nscenarios: [{match: \"*\", params: {" + params + "}}]");
}

/// Writes a script that reports `cost` to the command plugin.
void write_cost_script(const Session& session, const std::string& name, int cost) {
  const std::string report = R"({"metrics": {"cost": {"value": )" + std::to_string(cost) + R"(, "exact": true}}})";
  fs::permissions(session.write(name, "#!/bin/sh\necho '" + report + "' > \"$BENCH_REPORT\"\n"), fs::perms::owner_all);
}

void record_cost(const Session& session, const test::Variables& variables = {}) {
  const auto run = session.run_text({"run", "cost.yaml"}, variables);
  INFO(run.out << run.err);
  REQUIRE(run.status == 0);
}

test::JsonOutput run_against(const Session& session, const std::string& baseline) {
  return session.run_json({"run", "cost.yaml", "--against", baseline});
}

void check_costs(const test::JsonOutput& answer, double base, double current, const std::string& scenario = "cost") {
  INFO(answer.err);
  CHECK(answer.status == (current > base ? 1 : 0));
  CHECK(answer.get_change(scenario, "cost")["base"].get_number() == base);
  CHECK(answer.get_change(scenario, "cost")["new"].get_number() == current);
}

void check_baseline_rejected(const test::ProcessResult& run, const std::string& message) {
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring(message));
}

}  // namespace

TEST_CASE("a recorded run reads its own copy of a file that a parameter names") {
  const Session session;
  const auto [expression, value] = GENERATE(
      table<std::string, std::string>({{R"(read_cost(trial.param("input").path()))", "data/cost.txt"},
                                       {R"(read_cost(trial.param("input", "")))", "/data/cost.txt"},
                                       {R"(read_cost(trial.param("input")["file"].path()))", "{file: data/cost.txt}"},
                                       {R"(read_cost(trial.param("input").path() + "/cost.txt"))", "data"}}));
  CAPTURE(value);
  build_cost_plugin(session, "suite", expression);
  write_cost_config(session, "suite.so", "input: " + (value.starts_with('/') ? session.path().string() : "") + value);
  session.write("data/cost.txt", "1");
  record_cost(session);
  session.write("data/cost.txt", "1");
  check_costs(run_against(session, "latest"), 1, 1);
  session.write("data/cost.txt", "5");
  check_costs(run_against(session, "latest"), 1, 5);
  fs::remove_all(session / "data");
  check_costs(session.run_json({"compare", "1", "3", "--remeasure"}), 1, 5);
}

TEST_CASE("an input that is too large or secret is not archived, and is rejected once it differs") {
  const Session session;
  const bool is_large = GENERATE(true, false);
  const std::string padding = is_large ? std::string(33 << 20, ' ') : " postgresql://app:hunter22@db/x";
  build_cost_plugin(session, "suite", R"(read_cost(trial.param("input").path()))");
  write_cost_config(session, "suite.so", "input: cost.txt");
  session.write("cost.txt", "1" + padding);
  record_cost(session);
  check_costs(run_against(session, "latest"), 1, 1);
  session.write("cost.txt", "5" + padding);
  check_baseline_rejected(run_against(session, "latest"), "cost.txt, which has changed since run 2");
}

TEST_CASE("a file that a command writes is not an input") {
  const Session session;
  write_cost_script(session, "tool", 1);
  write_cost_config(session, "{path: command, files: [tool]}",
                    R"(shell: true, run: "{{files}}/tool; date +%N >> out.log")");
  session.write("out.log", "");
  record_cost(session);
  check_costs(run_against(session, "latest"), 1, 1, "command");
  check_costs(run_against(session, "1"), 1, 1, "command");
}

TEST_CASE("a directory in which the scenario keeps a cache is still an input") {
  const Session session;
  build_cost_plugin(
      session, "suite",
      R"((std::ofstream(trial.param("input").path() + "/cache"), read_cost(trial.param("input").path() + "/cost.txt")))");
  write_cost_config(session, "suite.so", "input: data");
  session.write("data/cost.txt", "1");
  record_cost(session);
  session.write("data/cost.txt", "5");
  check_costs(run_against(session, "1"), 1, 5);
}

TEST_CASE("a run that recorded no digests is rejected once an input is newer than it") {
  const Session session;
  build_cost_plugin(session, "suite", R"(read_cost(trial.param("input").path()))");
  write_cost_config(session, "suite.so", "input: cost.txt");
  session.write("cost.txt", "1");
  record_cost(session);
  host::History(session.get_history_path(), host::History::Access::write)
      .database()
      .run_script("UPDATE results SET details = json_remove(details, '$.inputs')");
  check_costs(run_against(session, "1"), 1, 1);
  session.write("cost.txt", "5");
  check_baseline_rejected(run_against(session, "1"), "cost.txt, which was modified after run 1");
}

TEST_CASE("a recorded run keeps its parameters, unless --set replaces them in both variants") {
  const Session session;
  build_cost_plugin(session, "suite", R"(trial.param("level", 1))");
  write_cost_config(session, "suite.so", GENERATE("", "level: 1"));
  record_cost(session);
  write_cost_config(session, "suite.so", "level: 5");
  const auto changed = run_against(session, "1");
  CHECK(changed.status == 1);
  CHECK(changed.get_change("cost")["message"].text == "level is 5, and was 1");
  check_costs(session.run_json({"run", "cost.yaml", "--against", "1", "--set", "level=7"}), 7, 7);
}

TEST_CASE("a recorded run keeps its plugin's env, with secrets read again") {
  const Session session;
  build_cost_plugin(session, "suite", R"(std::atoi(getenv("COST")) + std::string(getenv("KEY")).size())");
  const test::Variables variables{{"KEY", "ten--bytes"}};
  write_cost_config(session, R"({path: suite.so, env: {COST: 1, KEY: "${secret:KEY}"}})");
  record_cost(session, variables);
  write_cost_config(session, R"({path: suite.so, env: {COST: 5, KEY: "${secret:KEY}"}})");
  check_costs(session.run_json({"run", "cost.yaml", "--against", "1"}, variables), 11, 15);
  check_costs(session.run_json({"compare", "1", "2", "--remeasure"}, variables), 11, 15);
}

TEST_CASE("a library that the plugin opens by itself must be the one that the baseline had") {
  const Session session;
  build_cost_library(session, "libcost", 1);
  build_cost_plugin(session, "suite", R"(call_cost((std::string("./lib") + "cost.so").c_str()))");
  write_cost_config(session, "suite.so");
  record_cost(session);
  check_costs(run_against(session, "latest"), 1, 1);
  session.write("old/suite.so", test::read_file(session / "suite.so"));
  build_cost_library(session, "libcost", 5);
  check_baseline_rejected(run_against(session, "latest"), "libcost.so, which has changed since run 2");
  check_baseline_rejected(run_against(session, "old"), "libcost.so");
  check_baseline_rejected(session.run_text({"compare", "1", "2", "--remeasure", "--measure-all"}), "libcost.so");
  check_baseline_rejected(session.run_text({"bisect", "1", "2"}), "libcost.so");
  CHECK(session.run_json({"runs"}).json["runs"].items.size() == 2);
}

TEST_CASE("a program that is not declared must be the one that the baseline had") {
  const Session session;
  const std::string params = GENERATE(R"(run: "./tool {{files}}/job.sh")", R"(run: "sh tool {{files}}/job.sh")",
                                      R"(run: "tool {{files}}/job.sh")", R"(run: "sh {{files}}/job.sh")",
                                      R"(shell: true, run: "true {{files}} && tool")");
  CAPTURE(params);
  write_cost_script(session, "tool", 1);
  session.write("job.sh", "exec ./tool\n");
  write_cost_config(session,
                    "{path: command, files: [job.sh], env: {PATH: \"" + session.path().string() + ":/usr/bin:/bin\"}}",
                    params);
  record_cost(session);
  check_costs(run_against(session, "latest"), 1, 1, "command");
  write_cost_script(session, "tool", 5);
  check_baseline_rejected(run_against(session, "latest"), "tool, which has changed since run 2");
}

TEST_CASE("a program whose path is in the plugin's code must be the one that the baseline had") {
  const Session session;
  write_cost_script(session, "tool", 1);
  build_cost_plugin(session, "suite", R"(std::system("BENCH_REPORT=/dev/null ./tool"))");
  write_cost_config(session, "suite.so");
  record_cost(session);
  check_costs(run_against(session, "latest"), 0, 0);
  write_cost_script(session, "tool", 5);
  check_baseline_rejected(run_against(session, "latest"), "tool, which has changed since run 2");
}

TEST_CASE("a file whose path the plugin computes must be the one that the baseline had") {
  const Session session;
  const std::string expression =
      GENERATE(R"(read_cost(name + ".sh"))", R"(open((name + ".sh").c_str(), O_RDONLY) < 0)",
               R"(std::system(("./" + name + ".sh").c_str()))",
               R"(fork() == 0 ? execl((name + ".sh").c_str(), "sh", nullptr) : wait(nullptr) < 0)");
  CAPTURE(expression);
  fs::permissions(session.write("input.sh", "#!/bin/sh\n"), fs::perms::owner_all);
  build_cost_plugin(session, "suite", "[](std::string name) { return " + expression + R"(; }(getenv("NAME")))",
                    {"-include", "fcntl.h", "-include", "unistd.h", "-include", "sys/wait.h"});
  write_cost_config(session, "{path: suite.so, env: {NAME: input}}");
  record_cost(session);
  CHECK(run_against(session, "latest").status == 0);
  session.write("input.sh", "#!/bin/sh\ntrue\n");
  check_baseline_rejected(run_against(session, "latest"), "input.sh, which has changed since run 2");
}

TEST_CASE("a directory with the same plugin and no copy of a newer input is rejected") {
  const Session session;
  session.write("cost.txt", "1");
  build_cost_plugin(session, "suite", R"(read_cost(trial.param("input").path()))");
  session.write("old/suite.so", test::read_file(session / "suite.so"));
  write_cost_config(session, "suite.so", "input: cost.txt");
  check_costs(run_against(session, "old"), 1, 1);
  session.write("cost.txt", "5");
  check_baseline_rejected(run_against(session, "old"), "cost.txt, which is newer than the baseline's identical plugin");
}

TEST_CASE("a copied build loads its own libraries, wherever its RUNPATH points") {
  const Session session;
  fs::create_directory(session / "build");
  build_cost_library(session, "build/libcost", 1);
  build_cost_plugin(session, "build/suite", "get_cost()", {"-Lbuild", "-lcost", "-Wl,-rpath," + session / "build"});
  write_cost_config(session, "build/suite.so");
  fs::copy(session / "build", session / "old");
  check_costs(run_against(session, "old"), 1, 1);
  build_cost_library(session, "build/libcost", 5);
  check_costs(run_against(session, "old"), 1, 5);
  check_costs(run_against(session, "old/suite.so"), 1, 5);
  fs::remove(session / "old/libcost.so");
  check_baseline_rejected(run_against(session, "old"), "libcost.so, which is in today's build");
}

TEST_CASE("a directory supplies the baseline's declared files and inputs") {
  const Session session;
  session.write("base/build/command.so", test::read_file(test::get_build_path("lib/bench-host/plugins/command.so")));
  write_cost_script(session, "build/tool", 5);
  write_cost_config(session, "{path: command, files: [build/tool]}", "run: tool");
  check_baseline_rejected(run_against(session, "base/build"), "the baseline has no tool");
  write_cost_script(session, "base/build/tool", 1);
  check_costs(run_against(session, "base/build"), 1, 5, "command");
  check_costs(run_against(session, "base"), 1, 5, "command");

  build_cost_plugin(session, "build/suite", R"(read_cost(trial.param("input").path()))");
  fs::copy(session / "build/suite.so", session / "base/build");
  session.write("data/cost.txt", "7");
  session.write("base/data/cost.txt", "2");
  write_cost_config(session, "build/suite.so", "input: data/cost.txt");
  check_costs(run_against(session, "base/build"), 2, 7);
}

TEST_CASE("a plugin whose libraries cannot be listed is rejected") {
  const Session session;
  check_baseline_rejected(session.run_text({"run", test::get_fixture_path("valid")}, {{"PATH", session.path()}}),
                          "so its libraries are unknown");
}

TEST_CASE("a baseline is refused once a file has changed that its program opens by a path of its own") {
  const test::Session session;
  const std::string linking = GENERATE("-pie", "-static");
  const std::string sampling = GENERATE("min_rounds: 2, time: 1ms", "trials: 1", "trials: 3");
  CAPTURE(linking, sampling);
  session.write("reader.c", "#include <stdio.h>\nint main(void) { return fopen(\"settings.txt\", \"r\") == NULL; }");
  REQUIRE(test::run({"gcc", "-fPIE", linking, "reader.c", "-o", "reader"}, {}, session.path()).status == 0);
  session.write("settings.txt", "fast");
  session.write("config.yaml",
                "{plugins: [{path: command, files: [reader]}], sampling: {" + sampling +
                    "}, thresholds: {time: off, p95: off}, scenarios: [{match: command, params: {run: reader}}]}");
  REQUIRE(session.run_text({"run", "config.yaml"}).status == 0);
  CHECK(session.run_text({"run", "config.yaml", "--against", "1"}).status == 0);
  session.write("settings.txt", "slow");
  const auto refused = session.run_text({"run", "config.yaml", "--against", "1"});
  CHECK(refused.status == 2);
  CHECK(refused.err.find("settings.txt, which has changed since run 1") != std::string::npos);
}
