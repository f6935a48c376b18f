#include "worker/clock.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <utility>

namespace host::worker {
namespace {

// Shorter intervals are not checked for waits: a preemption costs hundreds of µs.
constexpr std::int64_t min_preemption_ns = 40'000;
constexpr std::int64_t ns_per_microsecond = 1000;

}  // namespace

std::int64_t read_clock_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * ns_per_second + time.tv_nsec;
}

std::int64_t get_cpu_ns(const rusage& usage) {
  const auto to_ns = [](const timeval& time) {
    return time.tv_sec * ns_per_second + time.tv_usec * ns_per_microsecond;
  };
  return to_ns(usage.ru_utime) + to_ns(usage.ru_stime);
}

double measure_empty_loop_ns() {
  constexpr int iterations = 30'000;
  constexpr int attempt_count = 3;
  std::int64_t min_ns = INT64_MAX;
  for (int attempt = 0; attempt < attempt_count; ++attempt) {
    const std::int64_t start = read_clock_ns();
    for (int remaining = iterations; remaining != 0; --remaining) asm volatile("");
    min_ns = std::min(min_ns, read_clock_ns() - start);
  }
  return static_cast<double>(min_ns) / iterations;
}

WaitMeter::WaitMeter() : schedstat_(open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)) {}

WaitMeter::~WaitMeter() {
  if (schedstat_ >= 0) close(schedstat_);
}

std::int64_t WaitMeter::read_run_queue_ns() const {
  std::array<char, 96> line{};  // "<on CPU> <queued> <time slices>"
  if (pread(schedstat_, line.data(), line.size(), 0) <= 0) return 0;
  std::int64_t queued = 0;
  std::from_chars(std::find(line.begin(), line.end() - 1, ' ') + 1, line.end(), queued);
  return queued;
}

// If the thread has not slept, another task or the hypervisor took all of its time off the CPU. If it has, it may have
// waited for that task's work, so all of that time counts. A kernel without scheduler statistics gives no evidence.
std::int64_t WaitMeter::update() {
  constexpr std::int64_t jitter_ns = 3000;
  constexpr int max_retries = 3;
  for (int attempt = 0;; ++attempt) {
    const std::int64_t timestamp_ns = read_clock_ns();
    const std::int64_t off_cpu_ns = timestamp_ns - read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    const std::int64_t off_cpu_delta_ns = off_cpu_ns - std::exchange(off_cpu_ns_, off_cpu_ns);
    if (off_cpu_delta_ns > jitter_ns) {
      rusage usage{};
      getrusage(RUSAGE_THREAD, &usage);
      const bool has_slept = std::exchange(sleep_count_, usage.ru_nvcsw) != usage.ru_nvcsw;
      if (!has_slept && read_run_queue_ns() != 0) total_ns_ += off_cpu_delta_ns;
    }
    // Reading the CPU clock often makes the scheduler end the thread's time slice.
    if (read_clock_ns() - timestamp_ns < min_preemption_ns || attempt == max_retries) return timestamp_ns;
  }
}

void Stopwatch::calibrate(void (*time_empty_interval)(void*), void* data) {
  constexpr std::size_t sample_count = 256;
  std::array<double, sample_count> costs{};
  for (double& cost : costs) {
    time_empty_interval(data);
    cost = take_lap().timed_ns;
  }
  // A trimmed mean: a median would be a multiple of the clock's resolution, which can be 10 ns.
  constexpr std::size_t trimmed_count = 224;
  std::ranges::sort(costs);
  cost_ns_ = std::accumulate(costs.begin(), costs.begin() + trimmed_count, 0.0) / trimmed_count;
  started_ns_ = 0;
}

void Stopwatch::enable_wait_tracking(bool discount) {
  if (!wait_meter_) wait_meter_.emplace();
  discounts_wait_ = discount;
  stopped_ns_ = 0;
}

std::int64_t Stopwatch::get_active_time_ns() {
  if (!wait_meter_) return read_clock_ns();
  const std::int64_t timestamp_ns = wait_meter_->update();
  return timestamp_ns - wait_meter_->total_ns();
}

void Stopwatch::start() {
  if (running_) return;
  running_ = true;
  started_ns_ = read_clock_ns();
  if (wait_meter_ && started_ns_ - stopped_ns_ > min_preemption_ns) {
    wait_meter_->update();
    started_ns_ = read_clock_ns();
  }
}

void Stopwatch::stop() {
  stopped_ns_ = read_clock_ns();
  if (!std::exchange(running_, false)) return;
  std::int64_t elapsed_ns = stopped_ns_ - started_ns_;
  if (wait_meter_ && elapsed_ns > min_preemption_ns) {
    const std::int64_t total_before_ns = wait_meter_->total_ns();
    // The total also counts a wait that began after the interval, while it was being read.
    const std::int64_t read_delay_ns = wait_meter_->update() - stopped_ns_;
    const std::int64_t counted_late_ns = read_delay_ns > min_preemption_ns ? read_delay_ns : 0;
    const std::int64_t wait_ns =
        std::clamp<std::int64_t>(wait_meter_->total_ns() - total_before_ns - counted_late_ns, 0, elapsed_ns);
    lap_.wait_ns += static_cast<double>(wait_ns);
    if (discounts_wait_) elapsed_ns -= wait_ns;
  }
  lap_.timed_ns += static_cast<double>(elapsed_ns) - cost_ns_;
}

void Stopwatch::add_manual_time(double duration_ns) {
  manual_ = true;
  manual_ns_ += duration_ns;
}

Stopwatch::Lap Stopwatch::take_lap() {
  if (manual_) lap_ = {std::exchange(manual_ns_, 0), 0};
  return std::exchange(lap_, {});
}

}  // namespace host::worker
