#include "experiment/cause_profiling.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "measure/sampling_budget.hpp"
#include "measure/stack_collection.hpp"
#include "model/result_redaction.hpp"
#include "protocol/child_variables.hpp"

namespace host {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds max_time_per_cause = 1s;
constexpr Nanoseconds max_time_for_causes = 10s;
constexpr Nanoseconds min_time_per_cause = 300ms;
/// Of a cause's time. The rest is for reading symbols and debug information.
constexpr double collection_share = 0.8;

/// Returns true if a profile of time bears on the change.
bool is_slowdown(const Change& change) {
  return change.verdict == Verdict::regressed &&
         (change.unit == "ns" || change.unit.ends_with("/s") || find_counter(change.metric) != nullptr);
}

struct RegressedJob {
  const std::vector<JobVariant>* variants = nullptr;
  const ComparedResult* compared = nullptr;
  double change = 0;
};

/// Returns the jobs that failed the gate with a slowdown, the largest first.
std::vector<RegressedJob> list_regressed_jobs(const Evaluation& evaluation,
                                              const std::vector<std::vector<JobVariant>>& jobs) {
  std::map<const Result*, const std::vector<JobVariant>*> paired_jobs;
  for (const std::vector<JobVariant>& job : jobs) {
    if (job.size() == 2) paired_jobs.emplace(job.front().result, &job);
  }
  std::vector<RegressedJob> regressed;
  for (const ComparedResult& compared : evaluation.comparison->results) {
    const auto change = std::ranges::find_if(compared.changes, [&](const Change& each) {
      return is_slowdown(each) && is_gate_failure(each, evaluation.policy);
    });
    if (change != compared.changes.end() && paired_jobs.contains(compared.result))
      regressed.push_back({paired_jobs.at(compared.result), &compared, std::abs(change->change.value_or(0))});
  }
  std::ranges::stable_sort(regressed, std::greater(), &RegressedJob::change);
  return regressed;
}

double get_round_time_ns(const Round& round) {
  return round.time_ns / static_cast<double>(round.operations);
}

/// Returns why the job may not be profiled within `time`; empty if it may.
std::string check_profile_permitted(const std::vector<JobVariant>& variants, Nanoseconds time) {
  const Job& job = variants.front().job;
  const Result& result = *variants.front().result;
  if (job.descriptor.shape != Shape::load && SamplingBudget{job}.get_exact_round_count())
    return "an exact count allows no process beyond the timed ones";
  if (time < min_time_per_cause) return "larger regressions took the 10 s that a run may spend on profiles";
  const Nanoseconds pair_time(get_round_time_ns(result.rounds.back()) +
                              get_round_time_ns(variants.back().result->rounds.back()));
  if (job.descriptor.shape != Shape::load && pair_time > collection_share * time)
    return fmt::format("one operation of each variant takes {}", format_value(pair_time.count(), "ns"));
  return "";
}

Cause find_cause(const RegressedJob& job, Nanoseconds time, ExperimentContext& context, ModuleCache& cache) try {
  const std::vector<JobVariant>& variants = *job.variants;
  if (const std::string reason = check_profile_permitted(variants, time); !reason.empty())
    return {.limitation = fmt::format("it was not profiled, because {}; `bench-host explain` profiles it", reason)};
  const JobVariant& current = variants.front();
  const StackCollection collection =
      collect_stacks(context.get_measurement_context().platform, context.get_workspace(), variants,
                     {time, collection_share * time, can_interleave_profile(current.job, *current.result),
                      current.result->rounds.back().wait_discounted});
  CauseOptions options = make_cause_options(*variants.back().result, *current.result);
  options.base_time_ns = find_base_time_ns(*job.compared);
  Cause cause = analyze_cause(collection.recordings, cache, options).cause;
  add_child_process_note(cause, current.result->metadata);
  return cause;
} catch (const ProfileError& error) {
  return {.limitation = std::string("under the profiler, it ") + error.what()};
} catch (const InputError& error) {
  return {.limitation = std::string("under the profiler, ") + error.what()};
} catch (const std::system_error& error) {
  return {.limitation = std::string("the profiler failed: ") + error.what()};
}

}  // namespace

void profile_regressions(const Run& run, const std::vector<std::vector<JobVariant>>& jobs, ExperimentContext& context) {
  if (run.is_ranking() || run.find_baseline() == nullptr) return;
  MeasurementPlatform& platform = context.get_measurement_context().platform;
  const Nanoseconds end_time = platform.read_clock() + max_time_for_causes;
  const Evaluation evaluation = evaluate(run, run.policy);
  const auto regressed = list_regressed_jobs(evaluation, jobs);
  ModuleCache cache;
  for (std::size_t index = 0; index < regressed.size(); ++index) {
    const Nanoseconds remaining = end_time - platform.read_clock();
    const Nanoseconds share = remaining / static_cast<double>(regressed.size() - index);
    const Nanoseconds time = std::min(std::clamp(share, min_time_per_cause, max_time_per_cause), remaining);
    regressed[index].variants->front().result->cause = std::make_shared<const Cause>(
        redact_cause(find_cause(regressed[index], time, context, cache), context.get_redactor()));
  }
}

CauseOptions make_cause_options(const Result& base, const Result& current) {
  constexpr double unknown_process_spread = 0.1;
  CauseOptions options{.process_spread = unknown_process_spread};
  std::error_code absent;
  options.source_roots = {protocol::revision_debug_directory + std::string("/source"),
                          protocol::revision_debug_directory, std::filesystem::current_path(absent)};
  std::vector<double> log_ratios;
  for (std::size_t index = 0; index < std::min(base.rounds.size(), current.rounds.size()); ++index) {
    const double ratio = get_round_time_ns(current.rounds[index]) / get_round_time_ns(base.rounds[index]);
    if (ratio > 0 && std::isfinite(ratio)) log_ratios.push_back(std::log(ratio));
  }
  if (log_ratios.size() > 1) options.process_spread = std::sqrt(compute_moments(log_ratios).variance);
  return options;
}

std::optional<double> find_base_time_ns(const ComparedResult& compared) {
  const auto time = std::ranges::find(compared.changes, MetricId::time, &Change::id);
  return time != compared.changes.end() ? time->base : std::nullopt;
}

bool can_interleave_profile(const Job& job, const Result& result) {
  return job.sampling.interleave && (result.rounds.empty() || !result.rounds.back().slice_times_ns.empty());
}

void add_child_process_note(Cause& cause, const ScenarioMetadata& metadata) {
  if (metadata.has_started_programs &&
      std::ranges::count(cause.resources, ResourceCost::Kind::blocking, &ResourceCost::kind) > 0)
    cause.notes.emplace_back("blocking includes the start-up of programs, and all the time of statically linked ones");
}

}  // namespace host
