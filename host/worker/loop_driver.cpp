#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <cmath>
#include <utility>
#include <vector>

#include "worker/callgrind_instrument.hpp"
#include "worker/contention_meter.hpp"
#include "worker/driver.hpp"
#include "worker/file_log.h"
#include "worker/ipc_endpoints.hpp"
#include "worker/scenario_runtime.hpp"

namespace host::worker {
namespace {

/// CPU time of this thread, and of the process's other threads and terminated children.
struct CpuTimes {
  std::int64_t own_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  std::int64_t others_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - own_ns + get_children_cpu_ns();

  long preemption_count = count_preemptions();

  static long count_preemptions() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
  }

  static std::int64_t get_children_cpu_ns() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return get_cpu_ns(usage);
  }
};

/// Pins the thread to one CPU while it waits, so that its next slice starts on the CPU that the host and the other
/// variants used. Restores the affinity mask for the slice; new threads inherit that mask.
class WaitAffinityGuard {
 public:
  explicit WaitAffinityGuard(int cpu) : is_pinned_(cpu >= 0 && sched_getaffinity(0, sizeof mask_, &mask_) == 0) {
    if (!is_pinned_) return;
    cpu_set_t pinned_mask;
    CPU_ZERO(&pinned_mask);
    CPU_SET(cpu, &pinned_mask);
    sched_setaffinity(0, sizeof pinned_mask, &pinned_mask);
  }
  WaitAffinityGuard(const WaitAffinityGuard&) = delete;
  WaitAffinityGuard& operator=(const WaitAffinityGuard&) = delete;
  ~WaitAffinityGuard() {
    if (is_pinned_) sched_setaffinity(0, sizeof mask_, &mask_);
  }

 private:
  cpu_set_t mask_{};
  bool is_pinned_;
};

class LoopDriver final : public Driver {
 public:
  LoopDriver(Recorder& recorder, protocol::Channel& host, std::uint32_t thread_count,
             std::uint64_t remaining_operations)
      : recorder_(recorder),
        host_(host),
        threads_(thread_count),
        slice_barrier_(thread_count, Exchange{this}),
        scenario_barrier_(thread_count),
        slice_{.remaining_operations = remaining_operations} {}

  [[nodiscard]] std::uint32_t get_thread_count() const override { return static_cast<std::uint32_t>(threads_.size()); }

  void begin_thread(bench_context& context) override {
    if (context.index == 0) runtime_ = context.runtime;
  }

  void end_thread(bench_context& /*context*/) override {
    if (get_thread_count() == 1) return;
    scenario_barrier_.arrive_and_drop();
    slice_barrier_.arrive_and_drop();
  }

  [[nodiscard]] std::uint64_t get_remaining_operations(const bench_context& context) const override {
    return threads_[context.index].remaining_count + slice_.remaining_operations;
  }

  void set_excluded(bench_context& context, bool is_excluded) override {
    ThreadState& thread = threads_[context.index];
    if (std::exchange(thread.is_excluded, is_excluded) != is_excluded)
      thread.active_ns = context.stopwatch.get_active_time_ns() - thread.active_ns;
  }

  void wait_at_barrier() override {
    if (get_thread_count() > 1) scenario_barrier_.arrive_and_wait();
  }

  std::uint64_t advance_batch(bench_context& context) override {
    ThreadState& thread = threads_[context.index];
    if (context.batch != 0) record_batch(context, thread);
    if (thread.remaining_count == 0 && !recorder_.has_ended()) wait_for_slice(context, thread);
    if (recorder_.has_ended()) return 0;
    const std::uint64_t count = std::min(thread.remaining_count, slice_.is_timed_individually ? 1
                                                                 : context.prepares_inputs    ? slice_.batch
                                                                                              : thread.remaining_count);
    thread.remaining_count -= count;
    context.counted = slice_.counted;
    thread.contention.start_batch();
    return count;
  }

 private:
  struct alignas(cache_line_bytes) ThreadState {
    std::uint64_t remaining_count = 0;
    double timed_ns = 0;
    std::int64_t active_ns = 0;  // The active time at the slice's start; afterwards, the slice's active duration.
    bool is_excluded = false;
    ContentionMeter contention;
  };

  struct Exchange {
    LoopDriver* driver;
    void operator()() const noexcept { driver->exchange_messages(); }
  };

  void record_batch(bench_context& context, ThreadState& thread) const {
    Stopwatch::Lap lap = context.stopwatch.take_lap();
    const double contention_ns =
        context.stopwatch.is_manual() || context.instrument
            ? 0
            : thread.contention.finish_batch(lap.timed_ns, context.runtime->inherited_ipc_endpoints);
    lap.timed_ns -= contention_ns;
    thread.active_ns += static_cast<std::int64_t>(std::max(contention_ns - lap.wait_ns, 0.0));
    lap.wait_ns = std::max(lap.wait_ns - contention_ns, 0.0);
    thread.timed_ns += lap.timed_ns;
    const std::uint64_t operations = std::max(std::exchange(context.weight, 0), context.batch);
    // What remains of an operation that mostly waited is too rough for a percentile.
    if (slice_.is_timed_individually && operations == 1 && contention_ns <= std::max(lap.timed_ns, 0.0))
      context.work.latency.add(static_cast<std::uint64_t>(std::llround(std::max(lap.timed_ns, 0.0))));
    if (!slice_.counted) return;
    context.work.operations += operations;
    context.work.time_ns += lap.timed_ns;
    context.work.wait_ns += lap.wait_ns;
    context.work.wait_discounted = slice_.discount_wait;
  }

  void wait_for_slice(bench_context& context, ThreadState& thread) {
    thread.active_ns = context.stopwatch.get_active_time_ns() - thread.active_ns;
    if (get_thread_count() == 1) {
      exchange_messages();
    } else {
      slice_barrier_.arrive_and_wait();
      // Threads wake one by one; their operations must overlap from the first.
      for (++awake_count_; awake_count_ < get_thread_count() && !recorder_.has_ended();) sched_yield();
    }
    if (finished_) return;
    context.stopwatch.enable_wait_tracking(slice_.discount_wait);
    thread = {.remaining_count = slice_.count,
              .active_ns = context.stopwatch.get_active_time_ns(),
              .contention = slice_contention_};
  }

  /// Sends the response and receives the next request, while all threads are blocked.
  void exchange_messages() {
    awake_count_ = 0;
    if (finished_ || recorder_.has_ended()) return;
    protocol::Message response = protocol::Ready{getpid()};
    if (loop_start_) {
      protocol::SliceDone done{.spent_ns = static_cast<double>(threads_.front().active_ns)};
      for (const ThreadState& thread : threads_) done.timed_ns += thread.timed_ns / get_thread_count();
      response = done;
      if (slice_.counted && runtime_->start.instrumentation_mode == protocol::InstrumentationMode::instructions)
        dump_callgrind_counts();
    } else {
      loop_start_.emplace();
    }

    ++response_count_;
    const WaitAffinityGuard affinity_guard(get_thread_count() == 1 ? slice_.home_cpu : -1);
    std::optional<protocol::Message> request;
    while (host_.send(response) && (request = host_.receive()) && std::holds_alternative<protocol::Probe>(*request)) {
      response = protocol::ProbeResult{detect_background_activity(), has_written_files() != 0,
                                       is_file_log_full() != 0 || !runtime_->fixture_directories.empty()};
    }
    const auto* slice = request ? std::get_if<protocol::Slice>(&*request) : nullptr;
    finished_ = slice == nullptr;
    if (slice != nullptr) slice_ = *slice;
    recorder_.set_measuring(finished_ || slice_.counted);
    if (!slice_.discount_wait && get_peak_thread_count() > 1) slice_contention_.restart();
  }

  [[nodiscard]] bool detect_background_activity() const {
    const CpuTimes now;
    // The two clocks are read at different times, so they differ by a few µs even with one thread.
    constexpr std::int64_t clock_skew_ns = 50'000;
    constexpr std::int64_t own_to_background_ratio = 100;
    const std::int64_t own_ns = now.own_ns - loop_start_->own_ns;
    if (get_thread_count() > 1 ||
        now.others_ns - loop_start_->others_ns > clock_skew_ns + own_ns / own_to_background_ratio)
      return true;

    // A local server preempts its client at each request, far more often than the scheduler ends a time slice. Each of
    // the worker's own responses may cause one preemption too.
    constexpr std::int64_t min_time_slice_ns = 250'000;
    const std::int64_t preemption_count = now.preemption_count - loop_start_->preemption_count - 2 * response_count_;
    return preemption_count * min_time_slice_ns > own_ns ||
           !std::ranges::includes(runtime_->inherited_ipc_endpoints, list_ipc_endpoints());
  }

  Recorder& recorder_;
  protocol::Channel& host_;
  std::vector<ThreadState> threads_;
  std::barrier<Exchange> slice_barrier_;
  std::barrier<> scenario_barrier_;
  std::atomic<std::uint32_t> awake_count_ = 0;
  std::optional<CpuTimes> loop_start_;
  protocol::Slice slice_;
  ContentionMeter slice_contention_;  // Each thread starts its slice with a copy.
  const ScenarioRuntime* runtime_ = nullptr;
  std::int64_t response_count_ = 0;
  bool finished_ = false;
};

}  // namespace

std::unique_ptr<Driver> make_loop_driver(Recorder& recorder, protocol::Channel& host, std::uint32_t thread_count,
                                         std::uint64_t remaining_operations) {
  return std::make_unique<LoopDriver>(recorder, host, thread_count, remaining_operations);
}

}  // namespace host::worker
