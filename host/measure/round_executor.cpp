#include "measure/round_executor.hpp"

#include <algorithm>
#include <numeric>

#include "measure/rate_search_round.hpp"

namespace host {
namespace {

/// Runs one whole process for each variant, one after another.
RoundOutcome run_sequentially(MeasurementContext& context, std::span<const JobVariant> variants,
                              const SamplingBudget& budget, const protocol::LoadPlan& load) {
  const RoundParameters parameters{.number = budget.usage.round_count,
                                   .layout_seed = context.random(),
                                   .load = load,
                                   .logs_child_files = budget.must_log_child_files()};
  const auto affinity = context.platform.pin_to_current_cpu();
  RoundOutcome outcome{std::vector<Round>(variants.size())};
  for (const std::size_t variant : make_random_order(variants.size(), context.random)) {
    WorkerGroup group(context, variants, std::span(&variant, 1), parameters, *affinity);
    auto reports = group.finish();
    if (group.get_failure()) return {.failure = group.get_failure()};
    outcome.rounds[variant] = std::move(reports.front().round);
    outcome.work_time = std::max(outcome.work_time, group.get_min_start_time());
  }
  return outcome;
}

class TrialExecutor final : public RoundExecutor {
 public:
  explicit TrialExecutor(MeasurementContext& context) : context_(context) {}

  std::optional<VariantFailure> prepare(std::span<const JobVariant> variants, const SamplingBudget& budget) override {
    for (; warmup_count_ < budget.job.sampling.warmup_count.value_or(0); ++warmup_count_) {
      if (auto failure = execute_round(variants, budget).failure) return failure;
    }
    return std::nullopt;
  }

  RoundOutcome execute_round(std::span<const JobVariant> variants, const SamplingBudget& budget) override {
    return run_sequentially(context_, variants, budget, {});
  }

 private:
  MeasurementContext& context_;
  std::uint64_t warmup_count_ = 0;
};

class LoadExecutor final : public RoundExecutor {
 public:
  explicit LoadExecutor(MeasurementContext& context) : context_(context) {}

  // A load's duration is divided among its rounds, so that it has an interval like any other result. A ramp is not.
  RoundOutcome execute_round(std::span<const JobVariant> variants, const SamplingBudget& budget) override {
    const Load& load = budget.job.load;
    const double share_count = load.stages.empty() ? static_cast<double>(*budget.get_exact_round_count()) : 1;
    const protocol::LoadPlan plan = make_load_plan(budget.job, load.duration / share_count);
    return load.searches_rate ? run_rate_search_round(context_, variants, budget.usage.round_count, plan)
                              : run_sequentially(context_, variants, budget, plan);
  }

 private:
  MeasurementContext& context_;
};

}  // namespace

std::unique_ptr<RoundExecutor> make_trial_executor(MeasurementContext& context) {
  return std::make_unique<TrialExecutor>(context);
}

std::unique_ptr<RoundExecutor> make_load_executor(MeasurementContext& context) {
  return std::make_unique<LoadExecutor>(context);
}

std::vector<std::size_t> make_random_order(std::size_t count, std::mt19937_64& random) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  return order;
}

}  // namespace host
