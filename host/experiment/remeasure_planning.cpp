#include "experiment/remeasure_planning.hpp"

#include <map>

#include "experiment/variant_loading.hpp"

namespace host {

ExperimentPlan plan_remeasurement(const Run& base, const Run& current, const Policy& policy,
                                  const SchedulingOptions& scheduling, RunRepository& repository,
                                  ExperimentContext& context, const KnownComparisons& known) {
  VariantPlan baseline = restore_variant(base, repository, context);
  baseline.variant.role = VariantRole::baseline;
  VariantPlan candidate = restore_variant(current, repository, context);
  candidate.variant = {};

  ExperimentPlan plan{.run = {current, {}, current.config, policy, current.selection}, .scheduling = scheduling};
  std::map<std::string, const Result*> unmatched;
  for (const Result& result : base.get_results()) unmatched.emplace(result.get_label(), &result);
  for (const Result& result : current.get_results()) {
    if (known.contains(result.get_label())) {
      candidate.variant.results.emplace_back(result).wall_time = {};
      unmatched.erase(result.get_label());
      continue;
    }
    PlannedJob& job = plan.jobs.emplace_back();
    job.push_back(restore_variant_job(current, result, candidate, context.get_redactor()));
    if (const auto counterpart = unmatched.extract(result.get_label()))
      job.emplace_back(restore_variant_job(base, *counterpart.mapped(), baseline, context.get_redactor())).variant = 1;
  }
  for (const Result& result : base.get_results()) {
    if (unmatched.contains(result.get_label())) baseline.variant.results.push_back(result);
  }
  plan.variants = {std::move(candidate), std::move(baseline)};
  return plan;
}

}  // namespace host
