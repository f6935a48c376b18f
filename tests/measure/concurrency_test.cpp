#include <condition_variable>
#include <mutex>

#include "measure/fake_platform.hpp"
#include "support/catch.hpp"

using namespace host;
using namespace std::chrono_literals;
using test::FakeBehavior;
using test::FakeExperiment;

namespace {

/// Detects whether two threads send a request of one type at the same time.
template <class Request>
class OverlapDetector {
 public:
  /// Each of the first `request_count` requests from process number `first_process` on waits up to `timeout` for
  /// another.
  OverlapDetector(std::size_t first_process, int request_count, std::chrono::milliseconds timeout)
      : first_process_(first_process), remaining_count_(request_count), timeout_(timeout) {}

  FakeBehavior attach(FakeBehavior behavior) {
    behavior.intercept = [this](const protocol::Message& request, std::size_t process) {
      if (std::holds_alternative<Request>(request) && process >= first_process_) wait_for_overlap();
      return std::optional<WorkerResponse>();
    };
    return behavior;
  }

  [[nodiscard]] bool has_overlapped() const { return has_overlapped_; }

 private:
  void wait_for_overlap() {
    std::unique_lock lock(mutex_);
    if (++waiting_count_ > 1) has_overlapped_ = true;
    condition_.notify_all();
    if (remaining_count_-- > 0) condition_.wait_for(lock, timeout_, [this] { return has_overlapped_; });
    --waiting_count_;
  }

  std::size_t first_process_;
  int remaining_count_;
  std::chrono::milliseconds timeout_;
  std::mutex mutex_;
  std::condition_variable condition_;
  int waiting_count_ = 0;
  bool has_overlapped_ = false;
};

/// Waiting for an overlap that is expected ends as soon as it occurs.
std::chrono::milliseconds select_timeout(bool expects_overlap) {
  return expects_overlap ? 10s : 20ms;
}

}  // namespace

TEST_CASE("pairs of single-threaded loops run side by side, and all other jobs alone") {
  const auto [kind, probe_result, policy, expects_overlap] =
      GENERATE(table<std::string, protocol::ProbeResult, std::string, bool>({
          {"plain", {}, "{}", true},
          {"threads", {.has_background_work = true}, "{}", false},
          {"files", {.has_written_files = true}, "{}", false},
          {"budget", {}, "{scenarios: [{match: '*', budgets: {time: {max: 1s}}}]}", false},
      }));
  CAPTURE(kind);
  constexpr std::size_t screening_process_count = 2;
  OverlapDetector<protocol::Slice> detector(screening_process_count, 3, select_timeout(expects_overlap));
  FakeExperiment experiment(
      {detector.attach({.operation_ns = 1200, .probe_result = probe_result}), {.probe_result = probe_result}},
      RunKind::measurement, policy);
  experiment.scenarios = {"x", "y"};
  experiment.platform.cpus = {0, 1};
  experiment.measure();
  CHECK(detector.has_overlapped() == expects_overlap);
  for (const Result& result : experiment.run.variants.front().results)
    CHECK(summarize_result(result).front().value == Approx(1200));
}

TEST_CASE("the costly set-ups of a pair overlap on a spare CPU, unless they write files") {
  const auto [setup_time, cpu_count, writes_files, expects_overlap] =
      GENERATE(table<Nanoseconds, std::size_t, bool, bool>({
          {1600ms, 2, false, true},
          {1600ms, 1, false, false},
          {1600ms, 2, true, false},
          {10ms, 2, false, false},
      }));
  CAPTURE(setup_time.count(), cpu_count, writes_files);
  constexpr std::size_t first_round_process = 1;
  OverlapDetector<protocol::Start> detector(first_round_process, 3, select_timeout(expects_overlap));
  const FakeBehavior behavior =
      detector.attach({.setup_time = setup_time, .probe_result = {.has_written_files = writes_files}});
  FakeExperiment experiment({behavior, behavior});
  experiment.platform.cpus.resize(cpu_count);
  experiment.measure();
  CHECK(detector.has_overlapped() == expects_overlap);
  CHECK(experiment.get_result(0).status == Status::ok);
}
