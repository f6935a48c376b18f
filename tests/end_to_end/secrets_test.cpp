#include "end_to_end/session.hpp"
#include "store/history.hpp"

namespace {

/// Returns all that the commands which read run 1 print or write.
std::string collect_outputs(const test::Session& session) {
  std::string all_output = session.run_text({"export", "1"}).out + session.run_text({"runs", "--format", "json"}).out +
                           session.run_text({"history"}).out +
                           session.run_text({"report", "1", "--output", "/dev/stdout"}).out;
  for (const char* format : {"table", "json", "markdown", "csv", "junit"})
    all_output += session.run_text({"show", "1", "--format", format}).out;
  return all_output;
}

void check_absent(const std::string& text, const host::Names& secrets) {
  for (const std::string& secret : secrets) {
    CAPTURE(secret);
    CHECK(text.find(secret) == std::string::npos);
  }
}

std::string write_jmh_result(const test::Session& session, const std::string& file, const host::Names& passwords) {
  host::Names entries;
  for (const std::string& password : passwords) {
    entries.push_back(R"({"benchmark": "login", "mode": "avgt", "params": {"password": ")" + password +
                      R"("}, "primaryMetric": {"score": 2, "scoreUnit": "ns/op"}})");
  }
  return session.write(file, "[" + host::join(entries) + "]");
}

}  // namespace

TEST_CASE("an inherited token is hidden wherever a plugin reports or prints it") {
  const test::Session session;
  session.compile("leaky", R"(#include <bench/bench.hpp>
#include <cstdio>
BENCH_TRIAL("leaky", trial) {
  const std::string token = std::getenv("ci_job_token");
  std::printf("using %s\n", token.c_str());
  trial.fact("fact " + token, token);
  trial.environment("password", "pw-q");
  trial.receipt("stdout", "encoded: tok%2F8675309x dG9rLzg2NzUzMDl4");
  trial.metric("metric " + token, 3);
  trial.outcome("outcome " + token, true);
  trial.span("span " + token).end();
  trial.warn(token);
  trial.check(false, "check " + token, token);
})");
  const auto run =
      session.run_text({"run", "leaky.so", "--label", "tok/8675309x"},
                       {{"ci_job_token", "tok/8675309x"}, {"GITHUB_STEP_SUMMARY", session / "summary.md"}});
  CHECK(run.status == 1);
  CHECK_THAT(run.err, ContainsSubstring("using ***"));
  CHECK(session.run_json({"show", "1"}).get_value("leaky", "metric ***") == 3);
  check_absent(run.out + run.err + test::read_file(session / "summary.md") +
                   test::read_file(session.get_history_path()) + collect_outputs(session),
               {"8675309", "dG9rLzg2", "pw-q"});
}

TEST_CASE("short, attached and lower-case credentials in a config or on the command line are not stored") {
  const test::Session session;
  const std::string config = session.write_config("valid", R"(include: [params]
scenarios: [{match: params, params: {tree: {run: [tool, --password, q-z, -uadmin:z-q], env: {my_pass: w-z}}}}])");
  const auto run = session.run_text({"run", config, "--set", "text=tool --token=x-z"});
  REQUIRE(run.status == 0);
  host::History history(session.get_history_path(), host::History::Access::read);
  const host::Run stored = history.load(1);
  CHECK_THAT(stored.config, ContainsSubstring("my_pass: \"***\""));
  const host::Result& result = stored.get_results().at(0);
  std::string all_output = run.out + run.err + stored.config + result.recipe + session.run_json({"show"}).out;
  for (const host::Note& note : result.metadata.params) all_output += note.value;
  host::Rows command = history.database().query("SELECT command FROM runs");
  REQUIRE(command.next());
  check_absent(all_output + command.read_text(), {"q-z", "z-q", "w-z", "x-z"});
}

TEST_CASE("a password that equals a scenario's name does not disable the scenario's budget") {
  const test::Session session;
  const std::string config =
      session.write_config("valid", "include: [params]\nscenarios: [{match: params, budgets: {time: {min: 1h}}}]");
  const auto run = session.run_json({"run", config}, {{"DB_PASSWORD", "params"}});
  CHECK(run.status == 1);
  CHECK(run.get_result("params")["status"].text == "failed");
}

TEST_CASE("a scenario name that holds a credential is rejected") {
  const test::Session session;
  const std::string config = session.write_config("valid", "scenarios: [{match: work, name: \"work ${API_TOKEN}\"}]");
  const auto run = session.run_text({"run", config}, {{"API_TOKEN", "tok8675309"}});
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring("holds a credential"));
  check_absent(run.err + test::read_file(session.get_history_path()), {"8675309"});
}

TEST_CASE("an imported password is redacted, its results stay distinct, and a comparison notes the redaction") {
  const test::Session session;
  REQUIRE(session.run_text({"import", write_jmh_result(session, "a.json", {"first-pw", "second-pw"})}).status == 0);
  check_absent(test::read_file(session.get_history_path()) + collect_outputs(session), {"first-pw", "second-pw"});
  const auto shown = session.run_json({"show"});
  CHECK(shown.json["results"].items.at(1)["params"]["#"].get_number() == 2);
  const auto compared =
      session.run_text({"compare", "1", write_jmh_result(session, "b.json", {"third-pw", "fourth-pw"})});
  CHECK_THAT(compared.out, ContainsSubstring("Credentials are hidden in password"));
}

TEST_CASE("credentials that an earlier release stored are hidden in each output and in an import") {
  const test::Session session;
  REQUIRE(session.run_text({"run", session.write_config("valid", "include: [work]")}).status == 0);
  host::History(session.get_history_path(), host::History::Access::write).database().run_script(R"(
      UPDATE runs SET command = 'run --token=old-one', config = 'env: {my_pass: old-two}';
      UPDATE results SET params = '{"run": "x -ume:old-three"}', recipe = 'params: {run: [x, --password, old-four]}',
                         message = 'rejected old-two')");
  REQUIRE(session.run_text({"import", session.get_history_path(), "--db", "new.sqlite"}).status == 0);
  const std::string outputs = collect_outputs(session);
  CHECK_THAT(outputs, ContainsSubstring("-ume:***"));
  check_absent(outputs + test::read_file(session / "new.sqlite"), {"old-one", "old-two", "old-three", "old-four"});
}
