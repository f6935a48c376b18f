#include <algorithm>
#include <bench/bench.hpp>
#include <tuple>

#include "rules/workload/testbed.hpp"
#include "velocity/activity.hpp"
#include "velocity/store/velocity_rule.hpp"

namespace velocity {
namespace {

namespace workload = rules::workload;

std::string store_name(bench::State& state) {
  std::string name = state.param("store", "indexed");
  if (name != "indexed" && name != "scan" && name != "sqlite") {
    state.param("store").reject("must be indexed, scan or sqlite");
  }
  return name;
}

std::unique_ptr<EventStore> empty_store(const std::string& name) {
  if (name == "sqlite") return open_sqlite_store(":memory:");
  return name == "scan" ? make_scan_store() : make_indexed_store();
}

std::unique_ptr<EventStore> filled_store(bench::State& state, const Activity& activity, std::size_t merchants) {
  const std::string name = store_name(state);
  if (name != "sqlite") {
    auto store = empty_store(name);
    store->add(activity.events());
    return store;
  }
  const std::string fixture = "events-" + std::to_string(merchants) + "-" + std::to_string(activity.events().size());
  const auto database = [](const std::string& directory) { return open_sqlite_store(directory + "/events.sqlite"); };
  return database(state.fixture(fixture, [&](const std::string& directory) {
    // Inserting in the order of the index is several times faster than in the order of time.
    std::vector<Event> events = activity.events();
    std::ranges::stable_sort(events, {}, [](const Event& event) { return std::tie(event.subject, event.type); });
    database(directory)->add(events);
  }));
}

void measure_window(bench::State& state, Aggregate aggregate) {
  workload::Testbed testbed(state);
  const Activity activity(testbed.merchants.size(), workload::event_count(state));
  const auto store = filled_store(state, activity, testbed.merchants.size());
  add_rule_type(testbed.engine, *store);
  testbed.measure(state, activity.rule(aggregate, 24, true));
}

}  // namespace

BENCH_SCENARIO("rule:velocity_count_24h", state, "the number of a subject's payments in 24 hours") {
  measure_window(state, Aggregate::count);
}

BENCH_SCENARIO("rule:velocity_sum_24h", state, "the sum of a subject's payments in 24 hours") {
  measure_window(state, Aggregate::sum);
}

BENCH_SCENARIO("rule:velocity_distinct_24h", state, "the distinct counterparties of a subject's payments in 24 hours") {
  measure_window(state, Aggregate::distinct);
}

BENCH_SCENARIO("velocity:ingest", state, "fills an empty store with the events, 100 at a time") {
  constexpr std::size_t batch = 100;
  const Activity activity(workload::merchant_count(state), workload::event_count(state));
  const std::span<const Event> events = activity.events();
  const std::string name = store_name(state);

  const Window window{events.back().subject, events.back().type, 0, workload::now_ms};
  const auto expected = std::ranges::count_if(
      events, [&](const Event& event) { return event.subject == window.subject && event.type == window.type; });
  bool all_found = true;
  for (auto& store : state.fresh([&] { return empty_store(name); })) {
    for (std::size_t at = 0; at < events.size(); at += batch) {
      store->add(events.subspan(at, std::min(batch, events.size() - at)));
    }
    all_found &= store->query(Aggregate::count, window) == expected;
  }
  state.check(all_found, "the store counts all events of the last subject");
  state.items_per_op(events.size());
}

}  // namespace velocity
