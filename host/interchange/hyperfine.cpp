// hyperfine's --export-json: the unversioned format of 1.x, and schema 2.

#include <fmt/format.h>

#include <set>

#include "interchange/file.hpp"
#include "interchange/result_building.hpp"
#include "interchange/result_identity.hpp"
#include "interchange/tool_readers.hpp"

namespace host {
namespace {

/// One command's figures, from either format.
struct HyperfineCommand {
  std::string name;
  Value mean_s;
  Value user_s;
  Value system_s;
  std::vector<Value> times_s;
  std::vector<Value> memory_bytes;
  std::vector<Value> exit_codes;
  Value parameters = Value::map();
  std::vector<NamedValue> counters;
};

HyperfineCommand read_unversioned_command(const Value& entry) {
  HyperfineCommand command{.name = entry["command"].get_text_or_empty(),
                           .mean_s = entry.at("mean"),
                           .user_s = entry["user"],
                           .system_s = entry["system"],
                           .times_s = entry["times"].items,
                           .memory_bytes = entry["memory_usage_byte"].items,
                           .exit_codes = entry["exit_codes"].items,
                           .parameters = entry["parameters"]};
  // Before version 1.11 there was one parameter, with no name.
  if (entry["parameter"].is_scalar()) command.parameters.set("parameter", entry["parameter"]);
  return command;
}

/// Returns the member `field` of a measurement or a summary, whose unit must be `expected_unit`.
Value read_in_unit(const Value& quantity, std::string_view field, std::string_view expected_unit) {
  const std::string& unit = quantity["unit"].get_text_or_empty();
  if (!quantity.is_null() && unit != expected_unit)
    throw std::range_error(fmt::format(R"({} has the unit "{}"; expected "{}")", quantity.key, unit, expected_unit));
  return quantity[field];
}

HyperfineCommand read_versioned_command(const Value& entry) {
  const Value& summary = entry.at("summary");
  HyperfineCommand command{.name = entry[entry["name"].is_null() ? "command" : "name"].get_text_or_empty(),
                           .mean_s = read_in_unit(summary.at("time_wall_clock"), "mean", "second"),
                           .user_s = read_in_unit(summary["time_user"], "mean", "second"),
                           .system_s = read_in_unit(summary["time_system"], "mean", "second")};
  for (const Value& measurement : entry["measurements"].items) {
    command.times_s.push_back(read_in_unit(measurement["time_wall_clock"], "value", "second"));
    command.memory_bytes.push_back(read_in_unit(measurement["memory_peak_resident"], "value", "byte"));
    if (const Value* code = measurement.find("exit_code")) command.exit_codes.push_back(*code);
  }
  for (const Value& parameter : entry["parameters"].items) command.parameters.set(parameter.key, parameter["value"]);
  for (const Value& metric : summary.items) {
    if (metric["unit"].is_null())
      command.counters.push_back({metric.key == "cpu_cycles" ? "cycles" : metric.key, metric["mean"].number_or_nan()});
  }
  return command;
}

/// With --ignore-failure, hyperfine times a command that fails like any other.
std::string describe_failure(const HyperfineCommand& command) {
  for (const Value& code : command.exit_codes) {
    if (code.is_null()) return "the command was killed by a signal";
    if (code.spelling() != "0") return fmt::format("the command exited with status {}", code.spelling());
  }
  return "";
}

/// Each of hyperfine's runs is a process of its own, and so a round.
Result make_command_result(const HyperfineCommand& command) {
  if (const std::string failure = describe_failure(command); !failure.empty())
    return make_unmeasured_result(command.name, Status::error, failure);
  Result result = make_timed_result(command.name, read_figure(command.mean_s, "s", command.name));
  std::vector<double> times;
  for (const Value& time : command.times_s) times.push_back(read_figure(time, "s", command.name));
  split_into_processes(result, times);
  static constexpr double max_value = 0x1p62;  // Fits a signed 64-bit column.
  for (std::size_t i = 0; i < result.rounds.size(); ++i) {
    Round& round = result.rounds[i];
    const auto to_unsigned = [](double value) { return static_cast<std::uint64_t>(std::clamp(value, 0.0, max_value)); };
    if (result.rounds.size() == times.size() && round.operations > 0) round.latency.add(to_unsigned(round.time_ns));
    if (result.rounds.size() == command.memory_bytes.size())
      round.peak_memory_bytes = to_unsigned(command.memory_bytes[i].get_number_or(0));
  }
  add_duration(result, "user_time", command.user_s, "s");
  add_duration(result, "system_time", command.system_s, "s");
  for (const auto& [name, mean] : command.counters)
    add_metric(result, {name, "", Better::lower, MetricKind::info}, mean);
  return result;
}

/// Before version 1.21, a command's peak memory is the maximum over it and all earlier commands. Removes the figures
/// that only repeat `earlier_peak_bytes`, and updates that.
void remove_inherited_memory(HyperfineCommand& command, double& earlier_peak_bytes) {
  double peak_bytes = 0;
  for (const Value& bytes : command.memory_bytes) peak_bytes = std::max(peak_bytes, bytes.get_number_or(0));
  if (peak_bytes == earlier_peak_bytes) command.memory_bytes.clear();
  earlier_peak_bytes = std::max(earlier_peak_bytes, peak_bytes);
}

}  // namespace

std::optional<Run> read_hyperfine(const Value& document) {
  const Value& entries = document["results"];
  const Value& metadata = document["metadata"];
  const bool has_commands =
      entries.is_list() && (entries.items.empty() || entries.items.front().find("command") != nullptr);
  if (!has_commands && metadata.find("hyperfine_version") == nullptr) return std::nullopt;
  const Value& schema_version = document["schema_version"];
  require_schema_version("hyperfine", "schema_version", schema_version.spelling(), {"2"});

  Run run{{.name = "hyperfine", .started_ms = parse_date_ms(metadata["start_time"].get_text_or_empty()).value_or(0)}};
  run.environment.set("tool_version", metadata["hyperfine_version"]).set("os", metadata["platform"]["os"]);
  run.environment.set("architecture", metadata["platform"]["architecture"]);
  std::vector<Value> command_lines;
  double earlier_peak_bytes = 0;
  for (const Value& entry : entries.items) {
    HyperfineCommand command =
        schema_version.is_null() ? read_unversioned_command(entry) : read_versioned_command(entry);
    if (schema_version.is_null()) remove_inherited_memory(command, earlier_peak_bytes);
    Result& result = run.get_results().emplace_back(make_command_result(command));
    result.shape = Shape::trial;
    result.swept = parse_params(command.parameters);
    command_lines.push_back(entry["command"]);
  }
  distinguish_results(run.get_results(), "command", command_lines);
  std::set<std::string> variable_names;
  for (const Value& entry : entries.items) {
    for (const Value& variable : entry["environment"].items) variable_names.insert(variable.key);
  }
  for (const std::string& name : variable_names) {
    std::vector<Value> values;
    for (const Value& entry : entries.items) values.push_back(entry["environment"][name]);
    distinguish_results(run.get_results(), name, values);
  }
  return run;
}

}  // namespace host
