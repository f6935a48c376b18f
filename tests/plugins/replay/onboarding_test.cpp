#include <csignal>

#include "end_to_end/session.hpp"
#include "http_client/connection.hpp"
#include "replay/workflow/catalog.hpp"

namespace {

/// The real service, on a free port.
class Service {
 public:
  explicit Service(const test::TempDir& directory, test::Arguments options = {"--rate-limit", "0"})
      : program_(command(directory, std::move(options)), {{"ADMIN_TOKEN", "admin-token"}}) {
    REQUIRE(test::wait_until([this] { return program_.read_stdout().ends_with('\n'); }));
    url = host::trim(program_.read_stdout());
  }

  [[nodiscard]] http::Response send(const std::string& path, const std::string& body = "",
                                    const std::string& token = "") const {
    const http::Client client(std::chrono::seconds(30));
    const http::Origin origin = http::parse_url(url).origin;
    return http::Connection(client, origin)
        .exchange({body.empty() ? "GET" : "POST", origin, path, {{"Authorization", "Bearer " + token}}, body});
  }

  /// Returns the run's path.
  [[nodiscard]] std::string start(const std::string& workflow) const {
    const std::string subject =
        host::parse_json(send("/subjects", R"({"name": "Shop", "country": "GB"})").body)["id"].spelling();
    const auto started = send("/workflow-runs", R"({"workflow": ")" + workflow + R"(", "subjectId": )" + subject + "}");
    return "/workflow-runs/" + host::parse_json(started.body)["id"].spelling();
  }

  [[nodiscard]] host::Value once(const std::string& run, const std::string& status) const {
    host::Value state;
    REQUIRE(test::wait_until([&] { return (state = host::parse_json(send(run).body))["status"].text == status; }));
    return state;
  }

  void kill() {
    program_.signal(SIGKILL);
    program_.wait();
  }

  std::string url;

 private:
  static test::Arguments command(const test::TempDir& directory, test::Arguments options) {
    options.insert(options.begin(), {test::get_build_path("bin/onboarding-service"), "serve", "--db",
                                     directory / "runs.db", "--port", "0"});
    return options;
  }

  test::Program program_;
};

const std::string form = R"({"country": "GB", "ownerShare": 60})";

test::ProcessResult replay_from(const Service& service, const std::vector<std::string>& runs,
                                const std::string& token) {
  test::Arguments command{test::get_build_path("bin/workflow-replay")};
  for (const std::string& run : runs) command.insert(command.end(), {"--from-api", run.substr(run.rfind('/') + 1)});
  return test::run(command, {{"API_URL", service.url}, {"API_TOKEN", token}});
}

}  // namespace

TEST_CASE("a submission needs its run's token, and a history the admin's") {
  const test::TempDir directory;
  const Service service(directory);
  const std::string run = service.start("kyb-onboarding");
  const std::string token = service.once(run, "waiting_collection")["submissionToken"].text;
  CHECK(replay_from(service, {run}, "admin-token").out == "ok 1\n");
  CHECK(service.send(run + "/submission", form, "admin-token").status == 401);
  CHECK(service.send(run + "/submission", "[1", token).status == 400);
  CHECK(service.send(run + "/submission", form, token).status == 202);
  CHECK(service.send(run + "/submission", form, token).status == 409);
  CHECK(service.once(run, "completed")["outcome"].text == "approve");
  CHECK(replay_from(service, {run}, token).out == "FAIL 1: the API answered with status 401\n");
  CHECK(service.send("/workflow-runs/99").status == 404);
  CHECK(service.send("/workflow-runs", R"({"workflow": "hello-world", "subjectId": 99})").status == 400);
}

TEST_CASE("after SIGKILL every accepted run goes on, with a history that replays") {
  const test::TempDir directory;
  std::vector<std::string> runs;
  std::string token;
  {
    Service service(directory, {"--rate-limit", "0", "--slots", "1"});
    runs.push_back(service.start("kyb-onboarding"));
    token = service.once(runs.front(), "waiting_collection")["submissionToken"].text;
    // One long run holds the only slot, so the kill finds it in mid-flight and the others not begun.
    const std::string subject = host::parse_json(service.send("/subjects", R"({"ids": 400000})").body)["id"].spelling();
    REQUIRE(service.send("/workflow-runs", R"({"workflow": "backtestRule", "subjectId": )" + subject + "}").status ==
            201);
    runs.emplace_back("/workflow-runs/2");
    while (runs.size() < 6) runs.push_back(service.start("hello-world"));
    service.kill();
  }
  const Service service(directory);
  CHECK(service.send(runs.front() + "/submission", form, token).status == 202);
  for (const std::string& run : runs) (void)service.once(run, "completed");
  CHECK(replay_from(service, runs, "admin-token").status == 0);
  CHECK_THAT(workflow::parse_history(service.send(runs[1] + "/history", "", "admin-token").body).back().payload,
             ContainsSubstring(R"("evaluated":400000,"flagged":64000)"));
  CHECK_THAT(service.send("/metrics").body, ContainsSubstring("\nworkflow_runs_active 0\n"));
}

TEST_CASE("a deadline fires, and the rate limit holds unless it is lifted") {
  const test::TempDir directory;
  std::string definitions(workflow::seeded_definitions());
  definitions.replace(definitions.find("604800"), 6, "0.2");
  {
    const Service service(directory,
                          {"--rate-limit", "0", "--definitions", directory.write("short.json", definitions)});
    CHECK(service.once(service.start("kyb-onboarding"), "failed")["outcome"].text == "CollectionTimeout");
  }
  const Service limited(directory, {"--rate-limit", "1"});
  CHECK(limited.send("/workflow-runs/1").status == 200);
  CHECK(limited.send("/workflow-runs/1").status == 429);
}

TEST_CASE("the load test drives the service from YAML alone") {
  const test::Session session;
  const auto run = session.run_json({"run", test::get_source_path("configs/load.yaml"),
                                     session.write("once.yaml", "sampling: {min_rounds: 1}"), "--filter", "*mixed.10"},
                                    {{"DURATION", "1s"}});
  CAPTURE(run.out, run.err);
  CHECK(run.get_value("onboarding.mixed.10", "ok") == 1);
  CHECK(run.get_value("onboarding.mixed.10", "error_rate") == 0);
  for (const char* metric : {"completion.p95", "submit", "ops_per_s", "workflow_runs_active.peak"})
    CHECK(run.get_value("onboarding.mixed.10", metric) > 0);
  CHECK(run.get_result("onboarding.mixed.10")["budgets"].items.size() == 4);
}
