#include <dlfcn.h>

#include <csignal>
#include <sstream>

#include "end_to_end/session.hpp"

using test::Session;
namespace fs = std::filesystem;

TEST_CASE("a signal during a run keeps the measured results, and leaves no process or file") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGKILL);
  CAPTURE(signal);
  const Session session;
  const std::string config = session.write_config("broken", "include: [fine, hangs]");
  REQUIRE(session.run_text({"run", config, "--filter", "fine"}).status == 0);

  const std::string log = session / "log";
  test::Program run = session.start({"run", config, "--set", "log=" + log});
  REQUIRE(test::wait_until([&] { return !test::read_lines(log).empty(); }));
  REQUIRE(
      test::wait_until([&] { return session.run_json({"show", "2"}).get_result("fine")["rounds"].get_number() == 1; }));
  CHECK(session.run_json({"show", "2"}).json["run"]["status"].text == "running");
  run.signal(signal);
  CHECK(run.wait().status == 128 + signal);

  std::string daemon;
  std::string scratch;
  std::istringstream(test::read_lines(log).front()) >> daemon >> scratch;
  CHECK(test::wait_until([&] { return session.count_run_directories() == 0; }));
  CHECK_FALSE(fs::exists("/proc/" + daemon));
  CHECK_FALSE(fs::exists(scratch));
  CHECK(fs::exists(log + ".cleaned"));

  const auto shown = session.run_json({"show", "2"});
  CHECK(shown.json["run"]["status"].text == "interrupted");
  CHECK(shown.json["run"]["passed"].is_null());
  CHECK(shown.get_result("fine")["status"].text == "incomplete");
  CHECK(shown.get_value("fine", "time") > 0);
  CHECK(session.run_json({"show", "latest"}).json["run"]["id"].get_number() == 1);
}

TEST_CASE("a timeout kills the scenario's children and runs its clean-up") {
  const Session session;
  const std::string log = session / "log";
  CHECK(session
            .run_text({"run", session.write_config("broken", "sampling: {timeout: 2s}\ninclude: [hangs]"), "--set",
                       "log=" + log})
            .status == 3);
  const std::string line = test::read_lines(log).at(0);
  CHECK_FALSE(fs::exists("/proc/" + line.substr(0, line.find(' '))));
  CHECK(fs::exists(log + ".cleaned"));
}

TEST_CASE("a disk that fills in mid-run keeps what was stored until then") {
  const Session session;
  const std::string config =
      session.write_config("valid", "sampling: {min_rounds: 100000, warmup: 0, time: 1ms}\ninclude: [work]");
  REQUIRE(session.run_text({"run", config, "--max-time", "100ms"}).status != 2);
  // The limit on file size must admit the snapshot's largest library too, so the history is first made larger.
  // libstdc++ is 2 MB on Debian, and ten times that with the debug information of conda-forge's build.
  Dl_info standard_library{};
  REQUIRE(dladdr(reinterpret_cast<void*>(&std::get_terminate), &standard_library) != 0);
  const auto min_history_bytes =
      std::max<std::uintmax_t>((test::sanitizer.empty() ? 4U : 16U) << 20, fs::file_size(standard_library.dli_fname));
  while (fs::file_size(session.get_history_path()) < min_history_bytes) {
    session.write("padded.files/noise", test::run({"head", "-c", "4000000", "/dev/urandom"}).out);
    fs::copy_file(test::get_fixture_path("broken"), session / "padded.so", fs::copy_options::overwrite_existing);
    REQUIRE(session.run_text({"run", session / "padded.so", "--filter", "fine"}).status == 0);
  }
  const auto before = session.run_json({"show", "latest"});
  const std::string limit = "--fsize=" + std::to_string(fs::file_size(session.get_history_path()) + 16384);
  const auto full = test::run(
      {"prlimit", limit, test::get_build_path("bin/bench-host"), "run", config, "--db", session.get_history_path()});
  CHECK(full.status == 3);
  CHECK_THAT(full.err, ContainsSubstring("history.sqlite"));
  CHECK_THAT(full.out, ContainsSubstring("INTERRUPTED"));

  const auto runs = session.run_json({"runs"}).json["runs"].items;
  CHECK(runs.back()["status"].text == "interrupted");
  CHECK(session.run_json({"show", runs.back()["id"].spelling()}).get_result("work")["rounds"].get_number() > 0);
  CHECK(session.run_json({"show", "latest"}).out == before.out);
}

TEST_CASE("a plugin that is replaced in mid-run is measured as it was") {
  const Session session;
  fs::copy_file(test::get_fixture_path("v1/evolving"), session / "live.so");
  session.write("rounds.yaml", "sampling: {min_rounds: 30, time: 30ms}");
  test::Program run = session.start({"run", "rounds.yaml", "live.so", "--filter", "counted", "--filter", "other_corpus",
                                     "--set", "log=" + session / "log"});
  REQUIRE(test::wait_until([&] { return !test::read_lines(session / "log").empty(); }));
  session.write("live.so", test::read_file(test::get_fixture_path("v2/evolving")));
  CHECK(run.wait().status == 0);
  CHECK(session.run_json({"show"}).get_result("other_corpus")["facts"]["corpus_size"].text == "1000");
}

TEST_CASE("--max-time ends a run, and what it left unmeasured does not pass") {
  const Session session;
  const auto run = session.run_json({"run", test::get_fixture_path("shapes"), "--filter", "marked", "--filter",
                                     "fixture.a", "--set", "setup=2s", "--max-time", "1900ms"});
  CHECK(run.status == 3);
  CHECK(run.get_result("marked")["status"].text == "incomplete");
  CHECK_THAT(run.get_result("fixture.a")["message"].text, ContainsSubstring("--max-time"));
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitized worker starts too slowly for a round in this time");
  CHECK(run.get_result("marked")["rounds"].get_number() == 1);
}
