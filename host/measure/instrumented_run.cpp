#include "measure/instrumented_run.hpp"

#include <algorithm>

#include "measure/loop_calibration.hpp"
#include "measure/message_conversion.hpp"
#include "measure/sampling_budget.hpp"

namespace host {
namespace {

class InstrumentedRun {
 public:
  InstrumentedRun(WorkerConnection& worker, const protocol::Start& start)
      : worker_(worker), response_(worker.send_request(start)), planned_count_(start.remaining_operations) {}

  /// Returns the number of operations that it ran.
  std::uint64_t run_operations(std::uint64_t max_count, Nanoseconds max_time, bool is_counted) {
    constexpr std::chrono::milliseconds slice_length{1};
    constexpr std::uint64_t max_growth = 3;
    std::uint64_t count = 0;
    for (Nanoseconds elapsed{}; count < max_count && elapsed < max_time && is_running();) {
      protocol::Slice slice = calibration_.make_slice(slice_length);
      slice.count = std::min({slice.count, max_count - count, max_growth * completed_count_ + 1});
      slice.counted = is_counted;
      slice.discount_wait = false;
      count += slice.count;
      completed_count_ += slice.count;
      slice.remaining_operations = completed_count_ <= planned_count_
                                       ? planned_count_ - completed_count_
                                       : calibration_.estimate_remaining_operations(completed_count_);
      response_ = worker_.send_request(slice);
      if (const auto* done = std::get_if<protocol::SliceDone>(std::get_if<protocol::Message>(&response_))) {
        calibration_.update(slice.count, *done);
        elapsed += Nanoseconds(done->spent_ns);
      }
    }
    return count;
  }

  std::variant<protocol::Report, WorkerFailure> finish() {
    if (is_running()) response_ = worker_.send_request(protocol::Finish{});
    return extract_response<protocol::Report>(std::move(response_));
  }

 private:
  [[nodiscard]] bool is_running() const {
    const auto* message = std::get_if<protocol::Message>(&response_);
    return message != nullptr && !std::holds_alternative<protocol::Report>(*message);
  }

  WorkerConnection& worker_;
  WorkerResponse response_;
  std::uint64_t planned_count_;
  std::uint64_t completed_count_ = 0;
  LoopCalibration calibration_;
};

}  // namespace

std::variant<protocol::Report, WorkerFailure> run_instrumented(WorkerConnection& worker, const Snapshot& snapshot,
                                                               const Job& job, protocol::InstrumentationMode mode,
                                                               InstrumentedRunPlan& plan) {
  protocol::Start start = make_start_request(snapshot, job, plan.round);
  start.instrumentation_mode = mode;
  start.remaining_operations = plan.operations ? plan.warmup + *plan.operations : 0;
  start.load = make_load_plan(job, plan.limit.value_or(job.load.duration));
  start.load.warmup_ns = 0;
  InstrumentedRun run(worker, start);
  run.run_operations(plan.warmup, Nanoseconds::max(), false);
  plan.operations =
      run.run_operations(plan.operations.value_or(UINT64_MAX), plan.limit.value_or(Nanoseconds::max()), true);
  return run.finish();
}

}  // namespace host
