// The gate passes only on evidence, and what is timed is what a program would pay.

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <regex>
#include <thread>

#include "end_to_end/session.hpp"

namespace {

/// Writes a config that selects one scenario of the new version, with default sampling unless `entry` sets it.
std::string write_evidence_config(const test::Session& session, const std::string& scenario,
                                  const std::string& entry = "", const std::string& top_level = "") {
  return session.write("config.yaml", "plugins: ['" + test::get_fixture_path("v2/evidence") + "']\ninclude: [" +
                                          scenario + "]\nscenarios: [{match: '*', " + entry + "}]\n" + top_level);
}

test::JsonOutput compare_evidence_versions(const test::Session& session, const std::string& config) {
  return session.run_json({"run", config, "--against", test::get_fixture_path("v1/evidence")});
}

const std::string brief_sampling = "sampling: {time: 60ms}";

/// Serves one connection at a time, and spends 300 µs of CPU time on each request.
void serve_requests(const std::stop_token& stop, int listener) {
  const auto read_cpu_ns = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  std::vector<pollfd> sockets{{listener, POLLIN, 0}};
  while (!stop.stop_requested()) {
    poll(sockets.data(), sockets.size(), 20);
    for (pollfd& connection : std::span(sockets).subspan(1)) {
      char byte = 0;
      if (connection.revents == 0) continue;
      if (read(connection.fd, &byte, 1) != 1) {
        close(std::exchange(connection.fd, -1));
        continue;
      }
      for (const auto end_ns = read_cpu_ns() + 300'000; read_cpu_ns() < end_ns;) {
      }
      send(connection.fd, &byte, 1, MSG_NOSIGNAL);
    }
    if (sockets.front().revents != 0) sockets.push_back({accept4(listener, nullptr, nullptr, SOCK_CLOEXEC), POLLIN, 0});
  }
}

}  // namespace

TEST_CASE("a fourfold slowdown fails with any exact number of trials") {
  const test::Session session;
  const std::string trials = GENERATE("1", "2", "3", "5");
  const auto run =
      compare_evidence_versions(session, write_evidence_config(session, "sleep", "sampling: {trials: " + trials + "}"));
  CHECK(run.get_verdict("sleep") == "regressed");
  CHECK(run.status == 1);
}

TEST_CASE("an inconclusive verdict fails only with --strict") {
  const test::Session session;
  const std::string config = write_evidence_config(session, "sleep", "sampling: {trials: 1}, thresholds: {time: 500%}");
  const auto run = compare_evidence_versions(session, config);
  CHECK(run.get_verdict("sleep") == "inconclusive");
  CHECK(run.status == 0);
  CHECK(session.run_text({"run", config, "--against", test::get_fixture_path("v1/evidence"), "--strict"}).status == 1);
}

TEST_CASE("a baseline that cannot be measured exits 3, unless its build digest is accepted") {
  const test::Session session;
  const auto run = compare_evidence_versions(session, write_evidence_config(session, "base_throws", brief_sampling));
  CHECK(run.status == 3);
  const auto accept = [&](const std::string& base) {
    const std::string entry = "accept: [{match: base_throws, verdict: inconclusive, reason: r, base: '" + base + "'}]";
    return compare_evidence_versions(session, write_evidence_config(session, "base_throws", brief_sampling, entry))
        .status;
  };
  CHECK(accept(run.json["comparison"]["base_plugins"].items.at(0)["build"].text.substr(0, 12)) == 0);
  CHECK(accept(test::get_fixture_path("v1/evidence")) == 3);
}

TEST_CASE("a percentile that the config names is gated even where the base is below the clock's resolution") {
  const test::Session session;
  const auto run = compare_evidence_versions(
      session,
      write_evidence_config(session, "short_base", "sampling: {time: 200ms}, thresholds: {p95: 15%, time: off}"));
  CHECK(run.get_verdict("short_base", "p95") == "regressed");
  CHECK(run.status == 1);
}

TEST_CASE("an exact metric regresses if any one case does, with or without a tolerance") {
  const test::Session session;
  const std::string thresholds = GENERATE("thresholds: {time: off}", "thresholds: {time: off, score: 10%}");
  const auto run = compare_evidence_versions(session, write_evidence_config(session, "scores", thresholds));
  CHECK(run.get_verdict("scores", "score") == "regressed");
  CHECK(run.status == 1);
}

TEST_CASE("a rare stall and a slow warm-up do not hide a regression under default sampling") {
  const test::Session session;
  const std::string scenario = GENERATE("compaction", "cold_start");
  const auto run = compare_evidence_versions(session, write_evidence_config(session, scenario));
  CHECK(run.get_verdict(scenario) == "regressed");
  CHECK(run.get_change(scenario)["change"].get_number() > 0.5);
}

TEST_CASE("peak memory is gated by default, above 25% and 16 MiB") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer multiplies memory");
  const test::Session session;
  const std::string entry = brief_sampling + ", thresholds: {time: off, p95: off}";
  const auto large = compare_evidence_versions(session, write_evidence_config(session, "large_table", entry));
  CHECK(large.get_verdict("large_table", "peak_memory") == "regressed");
  CHECK(large.status == 1);
  CHECK(compare_evidence_versions(session, write_evidence_config(session, "small_table", entry)).status == 0);
}

TEST_CASE("a run that skips every scenario does not pass") {
  const test::Session session;
  const auto run = session.run_text({"run", write_evidence_config(session, "skips")});
  CHECK(run.status == 3);
  CHECK_THAT(run.out, ContainsSubstring("nothing was measured"));
}

TEST_CASE("a reported name does not replace a built-in metric") {
  const test::Session session;
  const auto run = session.run_json({"run", write_evidence_config(session, "reports_time", brief_sampling)});
  CHECK(run.get_value("reports_time", "time") > 10);
  CHECK(run.get_value("reports_time", "counter.time") == 1);
  CHECK(run.get_value("reports_time", "counter.p95") == 1);
}

TEST_CASE("a load measures operations that outlast its rounds") {
  const test::Session session;
  const std::string rate = GENERATE("", "rate: 2/s, ");
  const auto run = session.run_json(
      {"run", write_evidence_config(session, "slow_service",
                                    "sampling: {min_rounds: 2}, load: {" + rate + "users: 3, duration: 200ms}")});
  const double time_ns = run.get_value("slow_service", "time");
  CHECK(time_ns >= 150e6);
  CHECK(run.get_value("slow_service", "ops_per_s") == Approx(rate.empty() ? 3e9 / time_ns : 2).epsilon(0.3));
}

TEST_CASE("a local server's work counts, even where it preempts the client") {
  const test::Session session;
  sockaddr_un address{AF_UNIX};
  (session / "socket").copy(address.sun_path, sizeof address.sun_path - 1);
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  REQUIRE(bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
  REQUIRE(listen(listener, 8) == 0);
  const int cpu = sched_getcpu();
  std::jthread server([cpu, listener](const std::stop_token& stop) {
    cpu_set_t mask{};
    CPU_SET(cpu, &mask);
    sched_setaffinity(0, sizeof mask, &mask);
    serve_requests(stop, listener);
    close(listener);
  });
  const std::string config =
      write_evidence_config(session, "client", brief_sampling + ", params: {socket: '" + session / "socket" + "'}");
  const auto run =
      test::run({"taskset", "-c", std::to_string(cpu), "nice", "-n", "19", test::get_build_path("bin/bench-host"),
                 "run", config, "--db", session.get_history_path(), "--format", "json"});
  const test::JsonOutput answer{run, host::parse_json(run.out)};
  CHECK(answer.get_value("client", "time") >= 300e3);
}

TEST_CASE("the headline counts each result once, under the verdict of its row") {
  const test::Session session;
  const auto run = session.run_text({"run",
                                     write_evidence_config(session, "sleep, scores, base_throws, skips",
                                                           "sampling: {time: 60ms}, budgets: {time: {max: 1ms}}"),
                                     "--against", test::get_fixture_path("v1/evidence")});
  const std::string headline = run.out.substr(0, run.out.find('\n'));
  CHECK(headline == "FAILED: 2 regressed, 1 inconclusive, 1 skipped");
  CHECK(std::regex_search(run.out, std::regex("\nscores +regressed\n")));
}
