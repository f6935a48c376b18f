#include "measure/slice_runner.hpp"

#include <algorithm>
#include <numeric>

#include "measure/operation_scaler.hpp"

namespace host {

using namespace std::chrono_literals;

SliceRunner::SliceRunner(WorkerGroup& group, LoopCalibration& calibration, std::mt19937_64& random,
                         std::uint64_t planned_operations)
    : group_(group),
      calibration_(calibration),
      random_(random),
      members_(group.size(), {.planned_count = planned_operations}),
      order_(group.size()) {
  std::iota(order_.begin(), order_.end(), 0);
}

void SliceRunner::announce_operations(std::uint64_t count) {
  for (MemberState& member : members_) member.planned_count = member.completed_count + count;
}

// Single timing was chosen for operations that take far longer than a scaled member's. So most of its operations run
// as a batch, and an uncounted remainder gives the percentiles.
protocol::SliceDone SliceRunner::run_scaled_slice(std::size_t member, const protocol::Slice& slice) {
  constexpr std::uint64_t preferred_single_count = 256;
  const std::uint64_t scale = group_.get_operation_scale(member);
  if (scale == 1) return group_.run_slice(member, slice);
  const std::uint64_t total_count = slice.count * scale;
  const std::uint64_t single_count =
      slice.is_timed_individually
          ? std::max(slice.count, std::min(total_count / min_operation_scale, preferred_single_count))
          : 0;
  const std::uint64_t remaining_count = slice.remaining_operations * scale;
  const protocol::SliceDone done = group_.run_slice(member, {.count = total_count - single_count,
                                                             .batch = std::min(slice.batch * scale, max_batch_size),
                                                             .counted = slice.counted,
                                                             .discount_wait = slice.discount_wait,
                                                             .remaining_operations = remaining_count + single_count});
  if (single_count > 0) {
    group_.run_slice(member, {.count = single_count,
                              .is_timed_individually = true,
                              .discount_wait = slice.discount_wait,
                              .remaining_operations = remaining_count});
  }
  const double factor = static_cast<double>(total_count) / static_cast<double>(total_count - single_count);
  return {factor * done.timed_ns, factor * done.spent_ns};
}

protocol::SliceDone SliceRunner::run_slice(std::size_t member, protocol::Slice slice) {
  MemberState& state = members_[member];
  state.completed_count += slice.count;
  slice.remaining_operations = state.completed_count <= state.planned_count
                                   ? state.planned_count - state.completed_count
                                   : calibration_.estimate_remaining_operations(state.completed_count);
  const protocol::SliceDone done = run_scaled_slice(member, slice);
  state.work_time += Nanoseconds(done.spent_ns);
  if (slice.counted) {
    state.slice_operation_ns.push_back(done.timed_ns /
                                       static_cast<double>(slice.count * group_.get_operation_scale(member)));
    state.counted_operations += slice.count;
    state.counted_total.timed_ns += done.timed_ns;
    state.counted_total.spent_ns += done.spent_ns;
  }
  return done;
}

// A random order is followed by its reverse (ABBA or BAAB for two members). The reversal cancels a linear drift, and
// the randomness keeps a periodic disturbance from favouring one member.
std::vector<protocol::SliceDone> SliceRunner::run_turn(const std::vector<protocol::Slice>& turn) {
  if (turn_count_++ % 2 == 0) {
    std::ranges::shuffle(order_, random_);
  } else {
    std::ranges::reverse(order_);
  }
  std::vector<protocol::SliceDone> last_slices(order_.size());
  for (const std::size_t member : order_) {
    for (const protocol::Slice& slice : turn) last_slices[member] = run_slice(member, slice);
  }
  return last_slices;
}

std::uint64_t SliceRunner::warm_up(std::uint64_t max_count, Nanoseconds max_time) {
  constexpr Nanoseconds slice_length = 500us;
  const bool is_calibrated = calibration_.warmup_count.has_value();
  std::uint64_t count = 0;
  std::uint64_t max_slice_count = is_calibrated ? max_count : 1;
  for (Nanoseconds elapsed{}; count < max_count && elapsed < max_time && !group_.get_failure();) {
    protocol::Slice slice = calibration_.make_slice(slice_length);
    slice.count = std::min({slice.count, max_slice_count, max_count - count});
    const protocol::SliceDone done = find_slowest(run_turn({slice}));
    if (!is_calibrated) calibration_.update(slice.count, done);
    count += slice.count;
    elapsed += Nanoseconds(std::max(done.spent_ns, 0.0));
    max_slice_count = max_slice_growth * slice.count;
  }
  return count;
}

std::optional<std::uint64_t> SliceRunner::run_configured_warmup(const Sampling& sampling) {
  if (sampling.warmup_count) return warm_up(*sampling.warmup_count);
  if (sampling.warmup_time) return warm_up(UINT64_MAX, *sampling.warmup_time);
  return std::nullopt;
}

void SliceRunner::start_counting(std::uint64_t operation_count) {
  for (MemberState& member : members_) member.work_time = {};
  turn_count_ = 0;
  announce_operations(operation_count);
}

void SliceRunner::run_phases(const std::vector<Phase>& phases) {
  start_counting(count_operations(phases));
  for (const Phase& phase : phases) {
    for (std::uint64_t turn = 0; turn < phase.turn_count && !group_.get_failure(); ++turn) run_turn(phase.turn);
  }
}

void SliceRunner::run_exact_count(std::uint64_t count) {
  constexpr std::uint64_t max_percentile_samples = 1000;
  constexpr std::uint64_t operations_per_percentile_sample = 10;
  start_counting(count);
  const std::uint64_t sample_count = std::min(count / operations_per_percentile_sample, max_percentile_samples);
  std::uint64_t max_slice_count = 1;
  for (std::uint64_t remaining = count; remaining != 0 && !group_.get_failure();) {
    protocol::Slice slice = calibration_.make_counted_slice(calibration_.get_slice_length(group_.size() > 1));
    slice.is_timed_individually = slice.is_timed_individually || sample_count == 0;
    if (!slice.is_timed_individually && remaining <= sample_count) {
      slice = {.count = remaining, .is_timed_individually = true, .discount_wait = calibration_.is_single_threaded};
    } else {
      slice.count =
          std::min({slice.count, max_slice_count, slice.is_timed_individually ? remaining : remaining - sample_count});
    }
    const protocol::SliceDone done = find_slowest(run_turn({slice}));
    if (slice.counted && !group_.get_failure()) calibration_.update(slice.count, done);
    remaining -= slice.count;
    max_slice_count = max_slice_growth * slice.count;
  }
}

protocol::SliceDone SliceRunner::get_slowest_operation() const {
  std::vector<protocol::SliceDone> means;
  for (const MemberState& member : members_) {
    const auto count = static_cast<double>(std::max<std::uint64_t>(member.counted_operations, 1));
    means.push_back({member.counted_total.timed_ns / count, member.counted_total.spent_ns / count});
  }
  return find_slowest(means);
}

std::vector<double> SliceRunner::sample_slice_times(std::size_t member) const {
  constexpr std::size_t max_stored_count = 64;
  const std::vector<double>& times_ns = get_slice_times(member);
  const std::size_t stride = 2 * ((times_ns.size() + max_stored_count - 1) / max_stored_count);
  std::vector<double> stored;
  for (std::size_t index = 0; index < times_ns.size(); ++index) {
    if (index % stride < 2) stored.push_back(round_to_significant_digits(times_ns[index]));
  }
  return stored;
}

Nanoseconds SliceRunner::get_work_time() const {
  return std::ranges::max_element(members_, {}, &MemberState::work_time)->work_time;
}

protocol::SliceDone find_slowest(const std::vector<protocol::SliceDone>& slices) {
  protocol::SliceDone slowest;
  for (const protocol::SliceDone& done : slices)
    slowest = {std::max(slowest.timed_ns, done.timed_ns), std::max(slowest.spent_ns, done.spent_ns)};
  return slowest;
}

}  // namespace host
