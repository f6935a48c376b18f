#pragma once
// The jobs to measure and their sampling settings.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/value.hpp"
#include "sample/observation.hpp"

namespace host {

/// An unset field is chosen adaptively for the scenario.
struct Sampling {
  std::optional<Nanoseconds> warmup_time;
  std::optional<std::uint64_t> warmup_count;
  std::optional<Nanoseconds> time;
  Nanoseconds timeout = std::chrono::seconds(60);
  std::optional<std::uint64_t> min_rounds;
  std::optional<std::uint64_t> trials;
  std::optional<std::uint64_t> iterations;
  bool interleave = true;  ///< Whether the variants' processes may run concurrently.
  bool counters = true;    ///< Whether an extra process collects counters, such as allocations.
};

/// What the command line says about measuring a whole suite.
struct SchedulingOptions {
  /// Bounds the whole. What the jobs' own budgets leave of it goes to unsettled comparisons.
  std::optional<Nanoseconds> max_time;
  bool measures_all = false;                   ///< Also the scenarios whose code is the same in both variants.
  std::optional<std::size_t> max_concurrency;  ///< The number of jobs that may be measured at once.
};

struct Load {
  struct Stage {
    double rate_per_s = 0;
    Nanoseconds duration{};
  };

  std::optional<std::uint32_t> users;
  std::optional<double> rate_per_s;  ///< Empty for a closed loop.
  Nanoseconds duration = std::chrono::seconds(5);
  std::vector<Stage> stages;   ///< Of a ramp. `rate_per_s` is then the first's, and `duration` their sum.
  bool searches_rate = false;  ///< `rate: max`.
};

/// A job's `sampling` and `load` as the user wrote them, which is how they are stored. Each is null if it is unset.
struct SamplingSource {
  Value sampling;
  Value load;
};

struct Param {
  std::string name;
  Value value;
  std::string directory;   ///< The base directory of a relative path in `value`.
  bool is_varied = false;  ///< The command line gave this variant its own value, with `--against-set` or `--vary`.
};

/// A scenario that a plugin registers.
struct ScenarioDescriptor {
  std::string name;
  std::string plugin;
  std::string description;
  Shape shape = Shape::loop;
  Names warnings;                ///< About its build settings.
  std::uint64_t iterations = 0;  ///< Per process, if the scenario fixes the count; otherwise 0.
};

/// One result to measure: a scenario with one combination of its swept parameters.
struct Job {
  std::string name;  ///< The descriptor's name, unless the config made a named copy.
  ScenarioDescriptor descriptor;
  Value swept = Value::map();
  std::vector<Param> params;  ///< Includes the swept parameters.
  Sampling sampling;
  Load load;
  SamplingSource sampling_source;
};

/// A swept value as it identifies a result. `1e6` and `1_000_000` are one number; `1.10` is text, unlike `1.1`.
[[nodiscard]] Value normalize_swept_value(const Value& value);

/// A result's name with its swept parameters: "index.lookup entries=1000". It identifies the result within a run.
[[nodiscard]] std::string format_result_label(const std::string& scenario, const Value& swept);

/// The subset of a config that the command line selects.
struct Selection {
  Names filters;
  int shard = 1;
  int shards = 1;
  Names in_other_shards;        ///< Labels.
  Names required_but_filtered;  ///< Labels.
  std::string batch;            ///< Distinguishes the shards of two runs of the same code.
  Names joined;                 ///< In a run that was joined from shards, each one's uuid; empty for a missing one.
  std::string among;            ///< The pattern of the scenarios that a ranking compares.

  [[nodiscard]] bool is_shard() const { return shards > 1 && joined.empty(); }

  /// Returns true if a filter or the shard, and not the config or the build, explains why a run lacks this result.
  [[nodiscard]] bool is_left_out(const std::string& scenario, const std::string& label) const;
  [[nodiscard]] bool is_filtered_out(const std::string& scenario, const std::string& label) const;
};

}  // namespace host
