#include "measure/counter_collection.hpp"

#include <fmt/format.h>

#include <cmath>

#include "measure/message_conversion.hpp"
#include "model/instruction_counting.hpp"

namespace host {
namespace {

double compute_mean_time_ns(const Result& result) {
  double sum_ns = 0;
  for (const Round& round : result.rounds) sum_ns += round.time_ns / static_cast<double>(round.operations);
  return sum_ns / static_cast<double>(result.rounds.size());
}

}  // namespace

void collect_result_counters(MeasurementContext& context, const JobVariant& variant, bool is_single_threaded_loop,
                             InstrumentedRunPlan& plan) {
  Result& result = *variant.result;
  const auto warn = [&](const std::string& cause) {
    add_warning(result, "it has no counters, because the process that counts " + context.redactor(cause));
  };
  const Snapshot& snapshot = *variant.snapshot;
  const auto worker =
      context.platform.start_worker(snapshot, variant.job.sampling.timeout, {.counts_allocations = true});
  auto outcome = run_instrumented(*worker, snapshot, variant.job, protocol::InstrumentationMode::counters, plan);
  const auto* failure = std::get_if<WorkerFailure>(&outcome);
  if (failure == nullptr) worker->finish();
  const std::lock_guard lock(*context.mutex);
  if (failure != nullptr) return warn(failure->message);
  auto& report = std::get<protocol::Report>(outcome);
  for (const Check& check : report.metadata.checks)
    merge_check(result.metadata.checks, context.redactor(check.name), check.passed, context.redactor(check.detail));
  if (report.status != protocol::CompletionStatus::finished || report.observation.operations == 0)
    return warn("ended early. " + report.reason);
  plan.limit.reset();

  result.counters = std::move(report.instrumentation.counters);
  for (NamedValue& counter : result.counters) counter.value /= static_cast<double>(report.observation.operations);
  if (!context.platform.has_instruction_counter())
    std::erase_if(result.counters, [](const NamedValue& counter) { return counter.name == instructions_metric; });
  if (get_instruction_counter(result)) set_instruction_counter(result, InstructionCounter::hardware);
  // A single thread that never blocks is on a CPU for exactly its time, which the timed rounds know far better.
  const NamedValue* switches = find_named(result.counters, "context_switches");
  if (is_single_threaded_loop && !report.instrumentation.timed_manually && switches != nullptr &&
      switches->value == 0) {
    ensure_named(result.counters, "cpu_time").value = compute_mean_time_ns(result);
  }
  for (NamedValue& counter : result.counters) {
    if (counter.value != std::round(counter.value)) counter.value = round_to_significant_digits(counter.value);
  }
}

}  // namespace host
