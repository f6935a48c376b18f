#pragma once

#include <functional>
#include <mutex>
#include <random>
#include <span>

#include "measure/worker_connection.hpp"
#include "model/redactor.hpp"

namespace host {

/// What all samplers of an experiment share.
struct MeasurementContext {
  MeasurementPlatform& platform;
  const Redactor& redactor;
  std::mt19937_64 random{std::random_device{}()};
  /// Guards the results, the redactor and the display. The scheduler holds it, except while a worker is measured.
  std::shared_ptr<std::mutex> mutex = std::make_shared<std::mutex>();
  /// Judges a probe of `rate: max`, which is a result with one round.
  std::function<bool(const Result&)> meets_budgets;
  std::size_t available_cpu_count = 1;  ///< For one job's current round: the CPUs that no other job uses.

  /// Returns a context with its own random numbers, for another thread.
  [[nodiscard]] MeasurementContext split() {
    return {platform, redactor, std::mt19937_64(random()), mutex, meets_budgets};
  }
};

/// Releases a mutex that this thread holds, for the lifetime of this object.
class ScopedUnlock {
 public:
  explicit ScopedUnlock(std::mutex& mutex) : mutex_(mutex) { mutex_.unlock(); }
  ScopedUnlock(const ScopedUnlock&) = delete;
  ScopedUnlock& operator=(const ScopedUnlock&) = delete;
  ~ScopedUnlock() { mutex_.lock(); }

 private:
  std::mutex& mutex_;
};

/// One variant of a job, and the result that receives its rounds.
struct JobVariant {
  const Snapshot* snapshot = nullptr;
  Job job;
  Result* result = nullptr;
  std::size_t variant_index = 0;  ///< In the run.
  bool is_baseline = false;  ///< It may be older than the config, so a rejected parameter is not the user's mistake.

  /// Returns the number of the code layout that a round runs.
  [[nodiscard]] std::uint32_t get_layout(std::uint64_t round) const {
    return snapshot->linkage.has_layouts ? static_cast<std::uint32_t>(round + 1) : 0;
  }
};

/// Returns the start-up time that the jobs of a suite save by sharing each round's processes; 0 if this job shares
/// none.
[[nodiscard]] inline Nanoseconds get_shared_startup_time(std::span<const JobVariant> variants) {
  Nanoseconds time = Nanoseconds::max();
  for (const JobVariant& variant : variants) time = std::min(time, variant.snapshot->shared_startup_time);
  return !variants.empty() && variants.front().job.sampling.interleave ? time : Nanoseconds{};
}

}  // namespace host
