#include "measure/stack_collection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measure/profiled_loop.hpp"
#include "measure/sampling_budget.hpp"

namespace host {
namespace {

using namespace std::chrono_literals;

/// A sample costs about 10 µs.
constexpr Nanoseconds min_sample_period = 70us;
constexpr double max_samples_per_variant = 20'000;
/// Of `max_wall_time`. The rest is the allowance for the last operation and for ending the processes.
constexpr double sampling_share = 0.8;
constexpr std::uint64_t max_logged_operation_count = 1000;

class StackCollector {
 public:
  StackCollector(MeasurementPlatform& platform, const Workspace& workspace, std::span<const JobVariant> variants,
                 const StackCollectionPlan& plan)
      : platform_(platform),
        workspace_(workspace),
        variants_(variants),
        job_(variants.front().job),
        plan_(plan),
        affinity_(platform.pin_to_current_cpu()),
        started_(platform.read_clock()),
        total_time_(plan.max_wall_time
                        ? std::min(get_variant_count() * plan.duration, sampling_share * *plan.max_wall_time)
                        : get_variant_count() * plan.duration),
        collection_{std::vector<StackRecording>(variants.size()), std::vector<ScenarioMetadata>(variants.size())} {
    const double thread_count = job_.descriptor.shape == Shape::load ? make_load_plan(job_, {}).users : 1;
    if (!plan.logs_allocations)
      period_ = std::max(min_sample_period, thread_count * plan.duration / max_samples_per_variant);
    for (StackRecording& recording : collection_.recordings) recording.period_ns = period_.count();
  }

  StackCollection collect() try {
    for (Nanoseconds last_round_time{};; ++round_) {
      const Nanoseconds round_start = platform_.read_clock();
      const bool is_out_of_time = round_start + (is_round_timed() ? 0ns : last_round_time) > started_ + total_time_;
      if (round_ > 0 && (round_ >= round_count_ || plan_.logs_allocations || is_out_of_time)) break;
      job_.descriptor.shape == Shape::loop ? run_loop_round() : run_process_round();
      last_round_time = platform_.read_clock() - round_start;
    }
    return std::move(collection_);
  } catch (const ProfileError&) {
    if (!plan_.max_wall_time || platform_.read_clock() - started_ < *plan_.max_wall_time) throw;
    throw ProfileError(
        fmt::format("needs more than the {} that an automatic profile may take; `bench-host explain` has no limit",
                    format_value(plan_.max_wall_time->count(), "ns")));
  }

 private:
  [[nodiscard]] double get_variant_count() const { return static_cast<double>(variants_.size()); }

  /// Returns false if a round takes as long as the scenario decides.
  [[nodiscard]] bool is_round_timed() const {
    return job_.descriptor.shape == Shape::loop && job_.descriptor.iterations == 0;
  }

  [[nodiscard]] ProfiledProcessOptions make_options(std::size_t variant) const {
    constexpr double load_round_count = 2;
    constexpr double load_work_share = 0.75;  // Starting its threads and services takes the rest.
    const Job& job = variants_[variant].job;
    ProfiledProcessOptions options{
        round_, period_, job.sampling.timeout + 2 * total_time_,
        make_load_plan(job, load_work_share * total_time_ / get_variant_count() / load_round_count),
        affinity_->allowed_cpus};
    options.load.warmup_ns = 0;
    if (job.load.stages.empty()) options.load.total_duration_ns = options.load.duration_ns;
    options.timeout += Nanoseconds(options.load.total_duration_ns);
    if (plan_.max_wall_time) options.timeout = started_ + *plan_.max_wall_time - platform_.read_clock();
    return options;
  }

  void run_process_round() {
    for (std::size_t index = 0; index < variants_.size(); ++index) {
      const std::size_t variant = round_ % 2 == 0 ? index : variants_.size() - 1 - index;
      collection_.metadata[variant] = ProfiledProcess(platform_, workspace_, variants_[variant], make_options(variant))
                                          .finish(collection_.recordings[variant]);
    }
  }

  void run_loop_round() {
    const std::size_t group_size = plan_.is_interleaved ? variants_.size() : 1;
    std::optional<OperationCounts> counts;
    for (std::size_t first = 0; first < variants_.size(); first += group_size) {
      const Nanoseconds group_start = platform_.read_clock();
      std::deque<ProfiledProcess> processes;
      for (std::size_t variant = first; variant < first + group_size; ++variant)
        processes.emplace_back(platform_, workspace_, variants_[variant], make_options(variant));
      const auto remaining_group_count =
          static_cast<double>(variants_.size() - first) / static_cast<double>(group_size);
      if (round_ == 0 && first == 0) plan_loop_rounds((platform_.read_clock() - group_start) * remaining_group_count);
      if (!plan_.max_wall_time) total_time_ += platform_.read_clock() - group_start;
      const double share_count = remaining_group_count + static_cast<double>(round_count_ - round_ - 1) *
                                                             get_variant_count() / static_cast<double>(group_size);
      counts = run_loop_group(processes, (started_ + total_time_ - platform_.read_clock()) / share_count, counts);
      for (std::size_t index = 0; index < group_size; ++index)
        collection_.metadata[first + index] = processes[index].finish(collection_.recordings[first + index]);
    }
  }

  /// Takes a round for each offset within a cache line, so that no function's placement decides its share; twice that
  /// if each process is one block; and fewer if their set-up would take much of the time.
  void plan_loop_rounds(Nanoseconds setup_time) {
    constexpr double max_setup_share = 0.4;
    if (!is_round_timed()) return;
    const auto max_count = static_cast<double>((plan_.is_interleaved ? 1 : 2) * layout_offset_count);
    round_count_ =
        plan_.logs_allocations
            ? 1
            : static_cast<std::uint64_t>(std::clamp(max_setup_share * total_time_ / setup_time, 1.0, max_count));
  }

  struct OperationCounts {
    std::uint64_t warmup = UINT64_MAX;
    std::uint64_t counted = UINT64_MAX;
  };

  /// `limits` are the counts of the variant that ran before this one, if any.
  OperationCounts run_loop_group(std::deque<ProfiledProcess>& processes, Nanoseconds time,
                                 const std::optional<OperationCounts>& limits) {
    constexpr double warmup_share = 0.1;
    ProfiledLoop loop(processes, platform_, affinity_->home_cpu, plan_.discounts_wait);
    const Nanoseconds now = platform_.read_clock();
    OperationCounts counts = limits.value_or(OperationCounts{});
    if (!is_round_timed()) counts = {0, job_.descriptor.iterations};
    counts.warmup = std::min(counts.warmup, job_.sampling.warmup_count.value_or(UINT64_MAX));
    counts.counted = std::min(counts.counted, job_.sampling.iterations.value_or(UINT64_MAX));
    if (plan_.logs_allocations) counts.counted = std::min(counts.counted, max_logged_operation_count);
    counts.warmup = loop.run_operations(counts.warmup, now + warmup_share * time, false, false);
    counts.counted = loop.run_operations(counts.counted, is_round_timed() ? now + time : Nanoseconds::max(), true,
                                         plan_.is_interleaved);
    return counts;
  }

  static constexpr std::uint64_t max_round_count = 64;

  MeasurementPlatform& platform_;
  const Workspace& workspace_;
  std::span<const JobVariant> variants_;
  const Job& job_;
  const StackCollectionPlan& plan_;
  std::unique_ptr<CpuAffinity> affinity_;
  Nanoseconds started_;
  Nanoseconds total_time_;
  StackCollection collection_;
  Nanoseconds period_{};
  std::uint64_t round_ = 0;
  std::uint64_t round_count_ = max_round_count;
};

}  // namespace

StackCollection collect_stacks(MeasurementPlatform& platform, const Workspace& workspace,
                               std::span<const JobVariant> variants, const StackCollectionPlan& plan) {
  return StackCollector(platform, workspace, variants, plan).collect();
}

}  // namespace host
