// Worker A, a real process, is killed or frozen in mid-session, and worker B takes over.

#include <bench/bench.hpp>
#include <csignal>
#include <list>
#include <thread>

#include "runtime/scenarios/audit.hpp"
#include "runtime/scenarios/deployment.hpp"

namespace runtime {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

constexpr auto scan_interval = 10ms;

struct Scan {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
};

/// Scans for expired leases until `count` sessions are recovered, and returns the last scan.
Scan recover(bench::Trial& trial, Store& store, std::size_t count) {
  const std::int64_t deadline_ns = trial.now_ns() + nanoseconds(trial.param("lease", 1000ms) + 10s).count();
  for (std::size_t recovered = 0;; std::this_thread::sleep_for(scan_interval)) {
    const std::int64_t start_ns = trial.now_ns();
    recovered += store.recover().size();
    const std::int64_t end_ns = trial.now_ns();
    if (recovered < count && end_ns < deadline_ns) continue;
    trial.require(recovered == count, "the recovery scan finds each expired lease",
                  "it found " + std::to_string(recovered) + " of " + std::to_string(count));
    return {start_ns, end_ns};
  }
}

/// Checks that A's first `parts_by_a` parts were kept, and that B did the others.
void audit(bench::Trial& trial, Store& store, SessionId session, int parts_by_a, const std::string& occasion) {
  const auto stream = all_events(store, session);
  std::string story = occasion + ", the events are:";
  for (const Event& event : stream) story += " " + event.kind;
  const auto results = payloads(stream, name_of(State::completed));
  const std::string expected = std::string(parts_by_a >= 1 ? "1 A\n" : "1 B\n") + (parts_by_a >= 2 ? "2 A\n" : "2 B\n");
  trial.check(is_gap_free(stream), "the event stream has no gap", story);
  trial.check(results.size() == 1 && store.find(session).value().state == State::completed,
              "the session completes exactly once", story);
  trial.check(payloads(stream, "checkpoint").size() == 2 && !results.empty() && results.front() == expected,
              "checkpointed work is kept, and no part is lost or doubled", story);
}

/// One session, in the hands of A, which is paused after a step and has just renewed its lease. B is on standby.
struct Standoff {
  TrialStore target;
  SessionId session;
  std::unique_ptr<WorkerProcess> a;
  std::unique_ptr<WorkerProcess> b;
};

Standoff prepare(bench::Trial& trial, const std::string& step_of_a, const std::vector<std::string>& options_of_b) {
  TrialStore target = create_store(trial);
  const auto command = worker_command(trial, target.address);
  const SessionId session = target.store->enqueue(std::array{0}).front();
  auto a = std::make_unique<WorkerProcess>(command, "A", std::vector<std::string>{"--pause-after", step_of_a});
  a->expect(step_of_a);
  auto b = std::make_unique<WorkerProcess>(command, "B", options_of_b);
  a->await_fresh_heartbeat();
  return {std::move(target), session, std::move(a), std::move(b)};
}

BENCH_TRIAL("runtime.failover", trial, "Worker A checkpoints and gets SIGKILL; standby B restores and completes") {
  const auto [target, session, a, b] = prepare(trial, "checkpointed-1", {});
  Store& store = *target.store;

  trial.start();
  const std::int64_t killed_ns = trial.now_ns();
  a->process().send_signal(SIGKILL);
  const int status = a->process().wait();
  const std::int64_t exited_ns = trial.now_ns();
  // Read before the query, so that the query's own time never counts as waiting for the lease.
  const std::int64_t expiry_ns = exited_ns + nanoseconds(store.find(session).value().lease_left).count();
  const Scan scan = recover(trial, store, 1);
  const auto restoring_ns = b->await("restoring");
  trial.require(restoring_ns.has_value(), "worker B restores the checkpoint");
  const std::int64_t restored_ns = b->expect("restored");
  const std::int64_t completed_ns = b->expect("completed");
  trial.stop();
  b->process().collect_output();

  const auto span = [&](const char* name, std::int64_t from_ns, std::int64_t to_ns) {
    trial.record(name, std::max(0ns, nanoseconds(to_ns - from_ns)), from_ns);
  };
  span("process_termination", killed_ns, exited_ns);
  span("lease_expiry_wait", exited_ns, expiry_ns);
  span("failure_detection", killed_ns, scan.end_ns);
  span("recovery_scan", scan.start_ns, scan.end_ns);
  span("reclaim_and_restore", scan.end_ns, completed_ns);
  span("checkpoint_restore", *restoring_ns, restored_ns);
  span("full_recovery_rto", killed_ns, completed_ns);
  trial.metric("rto_beyond_lease", (completed_ns - killed_ns) - std::max<std::int64_t>(0, expiry_ns - exited_ns), "ns");
  trial.check(status == 128 + SIGKILL, "worker A dies of SIGKILL");
  audit(trial, store, session, 1, "after the kill");
}

BENCH_TRIAL("runtime.zombie", trial, "Worker A gets SIGSTOP and wakes after B took over; its write must be refused") {
  // B is held while the session is running, so that nothing but the token stands in the way of A's write.
  const auto [target, session, a, b] = prepare(trial, "archived-2", {"--pause-after", "running"});
  Store& store = *target.store;

  trial.start();
  auto takeover = trial.span("takeover");
  a->process().suspend();
  recover(trial, store, 1);
  b->expect("running");
  takeover.end();

  a->process().write_line("go on");
  a->process().send_signal(SIGCONT);
  trial.check(a->await("refused").has_value(), "the zombie's write is refused");
  b->process().write_line("go on");
  trial.check(b->await("completed").has_value(), "worker B completes the session");
  trial.stop();
  a->process().collect_output();
  b->process().collect_output();
  audit(trial, store, session, 1, "after the zombie woke");
}

BENCH_TRIAL("runtime.kill_sweep", trial,
            "A worker is killed after each step of a session; nothing is lost or doubled") {
  struct KillPoint {
    const char* step;
    int parts_kept;
  };
  constexpr std::array<KillPoint, 10> points{{{"claimed", 0},
                                              {"provisioned", 0},
                                              {"running", 0},
                                              {"worked-1", 0},
                                              {"archived-1", 0},
                                              {"checkpointed-1", 1},
                                              {"worked-2", 1},
                                              {"archived-2", 1},
                                              {"checkpointed-2", 2},
                                              {"completed", 2}}};
  constexpr std::size_t unfinished = points.size() - 1;

  // Each kill has its own session and worker, so that all of them share one wait for the lease.
  const auto [address, store] = create_store(trial);
  const auto command = worker_command(trial, address);
  std::vector<SessionId> sessions;
  std::list<WorkerProcess> victims;
  for (const KillPoint& point : points) {
    sessions.push_back(store->enqueue(std::array{0}).front());
    victims.emplace_back(command, "A", std::vector<std::string>{"--pause-after", point.step}).expect(point.step);
  }
  WorkerProcess b(command, "B", {"--sessions", std::to_string(unfinished), "--capacity", "2"});

  trial.start();
  for (auto& victim : victims) victim.process().send_signal(SIGKILL);
  recover(trial, *store, unfinished);
  b.process().collect_output();
  trial.stop();
  for (std::size_t i = 0; i < points.size(); ++i) {
    audit(trial, *store, sessions[i], points[i].parts_kept, std::string("after a kill at ") + points[i].step);
  }
}

}  // namespace
}  // namespace runtime
