// The history beside other programs and processes, and after damage.

#include <csignal>

#include "end_to_end/session.hpp"
#include "store/history.hpp"

namespace fs = std::filesystem;

namespace {

/// A run of 4 trials, which stays in its first trial until `release` is called.
class BlockedRun {
 public:
  explicit BlockedRun(const test::Session& session) : session_(session), program_(start_run(session)) {
    REQUIRE(test::wait_until([&] { return fs::exists(session / "started"); }));
  }

  void release() const { session_.write("released", ""); }
  test::Program& get_program() { return program_; }

 private:
  static test::Program start_run(const test::Session& session) {
    session.compile("blocked", R"(#include <bench/bench.hpp>
#include <fstream>
#include <unistd.h>
BENCH_TRIAL("blocked", trial) {
  (void)trial;
  std::ofstream("started") << 1;
  while (access("released", F_OK) != 0) usleep(1000);
})");
    return session.start({"run", session.write("blocked.yaml", "{plugins: [blocked.so], sampling: {trials: 4}}")});
  }

  const test::Session& session_;
  test::Program program_;
};

void execute_on_history(const test::Session& session, const std::string& sql) {
  host::Database(session.get_history_path(), host::Database::Access::write).run_script(sql);
}

}  // namespace

TEST_CASE("another program's open cursor loses no round, is reported, and does not block an interrupt") {
  const bool is_interrupted = GENERATE(false, true);
  const test::Session session;
  BlockedRun run(session);
  {
    host::Database reader(session.get_history_path(), host::Database::Access::read);
    host::Rows cursor = reader.query("SELECT id FROM runs");
    REQUIRE(cursor.next());
    run.release();
    REQUIRE(test::wait_until([&] { return run.get_program().read_stderr().find("run-1.json") != std::string::npos; }));
    if (is_interrupted) {
      run.get_program().signal(SIGINT);
      CHECK(run.get_program().wait().status == 128 + SIGINT);
    }
  }
  if (is_interrupted) {
    CHECK(session.run_text({"import", "history.sqlite.run-1.json"}).status == 0);
  } else {
    CHECK(run.get_program().wait().status == 0);
    CHECK_FALSE(fs::exists(session / "history.sqlite.run-1.json"));
  }
  const auto shown = session.run_json({"show", "1"});
  CHECK(shown.json["run"]["status"].text == "complete");
  CHECK(shown.get_result("blocked")["rounds"].get_number() == 4);
}

TEST_CASE("prune keeps a live run whose process id it cannot see") {
  const test::Session session;
  BlockedRun run(session);
  execute_on_history(session, "UPDATE runs SET process = '1 0 another-namespace'");
  CHECK(session.run_text({"prune", "--keep", "0"}).status == 0);
  CHECK(session.run_json({"show", "1"}).json["run"]["status"].text == "running");
  run.release();
  CHECK(run.get_program().wait().status == 0);
}

TEST_CASE("a complete run replaces its partial copy, and a partial copy replaces nothing") {
  const test::Session source;
  const test::Session target;
  BlockedRun run(source);
  REQUIRE(source.run_text({"export", "1", "--output", target / "partial.json"}).status == 0);
  CHECK(target.run_text({"import", source.get_history_path()}).status == 2);
  run.release();
  REQUIRE(run.get_program().wait().status == 0);

  REQUIRE(target.run_text({"import", "partial.json", "--label", "kept"}).status == 0);
  REQUIRE(target.run_text({"import", source.get_history_path()}).status == 0);
  REQUIRE(target.run_text({"import", "partial.json"}).status == 0);
  const auto shown = target.run_json({"show", "kept"});
  CHECK(shown.json["run"]["id"].get_number() == 1);
  CHECK(shown.get_result("blocked")["rounds"].get_number() == 4);

  CHECK(target.run_text({"import", "partial.json", source.get_history_path(), "--db", "both.sqlite"})
            .out.starts_with("Imported 1 run:"));
  CHECK(target.run_json({"show", "--db", "both.sqlite"}).get_result("blocked")["rounds"].get_number() == 4);
}

TEST_CASE("reading or importing a history changes no byte, even if it is empty or has an unfinished write") {
  const test::Session session;
  session.write("empty.sqlite", "");
  CHECK(session.run_text({"runs", "--db", "empty.sqlite"}).status == 0);
  CHECK(fs::file_size(session / "empty.sqlite") == 0);

  REQUIRE(session.run_text({"run", session.write_config("valid", "include: [work]"), "--label", "kept"}).status == 0);
  {
    host::Database writer(session.get_history_path(), host::Database::Access::write);
    writer.run_script(
        "PRAGMA cache_size = 1; BEGIN; UPDATE runs SET label = 'lost'; UPDATE contents SET zstd = zeroblob(999999)");
    for (const std::string& suffix : test::Arguments{"", "-journal"})
      fs::copy(session.get_history_path() + suffix, session / ("killed.sqlite" + suffix));
  }
  const std::string before = test::read_file(session / "killed.sqlite");
  REQUIRE((before != test::read_file(session.get_history_path())));
  CHECK(session.run_text({"show", "kept", "--db", "killed.sqlite"}).status == 0);
  CHECK(session.run_text({"import", "killed.sqlite", "--db", "new.sqlite"}).status == 0);
  CHECK((test::read_file(session / "killed.sqlite") == before));
  CHECK(session.count_run_directories() == 0);
}

TEST_CASE("recording or importing a build again repairs its damaged archive") {
  const std::string damage = GENERATE("UPDATE contents SET zstd = x'00'", "DELETE FROM contents",
                                      "UPDATE contents SET zstd = (SELECT min(zstd) FROM contents)",
                                      "UPDATE build_files SET content = 'other'");
  const test::Session session;
  const std::string config = session.write_config("valid", "include: [work]");
  REQUIRE(session.run_text({"run", config}).status == 0);
  const std::string expected = session.run_text({"export", "1"}).out;
  for (const test::Arguments& repair :
       {test::Arguments{"run", config}, {"import", session.write("run.json", expected)}}) {
    CAPTURE(damage, repair);
    execute_on_history(session, damage);
    REQUIRE(session.run_text(repair).status == 0);
    CHECK((session.run_text({"export", "1"}).out == expected));
  }
}

TEST_CASE("a checkout that git refuses to read gives a warning with git's reason") {
  const test::Session session;
  REQUIRE(test::run({"git", "init", "--quiet", session.path()}).status == 0);
  const std::string config = session.write_config("valid", "include: [work]");
  CHECK_THAT(session.run_text({"run", config}).err, !ContainsSubstring("checkout"));
  const auto run = session.run_text(
      {"run", config},
      {{"GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"}, {"GIT_CONFIG_GLOBAL", "/dev/null"}, {"GIT_CONFIG_NOSYSTEM", "1"}});
  CHECK(run.status == 0);
  CHECK_THAT(run.err, ContainsSubstring("safe.directory"));
}
