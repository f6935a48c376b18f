#include <random>
#include <set>

#include "support/catch.hpp"
#include "support/program.hpp"
#include "velocity/activity.hpp"
#include "velocity/store/velocity_rule.hpp"

using namespace velocity;

namespace {

std::unique_ptr<EventStore> any_store() {
  const int which = GENERATE(0, 1, 2);
  if (which == 0) return make_indexed_store();
  return which == 1 ? make_scan_store() : open_sqlite_store(":memory:");
}

}  // namespace

TEST_CASE("every store gives the right answers, in whatever order events arrive") {
  const auto store = any_store();
  const std::string_view names[] = {"", "a", "b'; --", "a name that is longer than sixteen bytes", "never added"};
  std::mt19937 random(3);
  const auto below = [&](int limit) { return static_cast<std::int64_t>(random() % limit); };
  std::vector<Event> added;
  for (int round = 0; round < 300; ++round) {
    std::vector<Event> batch(below(5));
    for (Event& event : batch) event = {names[below(4)], names[below(2)], names[below(4)], below(50), below(200) - 50};
    store->add(batch);
    added.insert(added.end(), batch.begin(), batch.end());

    const Window window{names[below(5)], names[below(3)], below(40) - 5, below(60)};
    std::int64_t count = 0;
    std::int64_t sum = 0;
    std::set<std::string_view> counterparties;
    for (const Event& event : added) {
      if (event.subject != window.subject || event.type != window.type) continue;
      if (event.time_ms <= window.after_ms || event.time_ms > window.until_ms) continue;
      ++count;
      sum += event.amount;
      counterparties.insert(event.counterparty);
    }
    REQUIRE(store->query(Aggregate::count, window) == count);
    REQUIRE(store->query(Aggregate::sum, window) == sum);
    REQUIRE(store->query(Aggregate::distinct, window) == std::ssize(counterparties));
  }
}

TEST_CASE("the measured rules agree with their oracles, and both outcomes occur") {
  const auto store = any_store();
  const Activity activity(50, 2000);
  store->add(activity.events());
  rules::Documents documents;
  rules::Engine engine;
  rules::Scratch scratch;
  add_rule_type(engine, *store);
  for (const auto aggregate : {Aggregate::count, Aggregate::sum, Aggregate::distinct}) {
    const auto rule = activity.rule(aggregate, 24, true);
    const auto compiled = engine.compile(documents.parse(rule.json("r")));
    std::set<rules::Outcome> outcomes;
    for (const auto& merchant : rules::workload::generate_merchants(50)) {
      const auto result = compiled->evaluate(documents.parse(to_json(merchant)), scratch);
      REQUIRE(result.outcome == rule.expected(merchant).outcome);
      REQUIRE(result.score == rule.expected(merchant).score);
      outcomes.insert(result.outcome);
    }
    CHECK(outcomes.size() == 2);
  }
}

TEST_CASE("a velocity rule on events from a file") {
  const test::TempDir directory;
  rules::Documents documents;
  const auto store = make_indexed_store();
  store->add(read_events(documents, directory.write("events.jsonl", R"({"subject": "a", "type": "pay", "time_ms": 1000}
                                                                    {"subject": "a", "type": "pay", "time_ms": 61000})")));
  rules::Engine engine;
  add_rule_type(engine, *store);
  const auto compile = [&](const std::string& window) {
    return engine.compile(documents.parse(R"({"id": "v", "type": "velocity", "subject_path": "s", "time_path": "t",
        "event": "pay", "threshold": 1, "window": ")" +
                                          window + "\"}"));
  };
  rules::Scratch scratch;
  const auto reason = [&](const std::string& window, std::string_view document) {
    return std::string(compile(window)->evaluate(documents.parse(document), scratch).reason);
  };
  CHECK(reason("1m", R"({"s": "a", "t": 61000})") == "true: count of pay in 1m <= 1");
  CHECK(reason("61s", R"({"s": "a", "t": 61000})") == "false: count of pay in 61s <= 1");
  CHECK(reason("1m", R"({"s": "a"})") == "t is missing");
  CHECK(reason("1m", R"({"s": 1, "t": 1})") == "s is not a string");
  for (const char* window : {"24", "0h", "-1h", "1.5h", "h", "99999999999d"}) {
    CHECK_THROWS_WITH(compile(window), ContainsSubstring("such as 24h"));
  }
  CHECK_THROWS_WITH(read_events(documents, directory.write("bad.jsonl", R"({"subject": "a", "type": "pay"})")),
                    ContainsSubstring(R"(bad.jsonl:1: "time_ms" is missing)"));
}

TEST_CASE("every scenario passes its own checks in the host, on every store") {
  const test::TempDir directory;
  directory.write("run.yaml", R"(
plugins: [rules, velocity]
sampling: {warmup: 1ms, time: 2ms}
scenarios:
  - {match: "*", params: {merchants: 20}}
  - {match: "*velocity*", params: {events: 500}, sweep: {store: [indexed, scan, sqlite]}}
)");
  const auto finished = test::run_bench_host(directory, {"run", "run.yaml"});
  CAPTURE(finished.err);
  CHECK(finished.status == 0);
  CHECK_THAT(finished.out, ContainsSubstring("17 ok"));

  const auto refused = test::run_bench_host(directory, {"run", "velocity", "--set", "store=redis"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, ContainsSubstring("must be indexed, scan or sqlite"));
}
