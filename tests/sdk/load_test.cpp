#include "end_to_end/session.hpp"

TEST_CASE("a load on threads or on an event loop leaves out its failures, and misuse is an error") {
  const test::Session session;
  session.compile("loads", R"(
#include <bench/bench.hpp>
BENCH_LOAD("threads", user) {
  int count = 0;
  for (auto _ : user) if (++count % 4 == 0) user.fail();
}
BENCH_ASYNC_LOAD("events", load) {
  load.start();
  for (int count = 1; const auto due_ns = load.next_operation(0); ++count) {
    while (load.now_ns() < *due_ns) {}
    load.end_operation(0, count % 4 != 0);
  }
  load.stop();
}
BENCH_ASYNC_LOAD("stops_early", load) {
  load.start();
  load.stop();
}
BENCH_ASYNC_LOAD("unknown_user", load) {
  load.start();
  load.end_operation(load.plan().users, true);
})");
  const auto run = session.run_json({"run", session.write("config.yaml", R"(
plugins: [./loads.so]
sampling: {warmup: 0}
scenarios: [{match: "*", load: {users: 1, stages: [{rate: 200/s, duration: 50ms}, {rate: 600/s, duration: 50ms}]}}])")});
  CAPTURE(run.out, run.err);
  for (const char* name : {"threads", "events"}) {
    CHECK(run.get_result(name)["metrics"]["time"]["samples"].get_number() == 30);
    CHECK(run.get_value(name, "ops_per_s") <= 300.001);
  }
  CHECK_THAT(run.get_result("stops_early")["message"].text, ContainsSubstring("while operations remain"));
  CHECK_THAT(run.get_result("unknown_user")["message"].text, ContainsSubstring("was not given"));
}
