#include <sched.h>
#include <sys/prctl.h>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <cerrno>
#include <utility>
#include <vector>

#include "worker/load_meter.hpp"

namespace host::worker {
namespace {

void sleep_until(std::int64_t time_ns) {
  const timespec time{time_ns / ns_per_second, time_ns % ns_per_second};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr) == EINTR) {
  }
}

/// Returns this thread's CPU time plus its run-queue time.
std::int64_t get_cpu_demand_ns() {
  return read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + WaitMeter().read_run_queue_ns();
}

/// Runs each user of a load on a thread of its own.
class LoadDriver final : public Driver {
 public:
  LoadDriver(Recorder& recorder, const protocol::LoadPlan& plan)
      : recorder_(recorder),
        plan_(plan),
        users_(plan.users),
        start_barrier_(plan.users, StartSchedule{this}),
        active_user_count_(plan.users) {
    reserve_descriptors(plan.users);
  }

  [[nodiscard]] std::uint32_t get_thread_count() const override { return plan_.users; }

  void begin_thread(bench_context& /*context*/) override {
    prctl(PR_SET_TIMERSLACK, 1);  // The default would start each scheduled operation 50 µs late.
  }

  void end_thread(bench_context& context) override {
    if (!users_[context.index].has_started) start_barrier_.arrive_and_drop();
    if (--active_user_count_ == 0 && meter_) meter_->report_load(compute_usage());
  }

  std::uint64_t advance_batch(bench_context& context) override {
    User& user = users_[context.index];
    if (!std::exchange(user.has_started, true)) start_barrier_.arrive_and_wait();
    std::int64_t now = read_clock_ns();
    const double latency_ns =
        std::max(context.stopwatch.take_lap().timed_ns, 0.0) + static_cast<double>(user.start_delay_ns);
    const bool succeeded = !std::exchange(context.has_failed, false);
    if (context.batch != 0)
      meter_->add_operation(context.index, {context.intended_ns, now, latency_ns, succeeded}, user.batch, context.work);

    const auto due_ns = meter_->claim_operation(context.index, now);
    if (!due_ns) {
      if (user.is_measuring) user.demand_ns = get_cpu_demand_ns() - user.demand_ns;
      user.time_ns = context.work.time_ns;
      meter_->flush_batch(user.batch);
      return 0;
    }
    context.intended_ns = *due_ns;
    context.counted = *due_ns >= meter_->get_measurement_start_ns();
    if (context.counted && !std::exchange(user.is_measuring, true)) user.demand_ns = get_cpu_demand_ns();
    if (context.counted) user.backlog_ns += std::max<std::int64_t>(now - *due_ns, 0);
    if (*due_ns > now) sleep_until(*due_ns);
    if (*due_ns != now) now = read_clock_ns();
    user.start_delay_ns = now - *due_ns;
    return 1;
  }

  [[nodiscard]] bool is_warming_up(const bench_context& context) const override {
    return context.batch != 0 && !context.counted;
  }

  [[nodiscard]] double compute_concurrency(double time_ns) const override {
    return meter_ ? meter_->compute_concurrency(time_ns) : 0;
  }

 private:
  struct alignas(cache_line_bytes) User {
    bool has_started = false;
    bool is_measuring = false;
    std::int64_t start_delay_ns = 0;
    std::int64_t demand_ns = 0;   // CPU demand: the value at the first counted operation, later the increase.
    std::int64_t backlog_ns = 0;  // The total delay of operations that were due while it was busy.
    double time_ns = 0;
    TimelineCollector::Batch batch;
  };

  struct StartSchedule {
    LoadDriver* load;
    void operator()() const noexcept {
      load->meter_.emplace(load->recorder_, load->plan_, load->plan_.duration_ns);
      load->start_cpu_ns_ = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    }
  };

  /// Returns this process's utilization of the CPUs in its affinity mask.
  [[nodiscard]] double compute_cpu_utilization() const {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    return static_cast<double>(read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns_) /
           static_cast<double>(meter_->get_elapsed_ns() * CPU_COUNT(&allowed));
  }

  [[nodiscard]] LoadMeter::GeneratorUsage compute_usage() const {
    LoadMeter::GeneratorUsage usage;
    double demand_ns = 0;
    for (const User& user : users_) {
      usage.time_ns += user.time_ns;
      usage.backlog_ns += static_cast<double>(user.backlog_ns);
      demand_ns += static_cast<double>(user.demand_ns);
    }
    // At a low rate, waking a user costs more than a quick request, and yet limits nothing.
    // A third of the CPUs is already too much: a server on this machine needs the others.
    constexpr double max_cpu_utilization = 1.0 / 3;
    constexpr double max_demand_fraction = 0.5;
    usage.is_cpu_limited = demand_ns > max_demand_fraction * std::max(usage.time_ns, plan_.duration_ns) ||
                           compute_cpu_utilization() > max_cpu_utilization;
    return usage;
  }

  Recorder& recorder_;
  protocol::LoadPlan plan_;
  std::vector<User> users_;
  std::optional<LoadMeter> meter_;  // Set once every user has arrived at the barrier.
  std::barrier<StartSchedule> start_barrier_;
  std::atomic<std::uint32_t> active_user_count_;
  std::int64_t start_cpu_ns_ = 0;
};

}  // namespace

std::unique_ptr<Driver> make_load_driver(Recorder& recorder, const protocol::LoadPlan& plan) {
  return std::make_unique<LoadDriver>(recorder, plan);
}

}  // namespace host::worker
