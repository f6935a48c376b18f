#include "experiment/inspect.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "experiment/cause_profiling.hpp"
#include "experiment/remeasure_planning.hpp"
#include "measure/instrumented_run.hpp"
#include "measure/stack_collection.hpp"
#include "model/result_redaction.hpp"
#include "profile/cost_profile.hpp"

namespace host {
namespace {

using namespace std::chrono_literals;

void require_single_job(const ExperimentPlan& plan) {
  if (plan.jobs.size() == 1) return;
  const std::string example =
      plan.jobs.empty() ? "NAME" : format_result_label(plan.jobs[0][0].job.name, plan.jobs[0][0].job.swept);
  throw InputError(fmt::format("this selects {}; choose one, as with --filter {}",
                               format_count(plan.jobs.size(), "scenario"), quote_for_shell(example)));
}

Run run_to_completion(ExperimentPlan plan, ExperimentContext& context) {
  ExperimentResult result = run_experiment(std::move(plan), context);
  if (result.interruption) std::rethrow_exception(result.interruption);
  return std::move(result.run);
}

/// Returns the report of a process that ran to its end, or to a failed check.
protocol::Report run_under_tool(ExperimentContext& context, const JobVariant& variant, const WorkerOptions& options,
                                InstrumentedRunPlan plan) {
  constexpr Nanoseconds interactive_timeout = 7 * 24h;
  const Job& job = variant.job;
  const auto make_error = [&](const std::string& cause) { return std::runtime_error(job.name + " " + cause); };
  WorkerProcess worker(context.get_workspace(), *variant.snapshot, interactive_timeout, context.get_monitor(), options);
  auto outcome = run_instrumented(worker, *variant.snapshot, job, protocol::InstrumentationMode::none, plan);
  if (const auto* failure = std::get_if<WorkerFailure>(&outcome)) throw make_error(failure->message);
  auto& report = std::get<protocol::Report>(outcome);
  const int status = worker.wait_for_tool();
  if (report.status == protocol::CompletionStatus::bad_param)
    throw InputError(fmt::format("the parameter \"{}\" of {} {}", report.param, job.name, report.reason));
  if (report.status == protocol::CompletionStatus::skipped) throw make_error("was skipped: " + report.reason);
  if (report.status == protocol::CompletionStatus::error) throw make_error(report.reason);
  if (status != 0) throw make_error("ran to its end, but then its process " + describe_wait_status(status));
  return std::move(report);
}

void require_baseline_job(const ExperimentPlan& plan, const std::string& baseline) {
  if (plan.jobs.front().size() < plan.variants.size())
    throw InputError(fmt::format("--against: {} has no scenario {}", baseline, plan.jobs[0][0].job.name));
}

/// Variants that fail side by side may compete for a port or a lock, so they get a second attempt in turn.
StackCollection collect_job_stacks(ExperimentContext& context, const std::vector<JobVariant>& variants,
                                   StackCollectionPlan plan) {
  try {
    return collect_stacks(context.get_measurement_context().platform, context.get_workspace(), variants, plan);
  } catch (const ProfileError& error) {
    if (!std::exchange(plan.is_interleaved, false) || variants.size() == 1 ||
        variants[0].job.descriptor.shape != Shape::loop)
      throw ProfileError(variants.front().job.name + " " + error.what());
  }
  return collect_job_stacks(context, variants, plan);
}

Profile make_profile(const StackRecording& recording, std::size_t variant, StackTable& table, const std::string& name) {
  const CostProfile costs = build_cost_profile(recording, variant, table);
  const std::map<StackId, double> stack_costs = costs.compute_mean_costs();
  Profile profile{.operation_ns = costs.operation_ns};
  for (const auto& [stack, cost_ns] : stack_costs)
    profile.sample_ns += cost_ns / static_cast<double>(costs.sample_count);
  if (!(profile.sample_ns > 0))
    throw std::runtime_error(name + " gave no samples: its timed region is too short, or it blocks or handles SIGURG");
  for (const auto& [stack, cost_ns] : stack_costs) {
    if (const auto count = std::llround(cost_ns / profile.sample_ns); count > 0)
      profile.stacks[table.get_frame_names(stack)] += static_cast<std::uint64_t>(count);
  }
  return profile;
}

void add_heap_findings(Explanation& explanation, ExperimentContext& context, const std::vector<JobVariant>& variants,
                       StackCollectionPlan plan, ModuleCache& cache, const Names& source_roots) try {
  if (std::ranges::any_of(variants, [](const JobVariant& each) { return each.snapshot->linkage.is_sanitized; }))
    throw ProfileError("a sanitizer has replaced the allocator");
  plan.duration = 100ms;
  plan.logs_allocations = true;
  const StackCollection collection = collect_job_stacks(context, variants, plan);
  if (collection.metadata.front().has_started_programs)
    throw ProfileError("the scenario starts programs, whose allocations are not seen");
  explanation.allocation_sites = find_added_allocations(collection.recordings, cache, source_roots);
  explanation.peak_heap = {collection.recordings.back().peak_heap_bytes, collection.recordings.front().peak_heap_bytes};
} catch (const ProfileError& error) {
  explanation.cause.notes.push_back(std::string("allocations were not traced: ") + error.what());
}

}  // namespace

Profiles profile_scenario(const RunRequest& request, Nanoseconds duration, ExperimentContext& context) {
  ExperimentPlan plan = plan_run(request, context, Recording::off);
  require_single_job(plan);
  require_baseline_job(plan, request.against);
  Profiles profiles;
  plan.run_instrumented = [&](const std::vector<JobVariant>& variants) {
    const Job& job = variants.front().job;
    StackCollection collection =
        collect_job_stacks(context, variants, {.duration = duration, .is_interleaved = job.sampling.interleave});
    ModuleCache cache;
    StackTable table(collection.recordings, cache);
    for (std::size_t index = 0; index < variants.size(); ++index)
      (index > 0 ? profiles.base.emplace() : profiles.current) =
          make_profile(collection.recordings[index], index, table, job.name);
    return std::move(collection.metadata);
  };
  const Run run = run_to_completion(std::move(plan), context);
  profiles.label = run.get_results().front().get_label();
  profiles.notes = run.variants.back().notes;
  return profiles;
}

Explanation explain_result(const Run& base, const Run& current, const ExplanationOptions& options,
                           RunRepository& repository, ExperimentContext& context) {
  ExperimentPlan plan = plan_remeasurement(base, current, current.policy, {}, repository, context);
  require_single_job(plan);
  require_baseline_job(plan, base.get_description());
  const Result& result = current.get_results().front();
  CauseOptions cause_options = make_cause_options(base.get_results().front(), result);
  cause_options.table_row_count = options.function_count;
  cause_options.base_time_ns = options.base_time_ns;
  Explanation explanation;
  plan.run_instrumented = [&](const std::vector<JobVariant>& variants) {
    if (variants.size() < 2) throw InputError("the shape of " + result.scenario + " differs between the two builds");
    const Job& job = variants.front().job;
    const StackCollectionPlan collection_plan{
        .duration = options.duration,
        .is_interleaved = options.is_paired ? can_interleave_profile(job, result) : job.sampling.interleave,
        .discounts_wait = !result.rounds.empty() && result.rounds.back().wait_discounted};
    StackCollection collection = collect_job_stacks(context, variants, collection_plan);
    ModuleCache cache;
    explanation = analyze_cause(collection.recordings, cache, cause_options);
    add_child_process_note(explanation.cause, collection.metadata.front());
    add_heap_findings(explanation, context, variants, collection_plan, cache, cause_options.source_roots);
    return std::move(collection.metadata);
  };
  run_to_completion(std::move(plan), context);
  explanation.label = result.get_label();
  explanation.cause = redact_cause(std::move(explanation.cause), context.get_redactor());
  return explanation;
}

Names debug_scenario(const RunRequest& request, const Names& tool, std::optional<std::uint64_t> iterations,
                     ExperimentContext& context) {
  constexpr Nanoseconds default_duration = 200ms;
  ExperimentPlan plan = plan_run(request, context, Recording::off);
  require_single_job(plan);
  // An interactive tool needs the terminal for its prompts. `env` stands for no tool.
  const bool is_interactive = tool != Names{"env"} && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
  plan.run_instrumented = [&](const std::vector<JobVariant>& variants) {
    const JobVariant& variant = variants.front();
    InstrumentedRunPlan run_plan{.operations = iterations ? iterations : variant.job.sampling.iterations};
    if (!run_plan.operations) run_plan.limit = default_duration;
    return std::vector{
        run_under_tool(context, variant, {.tool = tool, .attached = true, .shares_output = is_interactive}, run_plan)
            .metadata};
  };
  const Run run = run_to_completion(std::move(plan), context);
  Names failures;
  for (const Check& check : run.get_results().front().metadata.checks) {
    if (!check.passed)
      failures.push_back(context.get_redactor()(check.name + (check.detail.empty() ? "" : ": " + check.detail)));
  }
  return failures;
}

}  // namespace host
