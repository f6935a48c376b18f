#include <unistd.h>

#include <csignal>
#include <fstream>
#include <list>
#include <random>
#include <thread>

#include "end_to_end/session.hpp"
#include "store/history.hpp"

using test::Session;
namespace fs = std::filesystem;

namespace {

bool is_intact(const Session& session) {
  host::History history(session.get_history_path(), host::History::Access::read);
  host::Rows check = history.database().query("PRAGMA integrity_check");
  return check.next() && check.read_text() == "ok" && !history.database().query("PRAGMA foreign_key_check").next();
}

bool has_processes(const Session& session) {
  for (const auto& entry : fs::directory_iterator("/proc")) {
    std::string command;
    std::error_code ignored_error;
    if (fs::exists(entry.path() / "cmdline", ignored_error))
      std::getline(std::ifstream(entry.path() / "cmdline"), command);
    if (command.find(session / "bench-") != std::string::npos) return true;
  }
  return false;
}

}  // namespace

// BENCH_TEST_KILLS=500 gives the long version.
TEST_CASE("SIGKILL at any point of run, import or prune loses no data and leaves no process or file") {
  const char* kill_count_override = std::getenv("BENCH_TEST_KILLS");
  const Session session;
  const std::string config = session.write_config("shapes", "include: [trial, \"fixture.*\"]");
  REQUIRE(session.run_text({"run", config, "--label", "kept"}).status == 0);
  REQUIRE(
      session.run_text({"run", config, "--db", "other.sqlite", "--against", test::get_fixture_path("shapes")}).status ==
      0);
  const std::string kept = session.run_json({"show", "kept"}).out;

  std::mt19937 random(8);
  for (int remaining_kills = kill_count_override != nullptr ? std::atoi(kill_count_override) : 24; remaining_kills > 0;
       --remaining_kills) {
    const auto [command, max_delay] = std::vector<std::pair<test::Arguments, std::chrono::microseconds>>{
        {{"run", config}, std::chrono::milliseconds(200)},
        {{"import", "other.sqlite"}, std::chrono::milliseconds(25)},
        {{"prune", "--keep", "0"}, std::chrono::milliseconds(20)}}[random() % 3];
    test::Program process = session.start(command);
    std::this_thread::sleep_for(std::chrono::microseconds(random()) % max_delay);
    process.signal(SIGKILL);
    process.wait();

    CAPTURE(remaining_kills, command);
    REQUIRE(session.run_json({"show", "kept"}).out == kept);
    REQUIRE(is_intact(session));
    REQUIRE(test::wait_until([&] { return session.count_run_directories() == 0 && !has_processes(session); }));
  }
  CHECK(session.run_text({"run", config, "--against", "kept"}).status == 0);
}

TEST_CASE("eight concurrent writers and a reader lose no data, and the runs report the overlap") {
  const Session session;
  const std::string config = session.write_config("shapes", "sampling: {trials: 10}\ninclude: [trial]");
  std::list<test::Program> writers;
  for (int writer = 0; writer < 8; ++writer) {
    writers.emplace_back(test::Arguments{test::get_build_path("bin/bench-host"), "run", config, "--set", "pause=50ms",
                                         "--db", session.get_history_path()});
  }
  REQUIRE(test::wait_until([&] { return fs::exists(session.get_history_path()); }));
  for (int read_index = 0; read_index < 10; ++read_index) CHECK(session.run_text({"runs"}).status == 0);
  for (test::Program& writer : writers) CHECK(writer.wait().status == 0);
  for (int id = 1; id <= 8; ++id)
    CHECK(session.run_json({"show", std::to_string(id)}).get_result("trial")["rounds"].get_number() == 10);
  CHECK_THAT(session.run_text({"show", "4"}).out, ContainsSubstring("it overlapped with run"));
  CHECK(session.run_json({"run", config}).list_warnings("trial").empty());
}

TEST_CASE("a corrupt history gives an error, and is not modified") {
  const Session session;
  const std::string config = session.write_config("valid", "include: [work]");
  REQUIRE(session.run_text({"run", config}).status == 0);
  std::string bytes = test::read_file(session.get_history_path());
  constexpr std::ptrdiff_t page_bytes = 4096;
  std::fill(bytes.begin() + 2 * page_bytes, bytes.begin() + 16 * page_bytes, 'x');
  session.write("history.sqlite", bytes);
  for (const test::Arguments& command : {test::Arguments{"show"}, {"run", config}, {"prune", "--keep", "0"}}) {
    const auto answer = session.run_text(command);
    CHECK(answer.status >= 2);
    CHECK_THAT(answer.err, ContainsSubstring("history.sqlite") && ContainsSubstring("malformed"));
  }
  CHECK(test::read_file(session.get_history_path()) == bytes);
}

TEST_CASE("an unprivileged user can work in a path with special characters, and read a read-only history") {
  const Session session;
  const fs::path home = session.path() / "Zo\u00EB's b\u00E4nk 100%";
  fs::create_directories(home / "lib/bench-host");
  fs::create_directories(home / "bin");
  fs::copy(test::get_build_path("bin/bench-host"), home / "bin");
  fs::copy(test::get_build_path("lib/bench-host"), home / "lib/bench-host");
  fs::copy(test::get_fixture_path("broken"), home / "m\u00EDa plugin.so");
  for (const fs::path& directory : {session.path(), home}) fs::permissions(directory, fs::perms::all);
  const auto run_as_user = [&](test::Arguments command) {
    command.insert(command.begin(), home / "bin/bench-host");
    if (geteuid() == 0)
      command.insert(command.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
    return test::run(
        command, {{"TMPDIR", home}, {"LC_ALL", "de_DE.UTF-8"}, {"TZ", "Asia/Kathmandu"}, {"BENCH_HOST_DB", ""}}, home);
  };
  const test::Arguments run{"run", "m\u00EDa plugin.so", "--filter", "fine"};
  const auto first = run_as_user(run);
  CAPTURE(first.out, first.err);
  REQUIRE(first.status == 0);
  CHECK(first.err.find("LD_") == std::string::npos);

  const auto writable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  fs::permissions(home / "results", writable, fs::perm_options::remove);
  CHECK(run_as_user(run).status == 2);
  fs::permissions(home / "results/history.sqlite", writable, fs::perm_options::remove);
  CHECK(run_as_user({"compare", "1", "1", "--remeasure"}).status == 0);
  CHECK_THAT(run_as_user(run).err, ContainsSubstring("Permission denied"));
  fs::permissions(home / "results", fs::perms::owner_all);
}
