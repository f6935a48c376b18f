#pragma once

#include <sys/resource.h>

#include <cstdint>
#include <ctime>
#include <optional>

namespace host::worker {

inline constexpr std::int64_t ns_per_second = 1'000'000'000;

[[nodiscard]] std::int64_t read_clock_ns(clockid_t clock = CLOCK_MONOTONIC);

/// Returns the sum of user and system time.
[[nodiscard]] std::int64_t get_cpu_ns(const rusage& usage);

/// Returns the cost of one iteration of the SDK's loop with an empty body.
[[nodiscard]] double measure_empty_loop_ns();

/// Measures the time for which a thread is runnable but not running. Only that thread may use it.
class WaitMeter {
 public:
  WaitMeter();
  WaitMeter(const WaitMeter&) = delete;
  WaitMeter& operator=(const WaitMeter&) = delete;
  ~WaitMeter();

  /// Updates the total, and returns the timestamp at which it is valid.
  std::int64_t update();
  [[nodiscard]] std::int64_t total_ns() const { return total_ns_; }

  /// Returns the thread's total run-queue time; 0 if the kernel has no scheduler statistics.
  [[nodiscard]] std::int64_t read_run_queue_ns() const;

 private:
  int schedstat_;
  std::int64_t total_ns_ = 0;
  std::int64_t off_cpu_ns_ = 0;
  long sleep_count_ = -1;
};

/// Sums the intervals between `start` and `stop`, minus the timing overhead. Not thread-safe.
class Stopwatch {
 public:
  struct Lap {
    double timed_ns = 0;
    double wait_ns = 0;  ///< Spent waiting for a CPU while it ran.
  };

  /// Measures the timing overhead with `time_empty_interval`, which must call `start` and `stop` as a plugin does.
  void calibrate(void (*time_empty_interval)(void*), void* data);
  /// Starts measuring how long the thread waits for a CPU. If `discount` is set, subtracts that from the time.
  void enable_wait_tracking(bool discount);

  void start();
  /// Does nothing unless it is running.
  void stop();
  /// Adds `duration_ns` to the lap's manual time, which replaces the measured time.
  void add_manual_time(double duration_ns);
  /// Returns and resets the accumulated times.
  Lap take_lap();

  [[nodiscard]] bool was_started() const { return started_ns_ != 0; }
  [[nodiscard]] bool is_manual() const { return manual_; }
  [[nodiscard]] double cost_ns() const { return cost_ns_; }
  /// Returns the monotonic time minus the time for which the thread has waited for a CPU.
  [[nodiscard]] std::int64_t get_active_time_ns();

 private:
  std::optional<WaitMeter> wait_meter_;
  bool running_ = false;
  bool discounts_wait_ = false;
  bool manual_ = false;
  std::int64_t started_ns_ = 0;
  std::int64_t stopped_ns_ = 0;
  double cost_ns_ = 0;
  double manual_ns_ = 0;
  Lap lap_;
};

}  // namespace host::worker
