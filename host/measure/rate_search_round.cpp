#include "measure/rate_search_round.hpp"

#include "measure/message_conversion.hpp"
#include "measure/rate_search.hpp"
#include "model/metric_names.hpp"

namespace host {
namespace {

struct RateProbe {
  Result result;  ///< The variant's metadata, with that of the probe; and the probe's round, unless it has a `failure`.
  std::optional<VariantFailure> failure;
  bool passed = false;

  /// Returns true for a failure that a lower rate must not hide. A probe in which no operation succeeds has the status
  /// `ok`, and is taken for overload.
  [[nodiscard]] bool ends_search() const { return failure ? failure->status != Status::ok : result.has_failed_check(); }
};

RateProbe run_rate_probe(MeasurementContext& context, JobVariant variant, const RoundParameters& parameters) {
  const Result& original = *variant.result;
  RateProbe probe{{.scenario = original.scenario,
                   .shape = Shape::load,
                   .status = Status::ok,
                   .warnings = original.warnings,
                   .metadata = original.metadata}};
  variant.result = &probe.result;
  const std::size_t index = 0;
  const auto affinity = context.platform.pin_to_current_cpu();
  WorkerGroup group(context, std::span(&variant, 1), std::span(&index, 1), parameters, *affinity);
  auto reports = group.finish();
  probe.failure = group.get_failure();
  if (probe.failure) return probe;
  const Round& round = probe.result.rounds.emplace_back(std::move(reports.front().round));
  probe.passed = is_rate_sustained(round, parameters.load.rate_per_s) && context.meets_budgets(probe.result);
  return probe;
}

/// Repeats a failed probe that was not clearly overloaded, because one stall of the machine would end the search low.
RateProbe judge_rate(MeasurementContext& context, const JobVariant& variant, const RoundParameters& parameters) {
  constexpr double overloaded_share = 0.85;
  RateProbe probe = run_rate_probe(context, variant, parameters);
  const bool is_decided =
      probe.passed || probe.failure || probe.ends_search() ||
      compute_achieved_share(probe.result.rounds.front(), parameters.load.rate_per_s) < overloaded_share;
  if (!is_decided) probe = run_rate_probe(context, variant, parameters);
  return probe;
}

/// Returns the probe at the highest rate that passed; or else the last one, with the reason why it failed.
RateProbe search_max_rate(MeasurementContext& context, const JobVariant& variant, RoundParameters parameters) {
  constexpr double ns_per_s = 1e9;
  constexpr double max_busy_user_share = 0.8;
  const std::vector<Round>& earlier = variant.result->rounds;
  const NamedValue* estimate = earlier.empty() ? nullptr : find_named(earlier.back().readings, max_rate_metric);
  RateSearch search(estimate != nullptr ? std::optional(estimate->value) : std::nullopt,
                    ns_per_s / parameters.load.duration_ns);
  RateProbe best;
  while (const auto rate_per_s = search.get_next_rate()) {
    parameters.load.rate_per_s = *rate_per_s;
    RateProbe probe = judge_rate(context, variant, parameters);
    const bool ends_search = probe.ends_search();
    if (!ends_search) search.add_verdict(probe.passed);
    if (probe.passed || !best.passed || ends_search) best = std::move(probe);
    if (ends_search) break;
  }
  if (best.failure) return best;

  Round& round = best.result.rounds.front();
  ScenarioMetadata& metadata = best.result.metadata;
  ensure_named(round.readings, max_rate_metric).value = search.get_max_rate();
  ensure_named(metadata.metrics, max_rate_metric) = {max_rate_metric, "/s", Better::higher};
  if (!best.ends_search()) merge_check(metadata.checks, "some rate meets the budgets", best.passed, "");
  if (round.concurrency > max_busy_user_share * parameters.load.users)
    add_warning(best.result, "nearly every user was busy at max_rate, so load.users may be the limit; raise it");
  return best;
}

}  // namespace

RoundOutcome run_rate_search_round(MeasurementContext& context, std::span<const JobVariant> variants,
                                   std::uint64_t round_number, const protocol::LoadPlan& plan) {
  const RoundParameters parameters{.number = round_number, .layout_seed = context.random(), .load = plan};
  RoundOutcome outcome{std::vector<Round>(variants.size())};
  for (const std::size_t index : make_random_order(variants.size(), context.random)) {
    const Nanoseconds started = context.platform.read_clock();
    RateProbe best = search_max_rate(context, variants[index], parameters);
    const std::lock_guard lock(*context.mutex);
    variants[index].result->metadata = std::move(best.result.metadata);
    variants[index].result->warnings = std::move(best.result.warnings);
    if (best.failure) return {.failure = VariantFailure{index, best.failure->status, best.failure->message}};
    outcome.rounds[index] = std::move(best.result.rounds.front());
    outcome.work_time = std::max(outcome.work_time, context.platform.read_clock() - started);
  }
  return outcome;
}

}  // namespace host
