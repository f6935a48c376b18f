#include "measure/loop_calibrator.hpp"

#include <algorithm>

#include "measure/loop_probes.hpp"
#include "measure/operation_scaler.hpp"

namespace host {
namespace {

using namespace std::chrono_literals;

// A warm-up or a stall window of this length costs less than a process to confirm it.
constexpr Nanoseconds negligible_time = 25ms;

Nanoseconds get_profile_duration(const Sampling& sampling) {
  constexpr Nanoseconds default_duration = 520ms;
  constexpr Nanoseconds min_duration = 500us;
  constexpr double max_timeout_share = 0.1;
  constexpr double long_time_share = 0.25;
  const Nanoseconds time = sampling.time.value_or(default_duration);
  const Nanoseconds duration = std::max(std::min(time, default_duration), long_time_share * time);
  return std::max(std::min(duration, max_timeout_share * sampling.timeout), min_duration);
}

class LoopCalibrator {
 public:
  LoopCalibrator(MeasurementContext& context, GroupLauncher& launcher, const Sampling& sampling,
                 LoopCalibration& calibration)
      : context_(context), launcher_(launcher), sampling_(sampling), calibration_(calibration) {}

  std::optional<VariantFailure> calibrate(std::span<const JobVariant> variants) {
    constexpr Nanoseconds min_warmup = 1ms;
    constexpr double warmup_margin = 1.05;
    OperationScaler scaler(variants.size());
    Findings findings;
    for (Purpose purpose = Purpose::first_profile;; purpose = Purpose::rescaled_profile) {
      calibration_ = {.is_single_threaded = calibration_.is_single_threaded};
      for (std::size_t variant = 0; variant < variants.size(); ++variant)
        calibration_.operation_scales[variants[variant].variant_index] = scaler.get_scales()[variant];
      if (auto failure = observe_variants(variants, purpose, findings)) return failure;
      if (!scaler.update_scales(findings.costs)) break;
    }
    calibration_.update(1, findings.slowest);

    // A variant that is observed alone may run more operations than the slowest one could in a round.
    const std::uint64_t max_count = calibration_.make_slice(max_profile_factor * get_profile_duration(sampling_)).count;
    for (std::size_t variant = 0; variant < variants.size(); ++variant) {
      if (auto failure = confirm_stalls(variants.subspan(variant, 1), findings.features.stalls[variant])) {
        failure->variant = variant;
        return failure;
      }
    }
    calibration_.stall_window = std::min(calibration_.stall_window, max_count);
    const auto long_warmup =
        static_cast<std::uint64_t>(warmup_margin * static_cast<double>(findings.features.long_warmup));
    calibration_.warmup_count = findings.configured_warmup.value_or(
        std::max(calibration_.make_slice(min_warmup).count,
                 std::min(std::max(findings.features.initial_warmup, long_warmup), max_count)));
    calibration_.has_long_warmup =
        !findings.configured_warmup && calibration_.warmup_count > calibration_.make_slice(negligible_time).count;
    return std::nullopt;
  }

 private:
  enum class Purpose : std::uint8_t {
    first_profile,  ///< It ends early if the variants need scales.
    rescaled_profile,
    stall_confirmation,
  };

  /// What one process of each variant showed.
  struct Findings {
    ProfileFeatures features;
    std::vector<Nanoseconds> costs;  ///< By variant.
    protocol::SliceDone slowest;     ///< Per operation.
    std::optional<std::uint64_t> configured_warmup;
  };

  [[nodiscard]] RoundParameters make_parameters() const {
    return {.layout_seed = context_.random(), .operation_scales = calibration_.operation_scales};
  }

  std::optional<VariantFailure> observe_variants(std::span<const JobVariant> variants, Purpose purpose,
                                                 Findings& findings) {
    findings = {{.stalls = std::vector<StallPattern>(variants.size())}, std::vector<Nanoseconds>(variants.size())};
    RoundParameters parameters = make_parameters();
    parameters.may_share_process = parameters.traces_code = purpose != Purpose::stall_confirmation;
    return launcher_.run_groups(variants, parameters, [&](WorkerGroup& group, const CpuAffinity& affinity) {
      return observe_group(group, affinity, variants, purpose, findings);
    });
  }

  /// Observes one variant in further processes until its stall window is confirmed or refuted. A window that the
  /// calibration already covers needs neither.
  std::optional<VariantFailure> confirm_stalls(std::span<const JobVariant> variant, const StallPattern& first) {
    constexpr double max_covered_ratio = 1.05;
    if (static_cast<double>(first.window) <= max_covered_ratio * static_cast<double>(calibration_.stall_window))
      return std::nullopt;
    const LoopCalibration shared = calibration_;  // One variant's speed must not replace the group's.
    std::vector<StallPattern> patterns{first};
    for (;;) {
      if (const auto window = confirm_stall_window(patterns, shared.make_slice(negligible_time).count)) {
        calibration_.stall_window = std::max(calibration_.stall_window, *window);
        return std::nullopt;
      }
      Findings findings;
      auto failure = observe_variants(variant, Purpose::stall_confirmation, findings);
      calibration_ = shared;
      if (failure) return failure;
      patterns.push_back(findings.features.stalls.front());
    }
  }

  /// Returns false if the members disturb each other.
  bool observe_group(WorkerGroup& group, const CpuAffinity& affinity, std::span<const JobVariant> variants,
                     Purpose purpose, Findings& findings) {
    constexpr Nanoseconds time_before_probe = 40ms;
    const bool is_profile = purpose != Purpose::stall_confirmation;
    SliceRunner runner(group, calibration_, context_.random, 0);
    LoopProbes probes(context_.platform, group, runner, calibration_);
    findings.configured_warmup = std::max(findings.configured_warmup, runner.run_configured_warmup(sampling_));
    const Nanoseconds duration = get_profile_duration(sampling_);
    probes.extend_timing_profile(std::min(duration, time_before_probe));
    if (is_profile && probes.detect_background_activity()) return false;
    if (group.get_failure()) return true;
    const bool ends_early = purpose == Purpose::first_profile && requires_scaling(probes.get_recent_costs());
    if (!ends_early) probes.extend_timing_profile(duration);
    if (group.get_failure()) return true;

    calibration_.update_setup_time(group.get_min_start_time());
    findings.slowest =
        find_slowest({findings.slowest, {calibration_.operation_time.count(), calibration_.operation_cost.count()}});
    ProfileFeatures found = analyze_timing_profile(probes.get_timing_profile());
    const std::vector<Nanoseconds> costs = probes.get_recent_costs();
    for (std::size_t member = 0; member < group.size(); ++member) {
      findings.features.stalls[group.get_variant_index(member)] = found.stalls[member];
      findings.costs[group.get_variant_index(member)] = costs[member];
    }
    if (!is_profile || ends_early) {
      group.finish();
    } else if (launcher_.can_interleave() && !findings.configured_warmup &&
               found.long_warmup > calibration_.make_slice(negligible_time).count) {
      found.long_warmup = verify_long_warmup(group, affinity, variants, probes, found.long_warmup);
    } else {
      probes.measure_rewarm_time();
      group.finish();
    }
    record_fingerprints(group, variants);
    findings.features.initial_warmup = std::max(findings.features.initial_warmup, found.initial_warmup);
    findings.features.long_warmup = std::max(findings.features.long_warmup, found.long_warmup);
    return true;
  }

  /// A timing profile is as long as the search for stalls, so its trace includes the rare paths that could matter.
  void record_fingerprints(const WorkerGroup& group, std::span<const JobVariant> variants) const {
    for (std::size_t member = 0; member < group.size(); ++member) {
      const auto executed = group.read_executed_code(member);
      if (!executed) continue;
      const JobVariant& variant = variants[group.get_variant_index(member)];
      const std::lock_guard lock(*context_.mutex);
      variant.result->fingerprint.code.clear();
      if (calibration_.is_traceable && !group.get_failure())
        set_code_fingerprint(variant.result->fingerprint, *variant.snapshot, *executed);
    }
  }

  /// A change in the machine's speed looks like a warm-up. New processes, interleaved with the aged ones, tell the two
  /// apart. A scenario need not tolerate a second process, so no failure from here on is its own. Finishes `aged`.
  std::uint64_t verify_long_warmup(WorkerGroup& aged, const CpuAffinity& affinity, std::span<const JobVariant> variants,
                                   LoopProbes& probes, std::uint64_t max_count) {
    std::vector<Result> scratch_results(variants.size());
    std::vector<JobVariant> scratch_variants(variants.begin(), variants.end());
    for (std::size_t i = 0; i < scratch_variants.size(); ++i) scratch_variants[i].result = &scratch_results[i];
    std::vector<std::size_t> order;
    for (std::size_t member = 0; member < aged.size(); ++member) order.push_back(aged.get_variant_index(member));
    aged.redirect_results(scratch_variants);

    WorkerGroup fresh(context_, scratch_variants, order, make_parameters(), affinity);
    const std::uint64_t warmup_count = probes.find_warmup_of_fresh_processes(fresh, max_count, context_.random);
    fresh.finish();
    probes.measure_rewarm_time();
    aged.finish();
    aged.clear_failure();
    return warmup_count;
  }

  MeasurementContext& context_;
  GroupLauncher& launcher_;
  const Sampling& sampling_;
  LoopCalibration& calibration_;
};

}  // namespace

std::optional<VariantFailure> calibrate_loop(MeasurementContext& context, GroupLauncher& launcher,
                                             std::span<const JobVariant> variants, const Sampling& sampling,
                                             LoopCalibration& calibration) {
  return LoopCalibrator(context, launcher, sampling, calibration).calibrate(variants);
}

}  // namespace host
