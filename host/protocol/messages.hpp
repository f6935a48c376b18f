#pragma once
// The messages between the host and a worker.
//
//   Start with no scenario  ->  Catalog
//   Start of a trial or load  ->  Report
//   Start of a loop  ->  Ready;  Slice -> SliceDone and Probe -> ProbeResult, any number of times;  Finish -> Report
//
// A Report may replace any other response if the scenario ends early. With `keeps_process`, a Report of a finished
// scenario is followed by another Start, or by Finish.

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "sample/observation.hpp"

namespace host::protocol {

// The descriptors that a worker inherits.

/// The socket between the host and the worker.
inline constexpr int worker_descriptor = 3;
/// The socket between the host and the supervisor, which kills the worker's process tree when it closes.
inline constexpr int supervisor_descriptor = 4;
/// The run directory exists as long as any process holds this descriptor.
inline constexpr int guard_descriptor = 5;
/// The allocation-counting library, for a worker that preloads it.
inline constexpr int counter_descriptor = 6;
/// The worker as a library, for a plugin that is a program.
inline constexpr int preload_descriptor = 7;
/// The sampler, for a worker that preloads it.
inline constexpr int sampler_descriptor = 8;

/// Mirrors the ABI's bench_value.
struct ParamNode {
  std::uint32_t kind = 0;
  std::uint32_t readable = 0;
  std::string text;
  std::int64_t integer = 0;
  double number = 0;
  double duration_ns = 0;
  std::string key;
  std::string json;
  std::string directory;
  std::vector<ParamNode> items;
  static auto fields(auto& self) {
    return std::tie(self.kind, self.readable, self.text, self.integer, self.number, self.duration_ns, self.key,
                    self.json, self.directory, self.items);
  }
};

struct LoadStage {
  double rate_per_s = 0;
  double duration_ns = 0;
  static auto fields(auto& self) { return std::tie(self.rate_per_s, self.duration_ns); }
};

struct LoadPlan {
  std::uint32_t users = 1;
  double rate_per_s = 0;  ///< 0 for a closed loop. With stages, that of the first.
  double warmup_ns = 0;
  double duration_ns = 0;
  double total_duration_ns = 0;   ///< Of all rounds. A scenario may choose to run for this long in each.
  std::vector<LoadStage> stages;  ///< Empty unless the load is a ramp.
  static auto fields(auto& self) {
    return std::tie(self.users, self.rate_per_s, self.warmup_ns, self.duration_ns, self.total_duration_ns, self.stages);
  }
};

/// What a process records around each timed interval. Any mode but `none` invalidates the timings.
enum class InstrumentationMode : std::uint8_t {
  none,
  counters,
  instructions,       ///< The worker runs under callgrind, which writes a count after each counted slice or trial.
  stacks,             ///< The sampler writes to the sample file.
  allocation_stacks,  ///< Each allocation does.
};
constexpr InstrumentationMode get_last_value(InstrumentationMode /*any*/) {
  return InstrumentationMode::allocation_stacks;
}

struct Start {
  std::string plugin_path;
  std::string files_directory;
  std::string fixtures_directory;
  std::string scenario;
  std::vector<ParamNode> params;
  std::uint64_t round = 0;
  std::uint64_t layout_seed = 0;  ///< Equal for all variants of a round.
  LoadPlan load;
  std::uint64_t remaining_operations = 0;  ///< The total of all slices; 0 if unknown.
  InstrumentationMode instrumentation_mode = InstrumentationMode::none;
  std::vector<std::int32_t> cpus;  ///< The scenario's affinity, if the worker was started with a narrower one.
  bool keeps_process = false;
  static auto fields(auto& self) {
    return std::tie(self.plugin_path, self.files_directory, self.fixtures_directory, self.scenario, self.params,
                    self.round, self.layout_seed, self.load, self.remaining_operations, self.instrumentation_mode,
                    self.cpus, self.keeps_process);
  }
};

struct Slice {
  std::uint64_t count = 1;
  std::uint64_t batch = 1;             ///< The maximum number of fresh inputs to prepare at once.
  bool counted = false;                ///< Whether it adds to the observation's time.
  bool is_timed_individually = false;  ///< Whether each operation is timed, for the percentiles.
  bool discount_wait = false;
  std::int32_t home_cpu = -1;              ///< The CPU on which to wait for the next slice; negative for any.
  std::uint64_t remaining_operations = 0;  ///< The operations expected after it.
  static auto fields(auto& self) {
    return std::tie(self.count, self.batch, self.counted, self.is_timed_individually, self.discount_wait, self.home_cpu,
                    self.remaining_operations);
  }
};

struct Probe {
  static auto fields(auto& /*self*/) { return std::tie(); }
};

struct Finish {
  static auto fields(auto& /*self*/) { return std::tie(); }
};

struct ScenarioInfo {
  std::string name;
  std::string description;
  Shape shape = Shape::loop;
  std::uint32_t build_traits = 0;
  std::uint64_t iterations = 0;
  static auto fields(auto& self) {
    return std::tie(self.name, self.description, self.shape, self.build_traits, self.iterations);
  }
};

struct Catalog {
  std::string error;  ///< Why the plugin cannot be used; empty if it can.
  std::string compiler;
  std::string flags;
  std::vector<ScenarioInfo> scenarios;
  std::vector<std::string> loaded_libraries;
  std::uint32_t offer_count = 0;  ///< How often its `main` has offered scenarios, as a Google Benchmark suite does.
  double startup_ns = 0;          ///< Until the last of those, without waiting for a CPU.
  static auto fields(auto& self) {
    return std::tie(self.error, self.compiler, self.flags, self.scenarios, self.loaded_libraries, self.offer_count,
                    self.startup_ns);
  }
};

struct Ready {
  std::int32_t pid = 0;
  static auto fields(auto& self) { return std::tie(self.pid); }
};

struct SliceDone {
  double timed_ns = 0;  ///< Per thread.
  double spent_ns = 0;  ///< Includes untimed work; excludes waiting for a CPU.
  static auto fields(auto& self) { return std::tie(self.timed_ns, self.spent_ns); }
};

struct ProbeResult {
  /// Whether another thread or a terminated child process did part of the loop's work.
  bool has_background_work = false;
  bool has_written_files = false;
  bool has_unlogged_inputs = false;  ///< It uses a fixture, or more files than the dependency log holds.
  static auto fields(auto& self) {
    return std::tie(self.has_background_work, self.has_written_files, self.has_unlogged_inputs);
  }
};

enum class CompletionStatus : std::uint8_t { finished, check_failed, skipped, error, bad_param };
constexpr CompletionStatus get_last_value(CompletionStatus /*any*/) {
  return CompletionStatus::bad_param;
}

/// The data that instrumentation collected during the counted operations.
struct InstrumentationData {
  std::vector<NamedValue> counters;   ///< Totals.
  std::uint64_t peak_heap_bytes = 0;  ///< With `allocation_stacks`.
  bool timed_manually = false;
  static auto fields(auto& self) { return std::tie(self.counters, self.peak_heap_bytes, self.timed_manually); }
};

struct Report {
  CompletionStatus status = CompletionStatus::finished;
  std::string reason;
  std::string param;  ///< The invalid parameter, for `bad_param`.
  Observation observation;
  ScenarioMetadata metadata;
  double empty_loop_ns = 0;  ///< The cost of one iteration of an empty loop.
  InstrumentationData instrumentation;
  static auto fields(auto& self) {
    return std::tie(self.status, self.reason, self.param, self.observation, self.metadata, self.empty_loop_ns,
                    self.instrumentation);
  }
};

/// From a worker to its supervisor.
struct Cleanup {
  std::vector<std::string> command;
  static auto fields(auto& self) { return std::tie(self.command); }
};

/// From the supervisor, once the worker and all its descendants have exited.
struct WorkerExit {
  std::int32_t wait_status = 0;
  std::string failed_cleanup;
  static auto fields(auto& self) { return std::tie(self.wait_status, self.failed_cleanup); }
};

/// From a worker at any time, with no response: an input whose credentials the host must redact.
struct SensitiveInput {
  std::string json;
  static auto fields(auto& self) { return std::tie(self.json); }
};

using Message = std::variant<Start, Slice, Probe, Finish, Catalog, Ready, SliceDone, ProbeResult, Report, Cleanup,
                             WorkerExit, SensitiveInput>;

}  // namespace host::protocol
