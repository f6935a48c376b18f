#include "measure/loop_probes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "stats/intervals.hpp"

namespace host {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds fresh_comparison_time = 12ms;
constexpr std::ptrdiff_t min_fresh_comparison_slices = 3;
constexpr int max_fresh_comparison_count = 3;

/// Returns the median of the last few values, which one stall does not move.
double compute_recent_median(const std::vector<double>& values, std::ptrdiff_t count) {
  return compute_median({values.end() - std::min(count, std::ssize(values)), values.end()});
}

/// Returns about two standard errors of the median of `values`, from their median absolute deviation.
double estimate_median_margin(std::vector<double> values) {
  constexpr double margin_per_deviation = 3.7;
  const double median = compute_median(values);
  for (double& value : values) value = std::abs(value - median);
  return margin_per_deviation * compute_median(values) / std::sqrt(values.size());
}

}  // namespace

LoopProbes::LoopProbes(MeasurementPlatform& platform, WorkerGroup& group, SliceRunner& runner,
                       LoopCalibration& calibration)
    : platform_(platform),
      group_(group),
      runner_(runner),
      calibration_(calibration),
      profile_{.operation_ns = std::vector<std::vector<double>>(group.size())},
      work_times_(group.size()),
      operation_cost_ns_(group.size()) {}

void LoopProbes::record_slice(std::uint64_t max_count) {
  constexpr Nanoseconds single_threaded_length = 250us;
  constexpr Nanoseconds multithreaded_length = 1ms;
  constexpr std::ptrdiff_t recent_count = 3;
  protocol::Slice slice =
      calibration_.make_slice(calibration_.is_single_threaded ? single_threaded_length : multithreaded_length);
  slice.count =
      std::min({slice.count, max_count, profile_.counts.empty() ? 1 : max_slice_growth * profile_.counts.back()});
  const std::vector<protocol::SliceDone> slices = runner_.run_turn({slice});
  profile_.counts.push_back(slice.count);
  std::vector<protocol::SliceDone> typical;
  for (std::size_t member = 0; member < slices.size(); ++member) {
    const auto count = static_cast<double>(slice.count);
    profile_.operation_ns[member].push_back(slices[member].timed_ns / count);
    operation_cost_ns_[member].push_back(slices[member].spent_ns / count);
    work_times_[member] += Nanoseconds(std::max(slices[member].spent_ns, 0.0));
    typical.push_back({compute_recent_median(profile_.operation_ns[member], recent_count),
                       compute_recent_median(operation_cost_ns_[member], recent_count)});
  }
  calibration_.update(1, find_slowest(typical));
  typical_time_ += static_cast<double>(slice.count) * calibration_.operation_cost;
}

std::vector<Nanoseconds> LoopProbes::get_recent_costs() const {
  constexpr std::ptrdiff_t slice_count = 15;
  std::vector<Nanoseconds> costs;
  for (const std::vector<double>& costs_ns : operation_cost_ns_)
    costs.push_back(std::max(Nanoseconds(compute_recent_median(costs_ns, slice_count)), min_operation_time));
  return costs;
}

void LoopProbes::extend_timing_profile(Nanoseconds duration) {
  constexpr double max_total_factor = 2 * max_profile_factor;  // With the slowest member's stalls.
  constexpr Nanoseconds unannounced_time = 4ms;  // Until then, an operation's cost is too uncertain to plan with.
  constexpr double planning_margin = 1.02;
  const auto can_continue = [&] {
    return !group_.get_failure() && std::ranges::max(work_times_) < max_total_factor * duration;
  };
  while (can_continue() && std::ranges::min(work_times_) < duration && typical_time_ < max_profile_factor * duration) {
    if (std::ranges::max(work_times_) < unannounced_time) {
      record_slice(UINT64_MAX);
      continue;
    }
    // An adapter restarts the benchmark function, with its state, after the announced operations.
    const auto fastest = static_cast<std::size_t>(std::ranges::min_element(work_times_) - work_times_.begin());
    const double count =
        std::min(planning_margin * (duration - work_times_[fastest]) / get_recent_costs()[fastest],
                 planning_margin * (max_profile_factor * duration - typical_time_) / calibration_.operation_cost);
    std::uint64_t remaining = static_cast<std::uint64_t>(count) + 1;
    runner_.announce_operations(
        remaining + (max_fresh_comparison_count + 1) *
                        (calibration_.make_slice(fresh_comparison_time).count + min_fresh_comparison_slices));
    for (; remaining != 0 && can_continue(); remaining -= profile_.counts.back()) record_slice(remaining);
  }
}

bool LoopProbes::detect_background_activity() {
  constexpr Nanoseconds observation_time = 10ms;
  constexpr double max_idle_cpu_share = 0.05;
  bool is_active = false;
  for (std::size_t member = 0; member < group_.size(); ++member) {
    const auto [has_background_work, has_written_files, has_unlogged_inputs] = group_.probe(member);
    if (group_.get_failure()) return false;
    const ProcessTree before = platform_.inspect_process_tree(group_.get_pid(member));
    const bool has_unobserved_threads = before.threads > 1 && calibration_.operation_time == 0ns;
    if (has_background_work || before.processes > 1 || has_unobserved_threads) calibration_.is_single_threaded = false;
    if (!calibration_.is_single_threaded || before.threads > 1 || before.has_reaped_children || has_unlogged_inputs ||
        platform_.has_generated_code(group_.get_pid(member)))
      calibration_.is_traceable = false;
    if (has_written_files || before.has_reaped_children) calibration_.writes_files = true;
    if (before.threads <= 1 || group_.size() == 1) continue;
    platform_.sleep_for(observation_time);
    const ProcessTree after = platform_.inspect_process_tree(group_.get_pid(member));
    is_active = is_active || after.runnable > 0 ||
                Nanoseconds(after.cpu_ns - before.cpu_ns) > max_idle_cpu_share * observation_time;
  }
  return is_active;
}

// The timing profile gives only an upper bound, because a change in the machine's speed extends it.
std::uint64_t LoopProbes::find_warmup_of_fresh_processes(WorkerGroup& fresh, std::uint64_t max_count,
                                                         std::mt19937_64& random) {
  constexpr Nanoseconds slice_length = 250us;
  constexpr std::uint64_t age_growth = 4;
  const protocol::Slice slice = calibration_.make_slice(slice_length);
  const std::uint64_t slice_count = std::max<std::uint64_t>(
      calibration_.make_slice(fresh_comparison_time).count / slice.count, min_fresh_comparison_slices);
  const std::uint64_t comparison_count = slice_count * slice.count;
  SliceRunner fresh_runner(fresh, calibration_, random, comparison_count);
  std::uint64_t age = 0;
  for (int comparison = 0; comparison < max_fresh_comparison_count && age_growth * age < max_count; ++comparison) {
    if (comparison == 1) fresh_runner.announce_operations(max_count + comparison_count);
    age += fresh_runner.warm_up((age_growth - 1) * age) + comparison_count;
    const bool differs = differs_in_speed(fresh_runner, slice, slice_count);
    if (fresh.get_failure() || group_.get_failure()) break;
    if (!differs) return comparison == 0 ? 0 : std::min(age, max_count);
  }
  return max_count;
}

bool LoopProbes::differs_in_speed(SliceRunner& fresh_runner, const protocol::Slice& slice, std::uint64_t slice_count) {
  std::vector<std::vector<double>> ratios(group_.size());
  for (std::uint64_t index = 0; index < slice_count; ++index) {
    const auto fresh_slices = fresh_runner.run_turn({slice});
    const auto aged_slices = runner_.run_turn({slice});
    for (std::size_t member = 0; member < ratios.size(); ++member)
      ratios[member].push_back(std::max(fresh_slices[member].timed_ns, 1.0) /
                               std::max(aged_slices[member].timed_ns, 1.0));
  }
  std::vector<double> levels;
  double margin = 0;
  for (std::vector<double>& each : ratios) {
    each.erase(each.begin(), each.begin() + std::ssize(each) / 3);  // The initial warm-up.
    levels.push_back(compute_median(each));
    margin = std::max(margin, estimate_median_margin(each) / levels.back());
  }
  const auto [min_level, max_level] = std::ranges::minmax(levels);
  return std::max(max_level, 1 / min_level) > 1 + warmup_level_tolerance + margin ||
         max_level / min_level > 1 + warmup_ratio_tolerance + std::numbers::sqrt2 * margin;
}

// The members take long turns, each timed in short slices, which shows the recovery after the others' turns.
void LoopProbes::measure_rewarm_time() {
  constexpr Nanoseconds turn_length = 3ms;
  constexpr std::size_t min_turn_count = 8;
  constexpr std::size_t min_slice_count = 4;
  // A cold start that slows a slice by this factor would shrink a measured change by as much.
  constexpr double max_warm_slowdown = 1.04;
  constexpr double safety_factor = 1.5;
  const protocol::Slice slice = calibration_.make_slice(interleaved_slice_length);
  const Nanoseconds slice_length = static_cast<double>(slice.count) * calibration_.operation_cost;
  const auto slice_count = static_cast<std::size_t>(turn_length / slice_length);
  if (group_.size() == 1 || !calibration_.is_single_threaded || slice_count < min_slice_count) return;

  const std::size_t turns_per_member = (min_turn_count + group_.size() - 1) / group_.size();
  runner_.announce_operations(turns_per_member * slice_count * slice.count);
  std::vector<std::vector<double>> slowdowns(slice_count);
  for (std::size_t turn = 0; turn < turns_per_member * group_.size(); ++turn) {
    std::vector<double> timings(slice_count);
    for (double& timing : timings) timing = runner_.run_slice(turn % group_.size(), slice).timed_ns;
    const double warm_ns = compute_recent_median(timings, std::ssize(timings) / 3);
    for (std::size_t i = 0; i < slice_count; ++i) slowdowns[i].push_back(warm_ns > 0 ? timings[i] / warm_ns : 1);
  }
  const auto warm =
      std::ranges::find_if(slowdowns, [](const auto& each) { return compute_median(each) <= max_warm_slowdown; });
  calibration_.rewarm_time = safety_factor * static_cast<double>(warm - slowdowns.begin()) * slice_length;
}

}  // namespace host
