#include "measure/loop_screening.hpp"

#include <set>

#include "measure/loop_probes.hpp"
#include "measure/round_executor.hpp"

namespace host {
namespace {

using namespace std::chrono_literals;

/// Adds a round to each variant's result. Returns what each executed; nothing after a failure.
std::vector<ExecutedCode> run_traced_round(MeasurementContext& context, std::span<const JobVariant> variants,
                                           std::uint64_t number, LoopCalibration& calibration) {
  constexpr Nanoseconds warmup_time = 1500us;
  constexpr Nanoseconds round_length = 3ms;
  const Job& job = variants.front().job;
  const std::uint64_t exact_count = job.descriptor.iterations;
  const auto affinity = context.platform.pin_to_current_cpu();
  WorkerGroup group(
      context, variants, make_random_order(variants.size(), context.random),
      {.number = number, .layout_seed = context.random(), .planned_operations = exact_count, .traces_code = true},
      *affinity);
  SliceRunner runner(group, calibration, context.random, exact_count);
  if (exact_count != 0) {
    runner.run_exact_count(exact_count);
  } else {
    runner.run_configured_warmup(job.sampling);
    runner.warm_up(UINT64_MAX, warmup_time);
    if (group.get_failure()) return {};
    runner.run_phases(plan_round(calibration, {.is_paired = true, .is_interleaved = true, .max_length = round_length}));
  }
  LoopProbes(context.platform, group, runner, calibration).detect_background_activity();

  auto reports = group.finish();
  std::vector<ExecutedCode> executed(reports.size());
  for (std::size_t member = 0; member < reports.size(); ++member) {
    const std::size_t variant = group.get_variant_index(member);
    Round& round = variants[variant].result->rounds.emplace_back(std::move(reports[member].round));
    round.layout = variants[variant].get_layout(number);
    round.slice_times_ns = runner.sample_slice_times(member);
    auto code = group.read_executed_code(member);
    if (!code || round.operations == 0 || variants[variant].result->has_failed_check()) return {};
    executed[variant] = std::move(*code);
  }
  return executed;
}

}  // namespace

std::optional<Screening> screen_loop(MeasurementContext& context, std::vector<JobVariant> variants,
                                     std::uint64_t number) {
  Screening screening;
  for (const JobVariant& variant : variants) screening.results.push_back(*variant.result);
  for (std::size_t index = 0; index < variants.size(); ++index) variants[index].result = &screening.results[index];
  MeasurementContext own_context = context.split();
  const ScopedUnlock unlock(*context.mutex);
  LoopCalibration calibration;
  std::vector<ExecutedCode> executed = run_traced_round(own_context, variants, number, calibration);
  if (executed.empty()) return std::nullopt;

  std::set<std::string> build_digests;
  std::set<std::string> reachable_digests;
  double memory_bytes = 0;
  for (std::size_t index = 0; index < variants.size(); ++index) {
    Result& result = screening.results[index];
    ExecutedCode& code = executed[index];
    if (calibration.is_traceable) set_code_fingerprint(result.fingerprint, *variants[index].snapshot, code);
    code.nodes = find_reachable_functions(*code.graph, std::move(code.nodes));
    Fingerprint reachable;
    set_code_fingerprint(reachable, *variants[index].snapshot, code);
    reachable_digests.insert(reachable.code);
    build_digests.insert(compute_build_fingerprint(variants[index].snapshot->build));
    memory_bytes += static_cast<double>(result.rounds.back().peak_memory_bytes);
  }
  screening.has_same_reachable_code =
      build_digests.size() == 1 || (reachable_digests.size() == 1 && !reachable_digests.contains(""));
  screening.can_run_concurrently =
      calibration.is_single_threaded && !calibration.writes_files && memory_bytes <= max_concurrent_job_bytes;
  return screening;
}

}  // namespace host
