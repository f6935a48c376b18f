#include "store/history.hpp"

#include "analysis/fake_runs.hpp"
#include "experiment/run_writer.hpp"
#include "json/json.hpp"
#include "report/report.hpp"
#include "store/references.hpp"
#include "store/schema.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace host;
using namespace test;

namespace {

void record_run(History& history, Run& run) {
  RunWriter(history, run, [](const Build&, const BuildFile& file) {
    return "content of " + file.digest;
  }).close(evaluate(run, run.policy));
}

std::string make_document(const Run& run) {
  return to_json(make_evaluation_document(evaluate(run, run.policy), Scope::run));
}

}  // namespace

TEST_CASE("a run round-trips through the history, and its views can be queried") {
  const TempDir directory;
  Result result = add_metric(make_fake_result("it's \"odd\"; --", 1300), {"size", "B"}, {1.5, std::nan("")});
  result.swept.set("n", 3);
  result.metadata.checks = {{"found", false, "no"}};
  result.rounds[0].latency.add(77);
  result.rounds[0].outcomes = {{"ok", 1, 2}};
  result.rounds[1].spans = {{"phase", result.rounds[0].latency}};
  Result base = make_fake_result(result.scenario, 1000);
  base.swept = result.swept;
  Run run = make_paired_run({base}, {result}, "thresholds: {time: 7%}");
  run.get_builds() = {{.name = "plugin", .digest = "build", .files = {{"plugin.so", "file"}}}};
  History history(directory / "h.sqlite", History::Access::create);
  record_run(history, run);

  CHECK(make_document(History(directory / "h.sqlite", History::Access::read).load(1)) == make_document(run));
  Database& database = history.database();
  CHECK(read_content(database, "file") == "content of file");
  CHECK(database.query_integer(
            "SELECT round(value) FROM metric_values WHERE metric = 'time' AND json_extract(params, '$.n') = 3") ==
        1300);
  CHECK(database.query_integer(
            "SELECT count(*) FROM round_times WHERE side = 'base' AND ns_per_op BETWEEN 998 AND 1002") == 12);
  CHECK(database.query_integer("SELECT run FROM verdicts WHERE metric = 'time' AND verdict = 'regressed'") == 1);
  CHECK(std::distance(std::filesystem::directory_iterator(directory.path()), {}) == 1);
}

TEST_CASE("a cell that cannot be read is reported as a damaged history by every loader") {
  const TempDir directory;
  History history(directory / "h.sqlite", History::Access::create);
  Run run = make_fake_run({make_fake_result("a", 1)});
  record_run(history, run);
  const auto has_file_name = ContainsSubstring("h.sqlite is damaged");
  history.database().run_script(
      R"(UPDATE rounds SET reported = '{"outcomes": {"o": {"succeeded": 2, "attempts": 1}}}')");
  CHECK_THROWS_WITH(history.load(1), has_file_name && ContainsSubstring("outcome \"o\""));
  history.database().run_script("UPDATE results SET details = '{'; UPDATE runs SET selection = '{'");
  CHECK_THROWS_WITH(history.load(1), has_file_name);
  CHECK_THROWS_WITH(history.load_result(1), has_file_name);
  CHECK_THROWS_WITH(history.load_outlines(), has_file_name);
  history.database().run_script("UPDATE runs SET status = 'odd'");
  CHECK_THROWS_WITH(history.load_headers(), has_file_name);
}

TEST_CASE("latest counts complete runs, and only the config's where one is given") {
  const TempDir directory;
  History history(directory / "h.sqlite", History::Access::create);
  for (const char* name : {"nightly", "smoke", "nightly", "smoke"}) {
    Run run = make_fake_run({make_fake_result("a", 1)});
    run.uuid = std::to_string(history.load_headers().size());
    run.name = name;
    if (run.uuid == "3") run.status = RunStatus::interrupted;
    record_run(history, run);
  }
  CHECK(find_run(history, "latest") == 3);
  CHECK(find_run(history, "latest~1") == 2);
  CHECK(find_run(history, "latest~1", "nightly") == 1);
  CHECK(find_run(history, "4") == 4);
  CHECK_THROWS_WITH(find_run(history, "latest~1", "smoke"), ContainsSubstring("has 1 complete run of the config"));
  CHECK_THROWS_WITH(find_run(history, "label:none"), ContainsSubstring("no run's number, label or git revision"));
}

TEST_CASE("migrations apply in order, all or none") {
  const TempDir directory;
  Database database(directory / "h.sqlite", Database::Access::create);
  const std::array<std::string_view, 4> scripts{"CREATE TABLE t (a); INSERT INTO t VALUES (1)",
                                                "ALTER TABLE t ADD b DEFAULT 2", "DELETE FROM t", "nonsense"};
  migrate(database, std::span(scripts).first(1));
  CHECK_THROWS_AS(migrate(database, scripts), StorageError);
  CHECK(database.query_integer("PRAGMA user_version") == 1);
  migrate(database, std::span(scripts).first(2));
  CHECK(database.query_integer("SELECT a + b FROM t") == 3);
}

TEST_CASE("a file that is not this release's history is rejected and not modified") {
  const TempDir directory;
  directory.write("text", std::string(2000, 'x'));
  Database(directory / "foreign", Database::Access::create).run_script("CREATE TABLE invoices (total)");
  History(directory / "newer", History::Access::create).database().run_script("PRAGMA user_version = 99");
  for (const auto& [name, message] : {std::pair{"text", "not a bench-host history"},
                                      {"foreign", "another program's"},
                                      {"newer", "newer bench-host"}}) {
    const std::string before = read_file(directory / name);
    CHECK_THROWS_WITH(History(directory / name, History::Access::create), ContainsSubstring(message));
    CHECK(read_file(directory / name) == before);
  }
}

TEST_CASE("a history of an older format is migrated for reading without being written") {
  const TempDir directory;
  const std::string path = directory / "h.sqlite";
  {
    History history(path, History::Access::create);
    Run run = make_fake_run({make_fake_result("a", 1)});
    record_run(history, run);
  }
  const std::string before = read_file(path);
  std::vector<std::string_view> scripts(get_migrations().begin(), get_migrations().end());
  scripts.emplace_back("ALTER TABLE runs ADD added DEFAULT 7");
  History history(path, History::Access::read, scripts);
  CHECK(history.database().query_integer("SELECT added FROM runs") == 7);
  CHECK(history.load(1).get_results().at(0).scenario == "a");
  CHECK((read_file(path) == before));
}
