#include <algorithm>

#include "worker/driver.hpp"

namespace host::worker {
namespace {

class TrialDriver final : public Driver {
 public:
  explicit TrialDriver(Recorder& recorder) : recorder_(recorder) {}

  [[nodiscard]] std::uint32_t get_thread_count() const override { return 1; }

  [[nodiscard]] bool is_trial() const override { return true; }

  void begin_thread(bench_context& context) override {
    context.loop_state = bench_context::LoopState::finished;
    recorder_.start_timeline();
    context.counted = true;
    if (context.instrument) context.instrument->open();
    started_ns_ = read_clock_ns();
  }

  void end_thread(bench_context& context) override {
    context.stopwatch.stop();
    const auto elapsed_ns = static_cast<double>(read_clock_ns() - started_ns_);
    const double timed_ns = std::max(context.stopwatch.take_lap().timed_ns, 0.0);
    context.work.operations = 1;
    context.work.time_ns = context.stopwatch.was_started() || timed_ns > 0 ? timed_ns : elapsed_ns;
    context.work.latency.add(static_cast<std::uint64_t>(context.work.time_ns));
  }

  std::uint64_t advance_batch(bench_context& /*context*/) override { return 0; }

 private:
  Recorder& recorder_;
  std::int64_t started_ns_ = 0;
};

}  // namespace

std::unique_ptr<Driver> make_trial_driver(Recorder& recorder) {
  return std::make_unique<TrialDriver>(recorder);
}

}  // namespace host::worker
