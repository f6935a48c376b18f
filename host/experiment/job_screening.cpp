#include "experiment/job_screening.hpp"

#include <algorithm>

#include "experiment/interim_evaluation.hpp"

namespace host {
namespace {

void adopt_screened_results(ScheduledJob& job) {
  for (std::size_t index = 0; index < job.variants.size(); ++index) {
    Result& result = *job.variants[index].result;
    job.screening->results[index].wall_time = result.wall_time;
    result = std::move(job.screening->results[index]);
    result.is_screened = true;
  }
  job.screening.reset();
}

}  // namespace

// A config's number of iterations is the total of all processes. A trace needs a process of its own.
bool can_be_screened(const ScheduledJob& job) {
  const Job& first = job.variants.front().job;
  const auto has_same_count = [&](const JobVariant& variant) {
    return variant.job.descriptor.iterations == first.descriptor.iterations;
  };
  return job.variants.size() > 1 && first.descriptor.shape == Shape::loop && first.sampling.interleave &&
         !first.sampling.iterations && std::ranges::all_of(job.variants, has_same_count) &&
         get_shared_startup_time(job.variants).count() == 0;
}

bool may_end_as_same_code(const ScheduledJob& job, const Run& run, const SchedulingOptions& options) {
  return !options.measures_all && !run.is_ranking() && can_be_screened(job) &&
         run.find_baseline()->varied_params.empty() && !job.requires_absolute_values() && !job.requires_counters() &&
         !job.variants.front().job.sampling.min_rounds;
}

bool screen_job(ScheduledJob& job, MeasurementContext& context, const Run& run, SchedulerListener& listener) {
  constexpr std::uint64_t max_attempt_count = 3;  // A disturbance can make the same code disagree.
  for (std::uint64_t attempt = 0; attempt < max_attempt_count; ++attempt) {
    const Nanoseconds started = context.platform.read_clock();
    job.screening = screen_loop(context, job.variants, attempt);
    for (const JobVariant& variant : job.variants) variant.result->wall_time += context.platform.read_clock() - started;
    if (!job.screening || !job.may_end_as_same_code || !job.screening->has_same_reachable_code) return false;
    std::vector<Result>& results = job.screening->results;
    for (std::size_t index = 0; index < results.size(); ++index) {
      JobVariant screened = job.variants[index];
      screened.result = &results[index];
      listener.update_fingerprint(screened);
    }
    if (!results.front().fingerprint.has_same_code(results.back().fingerprint)) return false;
    if (!passes_screening(run, results.back(), results.front(), job.policy)) continue;
    adopt_screened_results(job);
    return true;
  }
  return false;
}

}  // namespace host
