#include <regex>

#include "http/outage_log.hpp"
#include "service_config.hpp"

using test::Session;

namespace {

const std::string audited_writes =
    "steps: [{url: '/put?key={{unique}}', capture: {key: key}}], audit: [{url: '/get?key={{key}}'}], ";

std::string write_search_config(const Session& session, const std::string& relevance,
                                const std::string& cases = "queries.jsonl") {
  session.write("queries.jsonl", R"({"_id": "fruit", "text": "apple stone pear", "must_return": ["apple"]}
{"_id": 2, "text": "oak elm"}
{"_id": "unjudged", "text": "iron"}
)");
  session.write("qrels.tsv",
                "query-id\tcorpus-id\tscore\nfruit\tapple\t1\nfruit\tpear\t2\n2\telm\t1\n2\tash\t1\nother\tx\t1\n");
  session.write("qrels.trec", "fruit 0 apple 1\nfruit 0 pear 2\nfruit 0 stone 0\n2  Q0\telm 1\n2 0 ash 1\n");
  // The load has one request, so the other cases are completed after it.
  return test::write_service_config(
      session,
      {{"search", "cases: " + cases + ", steps: [{url: '/find?text={{case.text}}'}], relevance: {" + relevance + "}",
        "rate: 10/s, duration: 10ms", "", "thresholds: {time: off, p95: off}"}});
}

}  // namespace

TEST_CASE("an outage ends at the first success that the recovered service gave") {
  http::OutageLog log;
  log.begin_fault("KILL", 100, false);
  log.add_success(90, 105);
  log.end_fault(110, 0);
  log.add_success(95, 120);  // It was under way at the kill.
  CHECK(log.get_recovery_ns() == INT64_MAX);
  log.add_success(400, 410);
  log.begin_fault("command", 1000, true);
  for (const int time : {1010, 1020, 1300, 1310}) log.add_success(time - 5, time);
  log.end_fault(1400, 0);
  log.add_success(1401, 1405);
  const auto outages = log.list_outages();
  CHECK(std::pair(outages[0].start_ns, outages[0].end_ns) == std::pair<std::int64_t, std::int64_t>(100, 410));
  CHECK(std::pair(outages[1].start_ns, outages[1].end_ns) == std::pair<std::int64_t, std::int64_t>(1020, 1300));
  CHECK(log.get_recovery_ns() == 1405);
}

TEST_CASE("a kill loses the writes that a service buffers, and no others") {
  const Session session;
  const std::string load = "rate: 200/s, duration: 2500ms";
  const std::string params = audited_writes + "fault: {at: 500ms, signal: KILL, for: 200ms}";
  const auto run = session.run_json(
      {"run",
       test::write_service_config(session, {{"durable", params, load}, {"buffered", params, load, "MODE: buffered"}})});
  CAPTURE(run.out, run.err);
  CHECK(run.status == 1);
  CHECK(run.get_result("durable")["status"].text == "ok");
  CHECK(run.get_value("durable", "lost_writes") == 0);
  CHECK(run.get_value("durable", "downtime") >= 200e6);
  CHECK(run.get_value("durable", "error_rate") == 0);
  CHECK(run.get_value("durable", "audited_writes") + run.get_value("durable", "downtime_failures") == 500);
  CHECK(run.get_value("durable", "before_fault") > 0);
  CHECK(run.get_value("durable", "after_fault") > 0);
  CHECK(run.get_result("buffered")["status"].text == "failed");
  CHECK(run.get_value("buffered", "lost_writes") > 0);

  REQUIRE(session.run_text({"report", "--output", session / "report.html"}).status <= 1);
  CHECK_THAT(test::read_file(session / "report.html"), ContainsSubstring(R"("marks":[{"name":"KILL")"));
}

TEST_CASE("a pause and a command are faults, and a service that stays down fails") {
  const Session session;
  const auto run = session.run_json(
      {"run",
       test::write_service_config(
           session,
           {{"paused", audited_writes + "fault: {at: 100ms, signal: STOP, for: 200ms}", "users: 2, duration: 600ms"},
            {"command", audited_writes + "fault: {at: 300ms, shell: true, run: 'kill -9 {{pid}}; sleep 0.1'}",
             "rate: 100/s, duration: 2s"},
            {"down",
             "steps: [{url: /}], fault: {at: 300ms, shell: true, run: 'rm {{scratch}}/journal; mkdir "
             "{{scratch}}/journal; kill -9 {{pid}}'}",
             "rate: 100/s, duration: 500ms"}})});
  CAPTURE(run.out, run.err);
  CHECK(run.get_result("paused")["status"].text == "ok");
  CHECK(run.get_value("paused", "downtime") >= 200e6);
  CHECK(run.get_result("command")["status"].text == "ok");
  CHECK(run.get_value("command", "downtime") >= 100e6);
  CHECK(run.get_result("down")["status"].text == "failed");
  CHECK_THAT(host::to_json(run.get_result("down")["checks"]), ContainsSubstring("no step succeeded between a fault"));
}

TEST_CASE("another server's responses do not end a downtime") {
  const Session session;
  const test::Program other_server({"/usr/bin/python3", "-u", "-m", "http.server", "0", "--bind", "127.0.0.1"}, {},
                                   session.path());
  std::string log;
  std::smatch port;
  REQUIRE(test::wait_until([&] {
    log = other_server.read_stdout();
    return std::regex_search(log, port, std::regex("port (\\d+) "));
  }));
  const std::string params =
      "steps: [{url: 'http://127.0.0.1:" + port.str(1) + "/'}, {url: /}], fault: {at: 300ms, signal: KILL, for: 300ms}";
  const auto run =
      session.run_json({"run", test::write_service_config(session, {{"two", params, "rate: 50/s, duration: 2500ms"}})});
  CAPTURE(run.out, run.err);
  CHECK(run.get_value("two", "downtime") >= 300e6);
}

TEST_CASE("relevance scores every case, from judgments in either format") {
  const Session session;
  const std::string file = GENERATE("qrels.tsv", "qrels.trec");
  const auto run = session.run_json({"run", write_search_config(session, "ids: 'hits[*].id', judgments: " + file)});
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  const double second = 1 / std::log2(3);
  CHECK(run.get_value("search", "recall") == Approx(0.75));
  CHECK(run.get_value("search", "mrr") == Approx(0.75));
  CHECK(run.get_value("search", "ndcg") == Approx((2 / (2 + second) + second / (1 + second)) / 2));
}

TEST_CASE("worse results fail, with the names of the queries that lost") {
  const Session session;
  const std::string config = write_search_config(session, "ids: 'hits[*].id', judgments: qrels.tsv");
  const auto omit = [](const std::string& words) {
    return "steps=[{url: '/find?text={{case.text}}&omit=" + words + "'}]";
  };
  // Each side loses one query, so their mean recall is equal.
  const auto swapped = session.run_json({"run", config, "--set", omit("pear"), "--against-set", omit("elm")});
  CAPTURE(swapped.out, swapped.err);
  CHECK(swapped.status == 1);
  CHECK(swapped.get_verdict("search", "recall") == "regressed");
  CHECK(swapped.get_change("search", "recall")["message"].text == "1 of 2 cases lost: fruit (1 to 0.5)");
  CHECK_THAT(session.run_text({"show"}).out, ContainsSubstring("fruit (1 to 0.5)"));

  const auto missing = session.run_text({"run", config, "--set", omit("apple")});
  CHECK(missing.status == 1);
  CHECK_THAT(missing.out, ContainsSubstring("fruit lost apple"));
}

TEST_CASE("a setting that cannot work exits 2 with its line") {
  const Session session;
  const auto check_rejected = [&](const std::string& config, const std::string& cause) {
    const auto run = session.run_text({"run", config});
    CHECK(run.status == 2);
    CHECK_THAT(run.err, ContainsSubstring("config.yaml:4:") && ContainsSubstring(cause));
  };
  session.write("other.tsv", "q9\tapple\t1\n");
  session.write("short.jsonl", "{\"text\": \"a\"}\n{\"txet\": \"b\"}\n");
  check_rejected(write_search_config(session, "ids: 'hits[*].key', judgments: qrels.tsv"), "matches no id");
  check_rejected(write_search_config(session, "ids: 'hits[*].id', judgments: other.tsv"),
                 "gives no case a relevant document");
  check_rejected(write_search_config(session, "ids: 'hits[*].id'", "short.jsonl"), "short.jsonl:2");
  const auto write_entry = [&](const std::string& params, const std::string& load = "duration: 1s") {
    return test::write_service_config(session, {{"bad", "steps: [{url: /}], " + params, load}});
  };
  check_rejected(write_entry("fault: {at: 1s, signal: KILL}"), "the load's duration");
  check_rejected(write_entry("fault: {at: 0s, signal: STOP}"), "needs `for`");
  check_rejected(write_entry("audit: [{url: '/{{absent}}'}]"), "{{absent}}");
  check_rejected(write_entry("", "stages: [{rate: 1/s}]"), "needs a rate and a duration");
  check_rejected(write_entry("", "rate: 1/s, stages: [{rate: 1/s, duration: 1s}]"), "cannot stand beside stages");
  check_rejected(session.write("config.yaml",
                               "plugins: [http]\nscenarios:\n- match: http\n  params: {url: 'http://127.0.0.1:1', "
                               "fault: {at: 1s, signal: KILL}}\n"),
                 "only a service that the config starts");
}

TEST_CASE("a ramp plays each stage, and the service's CPU time and memory are its own") {
  const Session session;
  const auto run = session.run_json(
      {"run",
       test::write_service_config(
           session, {{"ramp", "steps: [{url: /burn}]",
                      "stages: [{rate: 20/s, duration: 200ms}, {rate: 50/s, duration: 300ms}]", "BALLAST_MIB: 64"}})});
  CAPTURE(run.out, run.err);
  CHECK(run.get_result("ramp")["metrics"]["time"]["samples"].get_number() == 4 + 15);
  CHECK(run.get_value("ramp", "service_cpu_time") == Approx(20e6).margin(12e6));
  CHECK(run.get_value("ramp", "service_peak_memory") == Approx(84 << 20).margin(20 << 20));
}

TEST_CASE("rate: max stays below the service's capacity, and fails if no rate meets the budgets") {
  const Session session;
  const std::string load = "rate: max, users: 1, duration: 200ms";
  const auto run = session.run_json(
      {"run", test::write_service_config(
                  session, {{"possible", "steps: [{url: /burn}]", load},
                            {"impossible", "steps: [{url: /burn}]", load, "", "budgets: {p50: {max: 5ms}}"}})});
  CAPTURE(run.out, run.err);
  CHECK(run.get_result("possible")["status"].text == "ok");
  CHECK(run.get_value("possible", "max_rate") == Approx(54).margin(50));
  CHECK(run.get_result("impossible")["status"].text == "failed");
  CHECK(run.get_value("impossible", "max_rate") == 0);
}
