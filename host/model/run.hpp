#pragma once
// A run as it is recorded: raw rounds, from which every summary and verdict is derived on reading.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/launch_settings.hpp"
#include "model/plan.hpp"
#include "model/policy.hpp"
#include "sample/observation.hpp"

namespace host {

/// Layouts cycle through this many offsets of the code within a cache line: the layout's number modulo this count.
inline constexpr std::size_t layout_offset_count = 4;

/// One process's observation, with the machine state that the host recorded.
struct Round : Observation {
  std::int64_t started_ms = 0;  ///< Since the epoch.
  double reference_ns = 0;      ///< The duration of the fixed reference workload; 0 if unknown.
  double busy_share = 0;        ///< Other runnable tasks per CPU.
  std::uint32_t layout = 0;     ///< The number of its code layout, from 1; 0 if the code ran as it was linked.
  /// The time per operation in a sample of the counted slices, if the round was interleaved. Equal indices in the
  /// rounds of one number were adjacent in time.
  std::vector<double> slice_times_ns;
};

/// `failed` is derived from checks and budgets, and never recorded.
enum class Status : std::uint8_t { ok, failed, error, skipped, incomplete };

/// A file or directory outside the snapshot that a result depends on.
struct InputFile {
  enum class Source : std::uint8_t {
    parameter,  ///< A parameter's whole value, which can be replaced by the path of an archived copy.
    argument,   ///< One word of a parameter or of a plugin's environment variable.
    process,    ///< A program, library or argument that the scenario's process used.
  };

  Source source = Source::parameter;
  std::string setting;     ///< The parameter or variable that names it; empty for `process`.
  std::string path;        ///< As written there; absolute for `process`.
  std::string digest;      ///< Empty if it could not be read.
  bool is_output = false;  ///< It was modified during the run.
};

/// Digests of what a result depends on. Each is empty if it is unknown or in doubt.
struct Fingerprint {
  std::string settings;   ///< The scenario's name, parameters, environment and input files.
  std::string build;      ///< Every file of the build.
  std::string code;       ///< The machine code that it executed and the data that this refers to, wherever they were.
  std::string placement;  ///< The addresses of that code and data, in the files that have no layouts.
  Names setting_parts;    ///< What `settings` is the digest of. It is not stored.

  [[nodiscard]] bool has_same_code(const Fingerprint& other) const {
    return !settings.empty() && settings == other.settings && !code.empty() && code == other.code;
  }
  [[nodiscard]] bool has_same_build(const Fingerprint& other) const {
    return !settings.empty() && settings == other.settings && build == other.build;
  }
};

struct Cause;

struct Result {
  std::int64_t id = 0;  ///< In the history; 0 until it is stored.
  std::string scenario;
  Value swept = Value::map();
  std::string plugin;
  Shape shape = Shape::loop;
  std::string recipe;  ///< YAML from which the job can be measured again.
  Status status = Status::incomplete;
  std::string message;  ///< Why it is an error, skipped or incomplete.
  Names warnings;
  ScenarioMetadata metadata;
  std::vector<NamedValue> counters;  ///< Per operation, from a process of their own.
  std::vector<Round> rounds;         ///< In time order. The variants' rounds of one number were measured together.
  int shard = 0;                     ///< In a joined run, the number of the shard that measured it.
  bool has_fixed_count = false;      ///< The number of rounds was fixed before any was measured.
  bool is_truncated = false;         ///< `--max-time` ended its sampling before a verdict or its sampling budget did.
  std::optional<std::vector<InputFile>> inputs;  ///< Absent if the version that recorded it tracked none.
  Fingerprint fingerprint;
  std::shared_ptr<const Cause> cause;  ///< Null unless it regressed in a paired comparison, and was profiled.
  /// Sampling ended early because the variants run the same code, so its values are rough.
  bool is_screened = false;
  Nanoseconds wall_time{};   ///< What measuring it took, for all variants together.
  Nanoseconds setup_time{};  ///< The part of `wall_time` that went to starting its processes.

  [[nodiscard]] std::string get_label() const { return format_result_label(scenario, swept); }
  [[nodiscard]] bool has_failed_check() const { return !std::ranges::all_of(metadata.checks, &Check::passed); }

  /// Returns the number of cases that a trial's rounds cycle through, if it has declared one.
  [[nodiscard]] std::optional<std::uint64_t> get_case_count() const;
};

struct BuildFile {
  std::string path;    ///< Relative to the build's directory.
  std::string digest;  ///< SHA-256 of the content, in hex.
  bool executable = false;
};

/// A plugin with its declared files and its libraries, as they were when the run began.
struct Build {
  std::string name;
  std::string source_path;
  std::string compiler;
  std::string flags;
  std::string digest;  ///< Of `files`.
  std::vector<BuildFile> files;
  LaunchSettings launch;
};

enum class VariantRole : std::uint8_t {
  candidate,  ///< The build that the gate evaluates. It is a run's first variant.
  baseline,   ///< The variant that the candidate is compared with.
  entry,      ///< One of the variants of a ranking.
};

/// Where a variant came from.
struct VariantSource {
  std::string description;  ///< Its name in reports; empty for a candidate.
  std::int64_t run_id = 0;  ///< 0 unless it is a recorded run.
  std::string uuid;         ///< Of that run.
  std::string label;
  std::string commit;
  bool is_dirty = false;         ///< That run had uncommitted changes, so its commit does not identify its code.
  bool is_label_reused = false;  ///< An earlier run of other code has the same label.
  Names varied_params;           ///< Those that `--against-set` or `--vary` changed.
  Names notes;                   ///< Sentences that say how it was selected.
};

/// One version of the code and its settings, with what was measured on it.
struct Variant : VariantSource {
  VariantRole role = VariantRole::candidate;
  std::vector<Build> builds;  ///< Empty if another tool measured the variant.
  std::vector<Result> results;
};

/// A ranking's kind says in what its entries differ.
enum class RunKind : std::uint8_t { measurement, build_ranking, parameter_ranking, scenario_ranking };

enum class RunStatus : std::uint8_t { running, complete, interrupted };

/// The fields that a list of runs shows.
struct RunHeader {
  std::int64_t id = 0;
  std::string uuid;  ///< Identifies the run across histories.
  std::string name;  ///< The config's name.
  std::string label;
  RunStatus status = RunStatus::running;
  std::optional<bool> passed;
  std::int64_t started_ms = 0;
  std::optional<std::int64_t> finished_ms;
  std::string command;
  std::string commit;
  bool dirty = false;
  std::string version;  ///< Of bench-host.
  std::string file;     ///< The source file, if the run is not in the history; `id` is then 0.
  RunKind kind = RunKind::measurement;

  [[nodiscard]] bool is_ranking() const { return kind != RunKind::measurement; }

  /// Returns the argument that names this run on a command line.
  [[nodiscard]] std::string get_reference() const { return file.empty() ? std::to_string(id) : quote_for_shell(file); }
  [[nodiscard]] std::string get_description() const { return file.empty() ? "run " + std::to_string(id) : file; }
};

/// The fields of a run's environment that decide whether its stored timings are comparable with another run's.
/// A field that the run did not record is empty.
struct MachineKind {
  std::string cpu;
  std::string cpu_id;      ///< Vendor, family and model numbers, which identify the CPU's generation.
  std::string core_count;  ///< As recorded; other tools' files may hold any scalar.
  std::string architecture;
};

struct Run : RunHeader {
  std::vector<Variant> variants{1};  ///< Never empty.
  std::string config;                ///< YAML, with variables resolved and secrets hidden.
  Policy policy;
  Selection selection;
  Value environment = Value::map();
  bool is_label_reused = false;  ///< In its history, an earlier run of other code has the same label.

  /// These return the parts of the first variant, which is the candidate unless the run is a ranking.
  [[nodiscard]] std::vector<Result>& get_results() { return variants.front().results; }
  [[nodiscard]] const std::vector<Result>& get_results() const { return variants.front().results; }
  [[nodiscard]] std::vector<Build>& get_builds() { return variants.front().builds; }
  [[nodiscard]] const std::vector<Build>& get_builds() const { return variants.front().builds; }

  /// Returns null if no variant has the role `baseline`.
  [[nodiscard]] Variant* find_baseline();
  [[nodiscard]] const Variant* find_baseline() const;

  [[nodiscard]] MachineKind get_machine_kind() const;

  /// Returns true if another tool measured it.
  [[nodiscard]] bool is_imported() const { return !environment["tool"].is_null(); }
};

/// Returns the source of a variant that represents `run`.
[[nodiscard]] VariantSource describe_recorded_variant(const Run& run);

/// Returns the builds of every variant.
[[nodiscard]] std::vector<Build> list_all_builds(const Run& run);

[[nodiscard]] std::string_view get_host_version();

}  // namespace host
