#include <atomic>
#include <latch>

#include "runtime/sessions/job.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

using namespace runtime;
using namespace std::literals;

namespace {

struct Queue {
  explicit Queue(int sessions) {
    store->create();
    ids = store->enqueue(std::vector(sessions, 0));
  }
  void serve(const WorkerSettings& settings, const Worker::Handler& handler, const Observer& observer) const {
    Worker worker(address, settings, handler, observer);
    worker.start();
    worker.wait();
  }

  test::TempDir directory;
  StoreAddress address{directory / "sessions.sqlite"};
  std::unique_ptr<Store> store = open_store(address);
  std::vector<SessionId> ids;
};

void ignore(const std::string& /*step*/) {}

}  // namespace

TEST_CASE("a worker holds as many sessions at once as its capacity, and renews their leases") {
  const Queue queue(4);
  std::latch all_held(3);
  std::atomic<int> heartbeats = 0;
  const auto handler = [&](const Claim& claim) {
    all_held.arrive_and_wait();
    claim.move_to(test::wait_until([&] { return heartbeats >= 3; }) ? State::running : State::failed);
  };
  queue.serve({.capacity = 3, .sessions = 3, .heartbeat = 5ms}, handler, [&](const auto&) { ++heartbeats; });
  for (int i = 0; i < 4; ++i) CHECK(queue.store->find(queue.ids[i])->state == (i < 3 ? State::running : State::queued));
}

TEST_CASE("a handler that throws fails its session and ends the worker") {
  const Queue queue(2);
  CHECK_THROWS_WITH(queue.serve({.sessions = 2}, [](const Claim&) { throw std::runtime_error("why"); }, ignore), "why");
  CHECK(queue.store->find(queue.ids[0])->state == State::failed);
  CHECK(all_events(*queue.store, queue.ids[0]).back().payload == "why");
  CHECK(queue.store->find(queue.ids[1])->state == State::queued);
}

TEST_CASE("a job refuses a checkpoint whose state was changed") {
  const Queue queue(1);
  const ExecutionHost host{queue.directory.path()};
  const auto stop_at_checkpoint = [&](const Claim& claim) {
    Job{host, queue.directory.path(), "A", [&](const std::string& step) {
          if (step == "checkpointed-1") claim.move_to(State::suspended);
        }}(claim);
  };
  std::string heard;
  queue.serve({}, stop_at_checkpoint, [&](const std::string& step) { heard = step; });
  CHECK(heard == "refused");

  const auto forged = host.provision("forged");
  forged->run({"sh", "-c", "echo other >state"});
  forged->checkpoint(queue.directory / "session1-1-part1.tar");
  CHECK_THROWS_WITH(queue.serve({}, Job{host, queue.directory.path(), "B", ignore}, ignore),
                    ContainsSubstring("does not hold the state"));
}

TEST_CASE("a checkpoint holds a workspace as it was, on both hosts") {
  const test::TempDir directory;
  ExecutionHost host{directory.path()};
  if (GENERATE(false, true)) {
    const std::string engine = process::get_environment_variable("TEST_DOCKER_COMMAND");
    host = {"", engine.empty() ? "docker" : engine, process::get_environment_variable("TEST_DOCKER_IMAGE"),
            directory.path().filename()};
    SKIP_UNLESS(!host.image.empty(), "TEST_DOCKER_IMAGE is not set");
  }
  const auto first = host.provision("first");
  first->run({"sh", "-c", R"(mkdir 'a b' && printf 'x\0\377' >'a b/.c')"});
  first->checkpoint(directory / "saved.tar");
  first->run({"sh", "-c", "echo later >'a b/.c'"});
  CHECK(host.restore("second", directory / "saved.tar")->run({"cat", "a b/.c"}) == "x\0\377"s);
  CHECK_THROWS_WITH(first->unpack(directory / "absent.tar"), ContainsSubstring("absent.tar"));
}
