#include "measure/loop_calibration.hpp"

#include <algorithm>
#include <cmath>

namespace host {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds min_paired_round_length = 6ms;
constexpr Nanoseconds min_unpaired_round_length = 8ms;

std::uint64_t round_to_count(double count) {
  constexpr double max_count = 1e15;
  return static_cast<std::uint64_t>(std::clamp(std::round(count), 1.0, max_count));
}

/// Returns how long one variant works in a round's counted phase.
Nanoseconds compute_round_length(const LoopCalibration& calibration, const RoundRequirements& requirements) {
  // A costly set-up is amortised over a longer round, up to these lengths.
  constexpr Nanoseconds max_amortized_paired = 100ms;
  constexpr Nanoseconds max_amortized_unpaired = 25ms;
  // p95 is gated by default, and is too noisy to settle with fewer samples.
  constexpr double p95_sample_count = 100;
  constexpr Nanoseconds max_length_for_p95 = 30ms;
  // Slow paths that are too short to be detected as stalls still count if a round executes this many operations.
  constexpr double preferred_operation_count = 6000;
  constexpr Nanoseconds max_length_for_operation_count = 12ms;
  // The scheduler's placement of threads varies far more between operations than between processes.
  constexpr Nanoseconds min_multithreaded_length = 30ms;

  const bool is_paired = requirements.is_paired;
  const Nanoseconds cost = calibration.operation_cost;
  Nanoseconds length = std::max(is_paired ? min_paired_round_length : min_unpaired_round_length,
                                std::min((calibration.setup_time + calibration.get_long_warmup_time()) / 2,
                                         is_paired ? max_amortized_paired : max_amortized_unpaired));
  if (preferred_operation_count * cost <= max_length_for_operation_count)
    length = std::max(length, preferred_operation_count * cost);
  if (is_paired && p95_sample_count * cost <= max_length_for_p95) length = std::max(length, p95_sample_count * cost);
  if (is_paired && !calibration.is_single_threaded) length = std::max(length, min_multithreaded_length);
  length = std::max(std::min(length, requirements.max_length), requirements.min_tail_samples * cost);
  if (calibration.stall_window == 0) return length;
  const Nanoseconds window = static_cast<double>(calibration.stall_window) * cost;
  return std::ceil(length / window) * window;
}

std::uint64_t count_turns(double operation_count, const protocol::Slice& slice, bool is_interleaved) {
  const std::uint64_t turn_count = round_to_count(std::ceil(operation_count / static_cast<double>(slice.count)));
  return is_interleaved ? turn_count + turn_count % 2 : turn_count;  // Each order is followed by its reverse.
}

}  // namespace

void LoopCalibration::update_setup_time(Nanoseconds time) {
  setup_time = setup_time == 0ns ? time : std::min(setup_time, time);
}

void LoopCalibration::update(std::uint64_t count, const protocol::SliceDone& done) {
  operation_time = std::max(Nanoseconds(done.timed_ns / static_cast<double>(count)), min_operation_time);
  operation_cost = std::max(Nanoseconds(done.spent_ns / static_cast<double>(count)), min_operation_time);
}

protocol::Slice LoopCalibration::make_slice(Nanoseconds length) const {
  // A batch of fresh inputs is long enough to make the clock's cost negligible, and small enough to stay in the cache.
  constexpr Nanoseconds batch_time = 20us;
  constexpr Nanoseconds max_batch_cost = 1ms;
  if (operation_time == 0ns) return {};
  const std::uint64_t batch =
      std::min(round_to_count(std::min(batch_time / operation_time, max_batch_cost / operation_cost)), max_batch_size);
  return {.count = std::max(round_to_count(length / operation_cost), batch),
          .batch = batch,
          .discount_wait = is_single_threaded};
}

protocol::Slice LoopCalibration::make_counted_slice(Nanoseconds length) const {
  // Between real work, timing one operation costs about 100 ns more than the stopwatch subtracts.
  constexpr Nanoseconds min_singly_timed = 40us;
  protocol::Slice slice = make_slice(length);
  slice.counted = true;
  slice.is_timed_individually =
      operation_time >= min_singly_timed || (slice.batch == 1 && operation_cost > 2 * operation_time);
  return slice;
}

Nanoseconds LoopCalibration::get_slice_length(bool is_interleaved) const {
  constexpr Nanoseconds max_length = 4ms;  // Each slice starts a few µs late, after the switch from the host.
  constexpr Nanoseconds max_rewarmed_length = 1ms;
  constexpr Nanoseconds multithreaded_length = 300us;  // Threads that sleep between slices take time to start.
  // A stall must not fall into an uncounted re-warm, so a longer slice amortises the cold start instead.
  constexpr double lengths_per_rewarm = 10;
  if (!is_interleaved) return max_length;
  if (!is_single_threaded) return multithreaded_length;
  if (stall_window > 0)
    return std::clamp<Nanoseconds>(lengths_per_rewarm * rewarm_time, interleaved_slice_length, max_length);
  return std::clamp<Nanoseconds>(rewarm_time, interleaved_slice_length, max_rewarmed_length);
}

Nanoseconds LoopCalibration::get_long_warmup_time() const {
  return has_long_warmup ? static_cast<double>(*warmup_count) * operation_cost : 0ns;
}

std::uint64_t LoopCalibration::estimate_remaining_operations(std::uint64_t completed_count) const {
  constexpr std::uint64_t max_growth = 32;
  constexpr Nanoseconds max_length = 12ms;
  if (operation_time == 0ns) return 0;
  return std::min(max_growth * completed_count, static_cast<std::uint64_t>(max_length / operation_cost));
}

std::uint64_t count_operations(const std::vector<Phase>& phases) {
  std::uint64_t operation_count = 0;
  for (const Phase& phase : phases) {
    for (const protocol::Slice& slice : phase.turn) operation_count += slice.count * phase.turn_count;
  }
  return operation_count;
}

std::vector<Phase> plan_round(const LoopCalibration& calibration, const RoundRequirements& requirements) {
  const bool is_interleaved = requirements.is_interleaved;
  const Nanoseconds cost = calibration.operation_cost;
  const Nanoseconds length = compute_round_length(calibration, requirements);
  const Nanoseconds slice_length = std::min(calibration.get_slice_length(is_interleaved), length);
  const protocol::Slice counted = calibration.make_counted_slice(slice_length);
  std::vector<Phase> phases{{{counted}, count_turns(length / cost, counted, is_interleaved)}};
  std::vector<protocol::Slice>& turn = phases.front().turn;
  const bool has_rewarm = is_interleaved && calibration.rewarm_time > 0ns && calibration.stall_window == 0;
  if (has_rewarm) turn.insert(turn.begin(), calibration.make_slice(calibration.rewarm_time));
  if (counted.is_timed_individually) return phases;

  constexpr Nanoseconds single_timing_overhead = 80ns;
  constexpr double max_sample_count = 1000;
  const double sample_count = std::max(std::min(max_sample_count, std::min(length, min_paired_round_length) / cost),
                                       requirements.min_tail_samples);
  protocol::Slice single{.is_timed_individually = true, .discount_wait = calibration.is_single_threaded};
  if (has_rewarm) {  // One re-warm serves both slices.
    single.count = round_to_count(std::ceil(sample_count / static_cast<double>(phases.front().turn_count)));
    turn.push_back(single);
  } else {
    single.count = round_to_count(std::min(slice_length / (cost + single_timing_overhead), sample_count / 2));
    phases.push_back({{single}, count_turns(sample_count, single, is_interleaved)});
  }
  return phases;
}

}  // namespace host
