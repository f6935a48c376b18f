#include "worker/instrument.hpp"

#include <linux/perf_event.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "hardware_counters/hardware_counter.hpp"
#include "worker/allocations.hpp"
#include "worker/callgrind_instrument.hpp"
#include "worker/clock.hpp"
#include "worker/stack_instrument.hpp"

namespace host::worker {
namespace {

using hardware_counters::HardwareCounter;

class CounterInstrument final : public Instrument {
 public:
  explicit CounterInstrument(bool whole_process) : whole_process_(whole_process) {
    Counts min_overhead;
    min_overhead.fill(INFINITY);
    constexpr int calibration_count = 16;
    for (int attempt = 0; attempt < calibration_count; ++attempt) {
      totals_ = {};
      open();
      close();
      std::ranges::transform(min_overhead, totals_, min_overhead.begin(),
                             [](double a, double b) { return std::min(a, b); });
    }
    totals_ = {};
    overhead_ = min_overhead;
  }

  void open() override {
    if (std::exchange(is_open_, true)) return;
    child_start_counts_ = read_child_counts();
    start_counts_ = read_counts();
    set_allocation_counting(true);
  }

  void close() override {
    if (!std::exchange(is_open_, false)) return;
    set_allocation_counting(false);
    const Counts now = read_counts();
    for (std::size_t i = 0; i < counter_names.size(); ++i) totals_[i] += now[i] - start_counts_[i] - overhead_[i];
    const UsageCounts children = read_child_counts();
    for (std::size_t i = 0; i < children.size(); ++i) child_totals_[i] += children[i] - child_start_counts_[i];
  }

  void reset() override {
    close();
    totals_ = {};
    child_totals_ = {};
    if (whole_process_) take_allocation_totals();
  }

  protocol::InstrumentationData take_totals(bool is_timed_manually) override {
    protocol::InstrumentationData instrumentation;
    // This process only started the subject, so its own allocations, faults and instructions are not the subject's.
    if (is_timed_manually && child_totals_.front() > 0) {
      for (std::size_t i = 0; i < child_totals_.size(); ++i)
        instrumentation.counters.push_back({counter_names[i], child_totals_[i]});
      return instrumentation;
    }
    for (std::size_t i = 0; i < counter_names.size(); ++i) {
      if (std::isfinite(totals_[i])) instrumentation.counters.push_back({counter_names[i], std::max(totals_[i], 0.0)});
    }
    if (const auto allocated = take_allocation_totals()) {
      instrumentation.counters.push_back({"allocations", static_cast<double>(allocated->blocks)});
      instrumentation.counters.push_back({"allocated_bytes", static_cast<double>(allocated->bytes)});
    }
    return instrumentation;
  }

 private:
  static constexpr std::array counter_names{"cpu_time", "page_faults",  "context_switches", "instructions",
                                            "cycles",   "cache_misses", "branch_misses"};
  using Counts = std::array<double, counter_names.size()>;

  using UsageCounts = std::array<double, 3>;  // The first of `counter_names`.

  // Only voluntary switches count: the others depend on what else the machine is doing.
  static UsageCounts read_usage(int scope) {
    rusage usage{};
    getrusage(scope, &usage);
    return {static_cast<double>(get_cpu_ns(usage)), static_cast<double>(usage.ru_minflt + usage.ru_majflt),
            static_cast<double>(usage.ru_nvcsw)};
  }

  [[nodiscard]] UsageCounts read_child_counts() const {
    return whole_process_ ? read_usage(RUSAGE_CHILDREN) : UsageCounts{};
  }

  [[nodiscard]] Counts read_counts() const {
    UsageCounts own = read_usage(whole_process_ ? RUSAGE_SELF : RUSAGE_THREAD);
    const UsageCounts children = read_child_counts();
    own.front() =
        static_cast<double>(read_clock_ns(whole_process_ ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID));
    Counts counts{};
    std::ranges::transform(own, children, counts.begin(), std::plus());
    std::ranges::transform(hardware_, counts.end() - hardware_.size(), &HardwareCounter::read_value);
    return counts;
  }

  std::array<HardwareCounter, 4> hardware_{{{PERF_COUNT_HW_INSTRUCTIONS},
                                            {PERF_COUNT_HW_CPU_CYCLES},
                                            {PERF_COUNT_HW_CACHE_MISSES},
                                            {PERF_COUNT_HW_BRANCH_MISSES}}};
  bool whole_process_;
  bool is_open_ = false;
  Counts start_counts_{};
  Counts overhead_{};
  Counts totals_{};
  UsageCounts child_start_counts_{};
  UsageCounts child_totals_{};
};

}  // namespace

std::unique_ptr<Instrument> make_instrument(protocol::InstrumentationMode instrumentation_mode, bool whole_process) {
  using enum protocol::InstrumentationMode;
  if (instrumentation_mode == counters) return std::make_unique<CounterInstrument>(whole_process);
  if (instrumentation_mode == instructions) return make_callgrind_instrument(whole_process);
  if (instrumentation_mode != none) return make_stack_instrument(instrumentation_mode == allocation_stacks);
  return nullptr;
}

}  // namespace host::worker
