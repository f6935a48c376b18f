#include "measure/sampler.hpp"

#include <algorithm>

#include "measure/counter_collection.hpp"
#include "measure/dependencies.hpp"
#include "measure/instruction_collection.hpp"
#include "measure/message_conversion.hpp"

namespace host {
namespace {

std::unique_ptr<RoundExecutor> make_executor(MeasurementContext& context, Shape shape, double min_tail_samples) {
  if (shape == Shape::loop) return make_loop_executor(context, min_tail_samples);
  return shape == Shape::trial ? make_trial_executor(context) : make_load_executor(context);
}

}  // namespace

Sampler::Sampler(MeasurementContext& context, std::vector<JobVariant> variants, double min_tail_samples,
                 bool requires_counters)
    : context_(context.split()),
      variants_(std::move(variants)),
      executor_(make_executor(context_, variants_.front().job.descriptor.shape, min_tail_samples)),
      requires_counters_(requires_counters) {}

SamplingBudget Sampler::get_budget() const {
  const JobVariant& first = variants_.front();
  return {first.job,
          usage_,
          first.result->get_case_count(),
          variants_.size() > 1,
          requires_counters_,
          is_single_threaded_loop()};
}

void Sampler::add_round(std::size_t available_cpu_count) {
  context_.available_cpu_count = available_cpu_count;
  MeasurementPlatform& platform = context_.platform;
  const Nanoseconds started = platform.read_clock();
  const SamplingBudget budget = get_budget();
  RoundOutcome outcome;
  Nanoseconds prepared{};
  {
    const ScopedUnlock unlock(*context_.mutex);
    outcome.failure = executor_->prepare(variants_, budget);
    prepared = platform.read_clock();
    if (!outcome.failure) outcome = executor_->execute_round(variants_, budget);
  }
  const Nanoseconds finished = platform.read_clock();
  usage_.wall_time += finished - started;
  for (const JobVariant& variant : variants_) variant.result->wall_time += finished - started;

  const auto empty = std::ranges::find(outcome.rounds, 0U, &Round::operations);
  if (!outcome.failure && empty != outcome.rounds.end())
    outcome.failure = {static_cast<std::size_t>(empty - outcome.rounds.begin()), Status::error, "timed no operation"};
  if (outcome.failure) return deactivate(*outcome.failure);

  for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
    outcome.rounds[variant].layout = variants_[variant].get_layout(usage_.round_count);
    variants_[variant].result->rounds.push_back(std::move(outcome.rounds[variant]));
  }
  if (++usage_.round_count == 1) usage_.first_wall_time = usage_.wall_time;
  usage_.last_wall_time = finished - prepared;
  usage_.last_work_time = outcome.work_time;
  usage_.work_time += outcome.work_time;
}

void Sampler::deactivate(const VariantFailure& failure) {
  Result& result = *variants_[failure.variant].result;
  result.status = failure.status;
  result.message = context_.redactor(failure.message);
  variants_.erase(variants_.begin() + static_cast<std::ptrdiff_t>(failure.variant));
}

void Sampler::retire(const Result& result) {
  std::erase_if(variants_, [&](const JobVariant& variant) { return variant.result == &result; });
}

void Sampler::collect_counters(bool needed) {
  constexpr std::chrono::seconds max_optional_round_time{1};
  if (variants_.empty() || usage_.round_count == 0 || !get_budget().permits_counter_process()) return;
  const bool is_costly =
      usage_.last_wall_time >= max_optional_round_time || get_shared_startup_time(variants_).count() > 0;
  if (!needed && !requires_counters_ && is_costly) return;
  InstrumentedRunPlan plan = executor_->plan_counter_process(get_budget());
  const ScopedUnlock unlock(*context_.mutex);
  const bool uses_callgrind = requires_instructions_ && !context_.platform.has_instruction_counter();
  // An exact count leaves only one process that is not timed.
  const bool has_one_process = get_budget().get_exact_round_count().has_value();
  for (const JobVariant& variant : variants_) {
    if (!uses_callgrind || !has_one_process)
      collect_result_counters(context_, variant, executor_->is_single_threaded_loop(), plan);
    if (uses_callgrind) collect_callgrind_instructions(context_, variant, get_budget().get_loop_sampling().iterations);
  }
}

void Sampler::trace_started_programs() {
  constexpr std::chrono::milliseconds max_time{200};
  if (variants_.empty() || usage_.round_count == 0 || !get_budget().permits_extra_process()) return;
  const ScopedUnlock unlock(*context_.mutex);
  for (const JobVariant& variant : variants_) {
    if (!variant.result->metadata.has_started_programs) continue;
    const auto worker = context_.platform.start_worker(
        *variant.snapshot, variant.job.sampling.timeout,
        {.child_file_logging = select_child_file_logging(*variant.snapshot, variant.result->metadata)});
    InstrumentedRunPlan plan{.operations = 1, .limit = max_time};
    const auto outcome =
        run_instrumented(*worker, *variant.snapshot, variant.job, protocol::InstrumentationMode::none, plan);
    const auto* report = std::get_if<protocol::Report>(&outcome);
    if (report == nullptr) continue;
    worker->finish();
    const std::lock_guard lock(*context_.mutex);
    merge_dependencies(report->metadata, context_.redactor, *variant.result);
  }
}

}  // namespace host
