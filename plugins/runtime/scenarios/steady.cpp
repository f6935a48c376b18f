// The runtime with no failures: throughput, recovery of a lease that has already expired, and event streams.

#include <atomic>
#include <bench/bench.hpp>

#include "process/options.hpp"
#include "runtime/scenarios/audit.hpp"
#include "runtime/scenarios/deployment.hpp"
#include "runtime/sessions/worker.hpp"

namespace runtime {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

int sample_size(bench::Trial& trial, const char* name, const char* variable, int fallback) {
  constexpr int most = 10'000'000;
  const std::string text = process::get_environment_variable(variable);
  const auto size = trial.param(name, text.empty() ? fallback : process::parse_integer(variable, text, 1, most));
  if (size < 1 || size > most) trial.param(name).reject("must be from 1 to " + std::to_string(most));
  return static_cast<int>(size);
}

void measure_throughput(bench::Trial& trial, const TrialStore& target, int sessions) {
  std::vector<int> priorities;
  for (int i = 0; i < sessions; ++i) priorities.push_back(i * 7 % 10);
  const auto ids = target.store->enqueue(priorities);

  std::atomic<std::int64_t> first_claim_ns = 0;
  const auto handler = [&](const Claim& claim) {
    std::int64_t unset = 0;
    first_claim_ns.compare_exchange_strong(unset, trial.now_ns());
    claim.move_to(State::running);
    claim.move_to(State::completed);
  };
  Worker worker(target.address, {.name = "steady", .capacity = 8, .sessions = sessions}, handler, [](const auto&) {});

  trial.start();
  const std::int64_t start_ns = trial.now_ns();
  auto completion = trial.span("session_completion");
  worker.start();
  worker.wait();
  const std::int64_t completion_ns = completion.end();
  trial.stop();
  trial.record("first_claim_latency", nanoseconds(first_claim_ns - start_ns), start_ns);
  trial.metric("session_throughput", sessions * 1e9 / static_cast<double>(completion_ns), "/s",
               bench::higher_is_better);

  const auto unfinished = std::ranges::count_if(ids, [&](SessionId id) {
    const auto stream = target.store->events(id, 0, 100);
    return stream.size() != 4 || !is_gap_free(stream) || stream.back().kind != name_of(State::completed);
  });
  trial.check(unfinished == 0, "each session completes exactly once", std::to_string(unfinished) + " did not");
}

/// Returns the new lease on the recovered session.
Lease measure_recovery(bench::Trial& trial, Store& store) {
  const auto ids = store.enqueue(std::array{0});
  const Lease lost = store.claim("lost", 1ms).value();
  while (store.find(lost.session).value().lease_left > 0us) std::this_thread::sleep_for(1ms);

  auto recovery = trial.span("recovery_duration");
  const auto recovered = store.recover();
  const auto lease = store.claim("successor", 1h);
  recovery.end();
  trial.require(recovered == ids && lease && lease->session == lost.session && lease->token > lost.token,
                "an expired session is reclaimed under a higher token");
  trial.check(!store.transition(lost, State::running, ""), "a stale token is refused");
  return *lease;
}

void measure_events(bench::Trial& trial, const Claim& claim, int events) {
  std::vector<std::string> written;
  for (int i = 0; i < events; ++i) {
    written.push_back(std::to_string(i) + std::string(i * 37 % 200, 'x'));
    const auto append = trial.span("event_append");
    claim.append("output", written.back());
  }
  auto reading = trial.span("event_read");
  const auto stream = all_events(claim.store, claim.lease.session);
  reading.end();
  const double loss = event_loss_rate(written, stream, "output");
  trial.metric("event_loss_rate", loss, "", bench::lower_is_better, bench::exact);
  trial.check(payloads(stream, "output") == written, "events are read as they were written");
}

BENCH_TRIAL("runtime.steady", trial, "A worker of capacity 8 drains a queue; events are appended and read in pages") {
  const int sessions = sample_size(trial, "sessions", "BENCHMARK_SESSIONS", 100);
  const int events = sample_size(trial, "events", "BENCHMARK_EVENTS", 1000);
  const TrialStore target = create_store(trial);
  measure_throughput(trial, target, sessions);
  const Lease lease = measure_recovery(trial, *target.store);
  measure_events(trial, {*target.store, lease}, events);
}

}  // namespace
}  // namespace runtime
