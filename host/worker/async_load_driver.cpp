#include "worker/async_load_driver.hpp"

#include <algorithm>
#include <utility>

#include "worker/load_meter.hpp"
#include "worker/scenario_runtime.hpp"

namespace host::worker {
namespace {

/// Accounts for a load whose users all run on the scenario's own event loop.
class AsyncLoadDriver final : public Driver {
 public:
  AsyncLoadDriver(Recorder& recorder, const protocol::LoadPlan& plan)
      : recorder_(recorder),
        plan_(plan),
        abi_plan_{sizeof abi_plan_, plan.users, plan.rate_per_s > 0 ? 1 : 0, static_cast<std::int64_t>(plan.warmup_ns),
                  static_cast<std::int64_t>(plan.total_duration_ns)},
        due_times_ns_(plan.users) {
    reserve_descriptors(plan.users);
  }

  [[nodiscard]] std::uint32_t get_thread_count() const override { return 1; }
  [[nodiscard]] const bench_load_plan* get_plan() const { return &abi_plan_; }

  std::int64_t begin_load(bench_context& context, bool is_undivided) {
    if (meter_) {
      reject_call("starts its load twice");
    } else {
      context.loop_state = bench_context::LoopState::entered;
      if (context.instrument) context.instrument->open();
      start_cpu_ns_ = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + WaitMeter().read_run_queue_ns();
      meter_.emplace(recorder_, plan_, is_undivided ? plan_.total_duration_ns : plan_.duration_ns);
    }
    return meter_->get_measurement_start_ns();
  }

  std::int64_t claim_operation(std::uint32_t user) {
    if (!meter_ || user >= plan_.users || due_times_ns_[user]) {
      reject_call("asks for an operation before its load has started, or for a user that is busy or does not exist");
      return -1;
    }
    const auto due_ns = due_times_ns_[user] = meter_->claim_operation(user, read_clock_ns());
    is_exhausted_ = is_exhausted_ || !due_ns;
    if (!due_ns) return -1;
    ++busy_user_count_;
    if (*due_ns >= meter_->get_measurement_start_ns())
      usage_.backlog_ns += static_cast<double>(std::max<std::int64_t>(saturated_until_ns_ - *due_ns, 0));
    return *due_ns;
  }

  void end_operation(bench_context& context, std::uint32_t user, bool succeeded) {
    const std::int64_t now_ns = read_clock_ns();
    if (user >= plan_.users || !due_times_ns_[user] || *due_times_ns_[user] > now_ns)
      return reject_call("ends an operation that it was not given, or that is not yet due");
    const std::int64_t due_ns = *std::exchange(due_times_ns_[user], std::nullopt);
    if (busy_user_count_-- == plan_.users) saturated_until_ns_ = now_ns;
    meter_->add_operation(user, {due_ns, now_ns, static_cast<double>(now_ns - due_ns), succeeded}, batch_,
                          context.work);
  }

  void add_mark(const char* name, std::int64_t start_ns, std::int64_t duration_ns) {
    if (!meter_) return reject_call("marks its timeline before its load has started");
    recorder_.record_mark(name, static_cast<double>(start_ns - meter_->get_measurement_start_ns()),
                          static_cast<double>(duration_ns));
  }

  /// Ends the load.
  std::uint64_t advance_batch(bench_context& context) override {
    constexpr double max_cpu_demand = 0.8;
    if (!is_exhausted_ || busy_user_count_ != 0) {
      reject_call("stops its load while operations remain");
      return 0;
    }
    if (context.instrument) context.instrument->close();
    const std::int64_t demand_ns =
        read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + WaitMeter().read_run_queue_ns() - start_cpu_ns_;
    usage_.is_cpu_limited =
        static_cast<double>(demand_ns) > max_cpu_demand * static_cast<double>(meter_->get_elapsed_ns());
    usage_.time_ns = context.work.time_ns;
    meter_->flush_batch(batch_);
    return 0;
  }

  void end_thread(bench_context& /*context*/) override {
    if (meter_) meter_->report_load(usage_);
  }

  [[nodiscard]] double compute_concurrency(double time_ns) const override {
    return meter_ ? meter_->compute_concurrency(time_ns) : 0;
  }

 private:
  void reject_call(const char* reason) { recorder_.end(protocol::CompletionStatus::error, reason); }

  Recorder& recorder_;
  protocol::LoadPlan plan_;
  bench_load_plan abi_plan_;
  std::vector<std::optional<std::int64_t>> due_times_ns_;  // By user; empty while it is idle.
  std::optional<LoadMeter> meter_;
  TimelineCollector::Batch batch_;
  LoadMeter::GeneratorUsage usage_;
  std::uint32_t busy_user_count_ = 0;
  std::int64_t saturated_until_ns_ = 0;  // The last time at which every user was busy.
  std::int64_t start_cpu_ns_ = 0;
  bool is_exhausted_ = false;
};

/// Returns null, and ends the scenario, if it has another shape.
AsyncLoadDriver* find_async_driver(bench_context* context) {
  auto* driver = dynamic_cast<AsyncLoadDriver*>(context->driver);
  if (driver == nullptr)
    context->runtime->recorder.end(protocol::CompletionStatus::error,
                                   "calls a function that is for asynchronous loads");
  return driver;
}

}  // namespace

void add_async_load_functions(bench_host& api) {
  api.load_plan = [](bench_context* context) {
    static constexpr bench_load_plan empty_plan{sizeof empty_plan};
    const AsyncLoadDriver* driver = find_async_driver(context);
    return driver != nullptr ? driver->get_plan() : &empty_plan;
  };
  api.begin_load = [](bench_context* context, int is_undivided) {
    AsyncLoadDriver* driver = find_async_driver(context);
    return driver != nullptr ? driver->begin_load(*context, is_undivided != 0) : -1;
  };
  api.next_operation = [](bench_context* context, std::uint32_t user) {
    AsyncLoadDriver* driver = find_async_driver(context);
    return driver != nullptr ? driver->claim_operation(user) : -1;
  };
  api.end_operation = [](bench_context* context, std::uint32_t user, int succeeded) {
    if (AsyncLoadDriver* driver = find_async_driver(context)) driver->end_operation(*context, user, succeeded != 0);
  };
  api.mark = [](bench_context* context, const char* name, std::int64_t start_ns, std::int64_t duration_ns) {
    if (AsyncLoadDriver* driver = find_async_driver(context)) driver->add_mark(name, start_ns, duration_ns);
  };
}

std::unique_ptr<Driver> make_async_load_driver(Recorder& recorder, const protocol::LoadPlan& plan) {
  return std::make_unique<AsyncLoadDriver>(recorder, plan);
}

}  // namespace host::worker
