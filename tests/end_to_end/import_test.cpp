// What an import does with a run that it already has, and with shards that do not make one whole run.

#include "end_to_end/session.hpp"
#include "store/history.hpp"

namespace {

/// Records shard `number` of 2 in `number`.sqlite, and returns the exit status.
int record_shard(const test::Session& session, const std::string& number, const test::Variables& variables = {},
                 const test::Arguments& options = {}) {
  const std::string config = session.write_config(
      "v1/evolving", "include: [same, slower]\nscenarios: [{match: '*', budgets: {time: {max: '${LIMIT:-1h}'}}}]");
  test::Arguments arguments{"run", config, "--shard", number + "/2", "--db", number + ".sqlite"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return session.run_text(arguments, variables).status;
}

}  // namespace

TEST_CASE("importing a known run sets the label and commit that the command names") {
  const test::Session session;
  REQUIRE(session.run_text({"run", session.write_config("valid", "include: [work]")}).status == 0);
  REQUIRE(session.run_text({"export", "--output", "run.json"}).status == 0);
  CHECK(session.run_text({"import", "run.json", "--label", "v1", "--commit", "abcdef1"})
            .out.starts_with("Updated 1 run"));
  CHECK(session.run_text({"import", "run.json"}).out.starts_with("Nothing is new"));
  for (const char* reference : {"v1", "abcdef1"})
    CHECK(session.run_json({"show", reference}).json["run"]["id"].get_number() == 1);
}

TEST_CASE("a history that holds no run is not imported") {
  const test::Session session;
  const host::History empty(session / "2.sqlite", host::History::Access::create);
  REQUIRE(record_shard(session, "1") == 0);
  for (const test::Arguments& command : {test::Arguments{"import", "2.sqlite"}, {"import", "1.sqlite", "2.sqlite"}}) {
    const auto rejected = session.run_text(command);
    CHECK(rejected.status == 2);
    CHECK_THAT(rejected.err, ContainsSubstring("2.sqlite holds no run"));
  }
}

TEST_CASE("shards with different policies do not join") {
  const test::Session session;
  REQUIRE(record_shard(session, "1") == 0);
  SECTION("a budget differs") {
    REQUIRE(record_shard(session, "2", {{"LIMIT", "0ns"}}) == 1);
  }
  SECTION("an option differs") {
    REQUIRE(record_shard(session, "2", {}, {"--strict"}) == 0);
  }
  const auto imported = session.run_text({"import", "1.sqlite", "2.sqlite"});
  CHECK(imported.status == 1);
  CHECK_THAT(imported.err, ContainsSubstring("The shards make 2 runs"));
}

TEST_CASE("with BENCH_BATCH set, only the shards of that batch join") {
  const test::Session session;
  const auto import_batch = [&](const std::string& batch) {
    return session.run_text({"import", "1.sqlite", "2.sqlite"}, {{"BENCH_BATCH", batch}}).status;
  };
  for (const char* number : {"1", "2"}) REQUIRE(record_shard(session, number, {{"BENCH_BATCH", "old"}}) == 0);
  CHECK(import_batch("old") == 0);
  CHECK(import_batch("new") == 1);
  REQUIRE(record_shard(session, "1", {{"BENCH_BATCH", "new"}}) == 0);
  CHECK(import_batch("new") == 1);
  REQUIRE(record_shard(session, "2", {{"BENCH_BATCH", "new"}}) == 0);
  CHECK(import_batch("new") == 0);
}

TEST_CASE("an earlier complete run does not mask a later interrupted shard") {
  const test::Session session;
  for (const char* number : {"1", "2", "2"}) REQUIRE(record_shard(session, number) == 0);
  host::Database(session / "2.sqlite", host::Database::Access::write)
      .run_script("UPDATE runs SET status = 'interrupted' WHERE id = 2");
  const auto imported = session.run_text({"import", "1.sqlite", "2.sqlite"});
  CHECK(imported.status == 1);
  CHECK_THAT(imported.out, ContainsSubstring("shard 2 of 2 was interrupted"));
}
