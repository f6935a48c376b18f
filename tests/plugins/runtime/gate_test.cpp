// The runtime's policy, through the real host.

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <sstream>
#include <thread>

#include "json/json.hpp"
#include "process/child_process.hpp"
#include "runtime/sessions/postgres_connection.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

namespace {

/// The shipped policy with one trial of each scenario. Its throughput bounds are lifted, as a test may run on a busy
/// machine.
std::string write_quick_config(const test::TempDir& directory, const std::string& plugin = "runtime") {
  std::string policy = test::read_file(test::get_source_path("configs/runtime.yaml"));
  directory.write("runtime.yaml", policy.replace(policy.find("[runtime]"), 9, "[" + plugin + "]"));
  return directory.write("quick.yaml", R"(
extends: runtime.yaml
scenarios:
  - {match: "runtime.*", sampling: {trials: 1}}
  - {match: runtime.steady, budgets: {session_throughput: off, session_completion: off}}
)");
}

std::int64_t trial_schemas() {
  return runtime::postgres::Connection(process::get_environment_variable("TEST_POSTGRES_URL"))
      .query("SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'bench_host_%'")
      .integer(0, 0);
}

std::string trial_containers() {
  const std::string engine = process::get_environment_variable("TEST_DOCKER_COMMAND");
  process::Command list{{engine.empty() ? "docker" : engine, "ps", "--all", "--format", "{{.Names}}"}};
  if (engine.ends_with("podman")) list.arguments.emplace_back("--external");  // Those that it had only begun to make.
  std::istringstream names(process::run_command(list));
  std::string ours;
  for (std::string name; names >> name;) ours += name.starts_with("bench_host_") ? name + " " : "";
  return ours;
}

/// Reaps those that have ended.
bool has_children() {
  pid_t ended = 0;
  while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return ended == 0;
}

bool has_services() {
  return !process::get_environment_variable("TEST_POSTGRES_URL").empty() &&
         !process::get_environment_variable("TEST_DOCKER_IMAGE").empty();
}

}  // namespace

TEST_CASE("the embedded defaults pass, and one artifact holds the evidence") {
  const test::TempDir directory;
  const auto run =
      test::run_bench_host(directory, {"run", write_quick_config(directory), "--output", "artifacts/gate.json"},
                           {{"BENCHMARK_SESSIONS", "120"}});
  INFO(run.out << run.err);
  REQUIRE(run.status == 0);
  const auto artifact = host::parse_json(test::read_file(directory / "artifacts/gate.json"));
  REQUIRE(artifact["results"].items.size() == 4);
  for (const auto& result : artifact["results"].items) {
    CHECK_THAT(host::to_json(result), ContainsSubstring("SQLite 3."));
    if (result["scenario"].text == "runtime.steady") CHECK_THAT(host::to_json(result), ContainsSubstring("\"120\""));
    if (result["scenario"].text != "runtime.failover") continue;
    const auto value = [&](const char* name) { return result["metrics"][name]["value"].number_or_nan(); };
    CHECK(value("lease_expiry_wait") <= 1.001e9);
    CHECK(value("failure_detection") >= value("process_termination") + value("lease_expiry_wait") - 1e6);
    CHECK(value("full_recovery_rto") >= value("lease_expiry_wait") + value("checkpoint_restore"));
  }
}

TEST_CASE("a faulty store fails the gate, which names the fault") {
  const auto [fault, scenario, message] = GENERATE(table<std::string, std::string, std::string>({
      {"drops an event", "runtime.steady", "event_loss_rate is 0.001"},
      {"leaves a gap", "runtime.steady", "event_loss_rate is 1"},
      {"ignores fencing", "runtime.steady", "a stale token is refused"},
      {"ignores fencing", "runtime.zombie", "the zombie's write is refused"},
      {"drops checkpoints", "runtime.failover", "worker B restores the checkpoint"},
      {"drops checkpoints", "runtime.kill_sweep", "no part is lost or doubled"},
  }));
  const test::TempDir directory;
  const auto config = write_quick_config(directory, test::get_build_path("tests/lib/runtime_faulty.so"));
  const auto run = test::run_bench_host(directory, {"run", config, "--filter", scenario, "--output", "gate.json"},
                                        {{"STORE_FAULT", fault}});
  INFO(fault << "\n" << run.err);
  CHECK(run.status == 1);
  CHECK(host::parse_json(test::read_file(directory / "gate.json"))["results"].items.at(0)["status"].text == "failed");
  CHECK_THAT(run.out, ContainsSubstring(message));
}

TEST_CASE("no smaller sample, filter or skip gets past the gate") {
  const test::TempDir directory;
  const auto config = write_quick_config(directory);
  const auto small = test::run_bench_host(
      directory, {"run", config, "--filter", "runtime.steady", "--set", "sessions=99"}, {{"BENCHMARK_EVENTS", "999"}});
  CHECK(small.status == 1);
  CHECK_THAT(small.out, ContainsSubstring("sessions=99, and must have at least 100") &&
                            ContainsSubstring("events=999, and must have at least 1000") &&
                            ContainsSubstring("runtime.failover is required"));

  const auto skipped =
      test::run_bench_host(directory, {"run", config, "--set", "store=postgres"}, {{"TEST_POSTGRES_URL", ""}});
  CHECK(skipped.status == 1);
  CHECK_THAT(skipped.out, ContainsSubstring("skipped: set TEST_POSTGRES_URL"));
}

TEST_CASE("an unreachable server is a clear error, and its password appears nowhere") {
  // A port of our own that nothing listens on.
  const int unheard = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(bind(unheard, reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(getsockname(unheard, reinterpret_cast<sockaddr*>(&address), &size) == 0);
  const std::string url = "postgresql://me:hunter2@127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + "/db";

  const test::TempDir directory;
  const auto run = test::run_bench_host(
      directory, {"run", write_quick_config(directory), "--set", "store=postgres", "--output", "gate.json"},
      {{"TEST_POSTGRES_URL", url}});
  close(unheard);
  CHECK(run.status == 3);
  CHECK_THAT(run.out, ContainsSubstring("cannot connect to PostgreSQL") && ContainsSubstring("127.0.0.1"));
  const auto everything =
      run.out + run.err + test::read_file(directory / "gate.json") + test::read_file(directory / "history.sqlite");
  CHECK(everything.find("hunter2") == std::string::npos);
}

TEST_CASE("the policy passes on PostgreSQL and containers, and leaves nothing behind") {
  SKIP_UNLESS(has_services(), "TEST_POSTGRES_URL or TEST_DOCKER_IMAGE is not set");
  const test::TempDir directory;
  const auto before = std::pair(trial_schemas(), trial_containers());
  const auto run = test::run_bench_host(
      directory, {"run", write_quick_config(directory), "--set", "store=postgres", "--set", "host=container",
                  "--filter", "*.steady", "--filter", "*.failover", "--filter", "*.zombie", "--format", "json"});
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK_THAT(run.out, ContainsSubstring("PostgreSQL 1") && ContainsSubstring("engine_version"));
  CHECK(std::pair(trial_schemas(), trial_containers()) == before);
}

TEST_CASE("the schema and containers are removed after a time-out, and after the host is killed") {
  SKIP_UNLESS(has_services(), "TEST_POSTGRES_URL or TEST_DOCKER_IMAGE is not set");
  const bool times_out = GENERATE(true, false);
  const test::TempDir directory;
  const auto config = directory.write("slow.yaml", std::string(R"(
plugins: [runtime]
include: [runtime.failover]
scenarios: [{match: "*", params: {store: postgres, host: container, lease: 10m}}]
sampling: {warmup: 0, timeout: )") + (times_out ? "3s}" : "60s}"));
  const auto before = std::pair(trial_schemas(), trial_containers());
  test::Program host({test::get_build_path("bin/bench-host"), "run", config, "--db", directory / "history.sqlite"});
  REQUIRE(test::wait_until([&] { return trial_schemas() > before.first; }));
  if (!times_out) {
    REQUIRE(test::wait_until([&] { return trial_containers() != before.second; }));
    host.signal(SIGKILL);
  }
  CHECK(host.wait().status == (times_out ? 3 : 128 + SIGKILL));
  CHECK(test::wait_until([&] { return std::pair(trial_schemas(), trial_containers()) == before; }));
}

// BENCH_TEST_KILLS=500 gives the long version.
TEST_CASE("SIGKILL at any moment of a run on PostgreSQL and containers leaves nothing") {
  SKIP_UNLESS(has_services(), "TEST_POSTGRES_URL or TEST_DOCKER_IMAGE is not set");
  const std::string kill_count = process::get_environment_variable("BENCH_TEST_KILLS");
  const test::TempDir directory;
  const test::TempDir temporary;
  const auto config = directory.write("endless.yaml", R"(
plugins: [runtime]
include: [runtime.failover]
scenarios: [{match: "*", params: {store: postgres, host: container, lease: 500ms, heartbeat: 50ms}}]
sampling: {warmup: 0, trials: 1000}
)");
  const auto before = std::pair(trial_schemas(), trial_containers());
  REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);  // Whatever outlives the host becomes our child.

  std::mt19937 random(5);
  for (int kills = kill_count.empty() ? 5 : std::stoi(kill_count); kills > 0; --kills) {
    // Either about when the schema is made, or at any time in the trial that follows.
    const bool early = random() % 3 == 0;
    const auto delay = std::chrono::microseconds(random() % (early ? 400'000 : 2'000'000));
    test::Program host({test::get_build_path("bin/bench-host"), "run", config, "--db", directory / "history.sqlite"},
                       {{"TMPDIR", temporary.path()}});
    if (!early) REQUIRE(test::wait_until([&] { return trial_schemas() > before.first; }));
    std::this_thread::sleep_for(delay);
    host.signal(SIGKILL);
    host.wait();

    CAPTURE(kills, early, delay.count());
    REQUIRE(test::wait_until([] { return !has_children(); }));
    REQUIRE(trial_schemas() == before.first);
    REQUIRE(trial_containers() == before.second);
    REQUIRE(std::filesystem::is_empty(temporary.path()));
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}
