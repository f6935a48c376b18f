#include "end_to_end/session.hpp"

using test::Session;

TEST_CASE("counters cover the timed operations, and neither set-up nor fresh inputs nor the worker") {
  const Session session;
  const auto run = session.run_json({"run", session.write_config("costs")});
  REQUIRE(run.status == 0);
  CHECK(run.get_value("allocating", "allocations") == 3);
  CHECK(run.get_value("allocating", "allocated_bytes") == 300);
  CHECK(run.get_value("c_allocating", "allocations") == 1);
  CHECK(run.get_value("c_allocating", "allocated_bytes") == 40);
  CHECK(run.get_value("fresh", "allocations") == 0);
  CHECK(run.get_value("threaded", "allocations") == 2);
  CHECK(run.get_value("delegating", "allocations") >= 10);
  CHECK(run.get_value("marked", "allocations") == 7);
  CHECK(run.get_value("sleeping", "context_switches") == Approx(1).epsilon(0.2));
  CHECK(run.get_value("sleeping", "cpu_time") < run.get_value("sleeping", "time") / 2);
  // 1 ms of CPU time per operation. Including the sleep would add 3 ms, and including the fresh input 4 ms.
  CHECK(run.get_value("blocking", "cpu_time") > 0.9e6);
  CHECK(run.get_value("blocking", "cpu_time") < 3e6);
  CHECK(session.run_json({"show"}).get_value("allocating", "allocations") == 3);
  SKIP_UNLESS(test::sanitizer != "thread", "ThreadSanitizer's shadow memory has page faults of its own");
  CHECK(run.get_value("faulting", "page_faults") == Approx(2).epsilon(0.05));
}

TEST_CASE("allocations can have a budget") {
  const Session session;
  const std::string config = session.write_config(
      "costs", "include: [allocating]\nscenarios: [{match: allocating, budgets: {allocations: {max: 0}}}]");
  CHECK(session.run_text({"run", config, "--set", "blocks=0"}).status == 0);
  const auto over = session.run_text({"run", config});
  CHECK(over.status == 1);
  CHECK_THAT(over.out, ContainsSubstring("allocations is 3, over its budget of 0"));
}

TEST_CASE("counter collection never exceeds an exact trial count, and uses a trial only for a budget") {
  const Session session;
  const bool budgeted = GENERATE(false, true);
  const std::string config =
      session.write_config("costs", std::string("sampling: {trials: 3}\nscenarios: [{match: marked") +
                                        (budgeted ? ", budgets: {allocations: {max: 7}}}]" : "}]"));
  const auto run = session.run_json({"run", config, "--filter", "marked", "--set", "log=" + session / "log"});
  CHECK(run.status == 0);
  CHECK(test::read_lines(session / "log").size() == 3);
  CHECK(run.get_result("marked")["metrics"]["allocations"].is_null() == !budgeted);
}

TEST_CASE("a regression lists the changed counters, ungated unless a threshold names them") {
  const Session session;
  const std::string body = "sampling: {time: 300ms}\ninclude: [allocating]\n";
  const auto slower = session.run_json({"run", session.write_config("costs", body), "--against-set", "blocks=0"});
  CHECK(slower.get_verdict("allocating") == "regressed");
  CHECK(slower.get_verdict("allocating", "allocations") == "regressed");
  CHECK(slower.get_change("allocating", "allocated_bytes")["new"].get_number() == 300);
  CHECK(slower.get_change("allocating", "time")["gated"].spelling() == "true");
  CHECK(slower.get_change("allocating", "allocations")["gated"].spelling() == "false");

  const std::string gated = session.write_config("costs", body + "thresholds: {time: off, p95: off, allocations: 0%}");
  CHECK(session.run_text({"run", gated, "--against-set", "blocks=2"}).status == 1);
  const auto none = session.run_json({"run", gated, "--set", "blocks=0", "--against-set", "blocks=0"});
  CHECK(none.get_verdict("allocating", "allocations") == "unchanged");

  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer's allocations touch new pages");
  // `page_faults` was counted, and is omitted from the changes because it did not change.
  CHECK(slower.get_value("allocating", "page_faults") >= 0);
  CHECK_THROWS_WITH(slower.get_change("allocating", "page_faults"),
                    Catch::Matchers::StartsWith("no change in page_faults"));
}

TEST_CASE("a plugin gets its own variables and allocator, whose allocations are counted") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer replaces the allocator");
  const Session session;
  session.compile("own", R"(#include <bench/bench.hpp>
#include <dlfcn.h>
BENCH_SCENARIO("own", state) {
  state.fact("greeting", std::getenv("GREETING"));
  state.check(dlsym(RTLD_DEFAULT, "mallctl") != nullptr, "jemalloc is loaded");
  for (auto _ : state) { bench::keep(std::string(100, 'x')); void* block = std::malloc(9); bench::keep(block); std::free(block); }
})");
  const auto run =
      session.run_json({"run", session.write("own.yaml",
                                             "plugins: [{path: own.so, env: {GREETING: hello}, preload: "
                                             "libjemalloc.so.2}]\nsampling: {min_rounds: 2, time: 10ms}")});
  CHECK(run.status == 0);
  CHECK(run.get_result("own")["facts"]["greeting"].text == "hello");
  CHECK(run.get_value("own", "allocations") == 2);
  CHECK(run.get_value("own", "allocated_bytes") == 110);

  const auto missing =
      session.run_text({"run", session.write("missing.yaml", "plugins: [{path: own.so, preload: libabsent.so}]")});
  CHECK(missing.status == 2);
  CHECK_THAT(missing.err, ContainsSubstring("libabsent.so"));
}

TEST_CASE("a recorded run keeps the library that it preloaded") {
  const Session session;
  session.compile("asks", R"(#include <bench/bench.hpp>
#include <dlfcn.h>
BENCH_TRIAL("asks", trial) {
  trial.metric("waste", *static_cast<int*>(dlsym(RTLD_DEFAULT, "waste")), "", bench::lower_is_better, bench::exact);
})");
  session.compile("pool", "int waste = 1;");
  const std::string config =
      session.write("pool.yaml", "plugins: [{path: asks.so, preload: ./pool.so}]\nsampling: {trials: 2}");
  REQUIRE(session.run_text({"run", config}).status == 0);

  session.compile("pool", "int waste = 2;");
  const auto run = session.run_json({"run", config, "--against", "1"});
  CHECK(run.get_change("asks", "waste")["base"].get_number() == 1);
  CHECK(run.get_verdict("asks", "waste") == "regressed");
}

TEST_CASE("a sweep over sizes gives a growth estimate for each series") {
  const Session session;
  const auto run = session.run_json(
      {"run",
       session.write_config(
           "costs",
           "include: [sized]\nscenarios: [{match: sized, sweep: {size: [16, 128, 1024], squared: [false, true]}}]")});
  const auto& growth = run.json["growth"].items;
  REQUIRE(growth.size() == 2);
  CHECK(growth[0]["series"].text == "sized squared=false");
  CHECK(growth[0]["exponent"].get_number() == Approx(1).margin(0.25));
  CHECK(growth[1]["order"].text == "O(n^2)");
}
