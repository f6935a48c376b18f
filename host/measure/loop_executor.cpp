#include <algorithm>
#include <cmath>
#include <map>

#include "measure/loop_calibrator.hpp"
#include "measure/loop_probes.hpp"
#include "measure/round_executor.hpp"

namespace host {
namespace {

using namespace std::chrono_literals;

class LoopExecutor final : public RoundExecutor {
 public:
  LoopExecutor(MeasurementContext& context, double min_tail_samples)
      : context_(context), launcher_(context), min_tail_samples_(min_tail_samples) {}

  // A loop with an exact number of iterations may run no others, so its first round calibrates it instead.
  std::optional<VariantFailure> prepare(std::span<const JobVariant> variants, const SamplingBudget& budget) override {
    const Sampling sampling = budget.get_loop_sampling();
    if (!sampling.interleave) launcher_.disable_interleaving();
    if (sampling.iterations || launcher_.is_grouping_confirmed()) return std::nullopt;
    auto failure = calibrate_loop(context_, launcher_, variants, sampling, calibration_);
    if (!failure) launcher_.confirm_grouping();
    return failure;
  }

  RoundOutcome execute_round(std::span<const JobVariant> variants, const SamplingBudget& budget) override {
    const Sampling sampling = budget.get_loop_sampling();
    constexpr double typical_sharing_job_count = 10;
    calibration_.setup_time =
        std::max(calibration_.setup_time, get_shared_startup_time(variants) / typical_sharing_job_count);
    // All variants follow one schedule, even if they run one after another.
    const auto phases = sampling.iterations ? std::vector<Phase>() : plan_phases(budget, launcher_.can_interleave());
    const auto warmup_count = calibration_.warmup_count ? calibration_.warmup_count : sampling.warmup_count;
    const RoundParameters parameters{
        .number = budget.usage.round_count,
        .layout_seed = context_.random(),
        .planned_operations = warmup_count ? *warmup_count + sampling.iterations.value_or(count_operations(phases)) : 0,
        .operation_scales = calibration_.operation_scales,
        .logs_child_files = budget.must_log_child_files(),
        .may_share_process = true,
        .setup_concurrency = can_overlap_setup() ? context_.available_cpu_count : 1};

    RoundOutcome outcome{std::vector<Round>(variants.size())};
    std::vector<protocol::SliceDone> operation_times;
    const bool must_probe = !launcher_.is_grouping_confirmed();
    outcome.failure =
        launcher_.run_groups(variants, parameters, [&](WorkerGroup& group, const CpuAffinity& /*affinity*/) {
          SliceRunner runner(group, calibration_, context_.random, parameters.planned_operations);
          LoopProbes probes(context_.platform, group, runner, calibration_);
          if (must_probe && probes.detect_background_activity()) return false;
          if (calibration_.warmup_count) {
            runner.warm_up(*calibration_.warmup_count);
          } else {
            calibration_.warmup_count = runner.run_configured_warmup(sampling);
          }
          sampling.iterations ? runner.run_exact_count(*sampling.iterations) : runner.run_phases(phases);
          if (must_probe) probes.detect_background_activity();
          collect_rounds(group, runner, variants, outcome);
          operation_times.push_back(runner.get_slowest_operation());
          return true;
        });
    if (outcome.failure) return outcome;
    launcher_.confirm_grouping();
    calibration_.update(1, find_slowest(operation_times));
    // The budget covers an automatic warm-up, which can be far longer than the counted slices.
    outcome.work_time += calibration_.get_long_warmup_time();
    return outcome;
  }

  [[nodiscard]] InstrumentedRunPlan plan_counter_process(const SamplingBudget& budget) const override {
    constexpr Nanoseconds max_time = 25ms;
    const auto exact_count = budget.get_loop_sampling().iterations;
    return {.round = budget.usage.round_count,
            .warmup = calibration_.warmup_count.value_or(0),
            .operations = exact_count ? *exact_count : count_operations({plan_phases(budget, false).front()}),
            .limit = exact_count || calibration_.stall_window > 0 ? std::nullopt : std::optional(max_time)};
  }

  [[nodiscard]] bool is_single_threaded_loop() const override { return calibration_.is_single_threaded; }

 private:
  /// Set-ups that write files or start programs could race with each other. A short one gains less than waking another
  /// CPU costs.
  [[nodiscard]] bool can_overlap_setup() const {
    constexpr Nanoseconds min_setup_time = 100ms;
    return launcher_.is_grouping_confirmed() && calibration_.setup_time >= min_setup_time &&
           calibration_.is_single_threaded && !calibration_.writes_files;
  }

  [[nodiscard]] std::vector<Phase> plan_phases(const SamplingBudget& budget, bool can_interleave) const {
    RoundRequirements requirements{budget.is_paired, budget.is_paired && can_interleave, min_tail_samples_};
    if (const auto time = budget.job.sampling.time)
      requirements.max_length = *time / static_cast<double>(budget.get_min_round_count()) / 2;
    return plan_round(calibration_, requirements);
  }

  void collect_rounds(WorkerGroup& group, const SliceRunner& runner, std::span<const JobVariant> variants,
                      RoundOutcome& outcome) {
    auto reports = group.finish();
    if (reports.empty()) return;
    calibration_.update_setup_time(group.get_min_start_time());
    outcome.work_time = std::max(outcome.work_time, runner.get_work_time());
    for (std::size_t member = 0; member < reports.size(); ++member) {
      const std::size_t variant = group.get_variant_index(member);
      check_for_empty_loop(*variants[variant].result, runner.get_slice_times(member), reports[member].empty_loop_ns);
      outcome.rounds[variant] = std::move(reports[member].round);
      if (reports.size() > 1) outcome.rounds[variant].slice_times_ns = runner.sample_slice_times(member);
    }
  }

  void check_for_empty_loop(Result& result, std::vector<double> slice_times, double empty_loop_ns) {
    constexpr std::uint64_t min_resolvable_batch = 100;
    constexpr double max_empty_ratio = 1.5;
    static const std::string warning =
        "no slower than an empty loop, so its work was probably optimised away; pass its result to bench::keep";
    std::ranges::sort(slice_times);
    const std::lock_guard lock(*context_.mutex);
    const double lower_quartile_ns = slice_times[slice_times.size() / 4];
    double& min_operation_ns = min_operation_ns_.try_emplace(&result, lower_quartile_ns).first->second;
    min_operation_ns = std::min(min_operation_ns, lower_quartile_ns);
    min_empty_loop_ns_ = std::min(min_empty_loop_ns_, empty_loop_ns);
    std::erase(result.warnings, warning);
    const bool is_resolvable = calibration_.make_slice(0ns).batch > min_resolvable_batch;
    if (is_resolvable && min_operation_ns < max_empty_ratio * min_empty_loop_ns_) result.warnings.push_back(warning);
  }

  MeasurementContext& context_;
  GroupLauncher launcher_;
  double min_tail_samples_;
  LoopCalibration calibration_;
  std::map<const Result*, double> min_operation_ns_;
  double min_empty_loop_ns_ = INFINITY;
};

}  // namespace

std::unique_ptr<RoundExecutor> make_loop_executor(MeasurementContext& context, double min_tail_samples) {
  return std::make_unique<LoopExecutor>(context, min_tail_samples);
}

}  // namespace host
