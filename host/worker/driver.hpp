#pragma once
// Drivers schedule the operations of a scenario. There is one for each shape.

#include <bench/abi.h>

#include <cstdint>
#include <memory>

#include "protocol/channel.hpp"
#include "worker/clock.hpp"
#include "worker/instrument.hpp"
#include "worker/recorder.hpp"

namespace host::worker {
/// The alignment of per-thread state, which prevents false sharing.
inline constexpr std::size_t cache_line_bytes = 64;

class Driver;
struct ScenarioRuntime;
}  // namespace host::worker

/// One thread of a running scenario.
struct bench_context {
  host::worker::Stopwatch stopwatch;
  host::worker::ScenarioRuntime* runtime = nullptr;
  host::worker::Driver* driver = nullptr;
  std::uint32_t index = 0;

  enum class LoopState : std::uint8_t { not_entered, entered, finished } loop_state = LoopState::not_entered;
  bool prepares_inputs = false;
  std::uint64_t batch = 0;       ///< The size of the current batch.
  std::uint64_t weight = 0;      ///< The batch's operation count, if the plugin has overridden it.
  std::int64_t intended_ns = 0;  ///< The scheduled start of a load's operation.
  bool has_failed = false;       ///< Whether a load's operation has failed.
  bool counted = false;          ///< Whether the batch adds to the observation.
  std::unique_ptr<host::worker::Instrument> instrument;  ///< Null unless the process is instrumented.
  host::Observation work;                                ///< This thread's measurements.
};

namespace host::worker {

class Driver {
 public:
  virtual ~Driver() = default;

  [[nodiscard]] virtual std::uint32_t get_thread_count() const = 0;
  [[nodiscard]] virtual bool is_trial() const { return false; }

  /// Called on each thread, before and after the scenario's function.
  virtual void begin_thread(bench_context& /*context*/) {}
  virtual void end_thread(bench_context& context) = 0;
  /// Records the completed batch, and returns the size of the next; 0 ends the loop.
  virtual std::uint64_t advance_batch(bench_context& context) = 0;
  /// These implement `ahead`, `aside` and `meet` of the ABI.
  [[nodiscard]] virtual std::uint64_t get_remaining_operations(const bench_context& /*context*/) const { return 0; }
  virtual void set_excluded(bench_context& /*context*/, bool /*begins*/) {}
  virtual void wait_at_barrier() {}
  /// Returns true if this thread's current operation is excluded from spans and outcomes.
  [[nodiscard]] virtual bool is_warming_up(const bench_context& /*context*/) const { return false; }
  /// Returns the mean number of concurrent operations, given their total duration `time_ns`.
  [[nodiscard]] virtual double compute_concurrency(double /*time_ns*/) const { return get_thread_count(); }
};

/// Runs the slices that the host requests on `thread_count` synchronised threads. `remaining_operations` is the value
/// from the Start message.
[[nodiscard]] std::unique_ptr<Driver> make_loop_driver(Recorder& recorder, protocol::Channel& host,
                                                       std::uint32_t thread_count, std::uint64_t remaining_operations);
[[nodiscard]] std::unique_ptr<Driver> make_trial_driver(Recorder& recorder);
[[nodiscard]] std::unique_ptr<Driver> make_load_driver(Recorder& recorder, const protocol::LoadPlan& plan);
[[nodiscard]] std::unique_ptr<Driver> make_async_load_driver(Recorder& recorder, const protocol::LoadPlan& plan);

}  // namespace host::worker
