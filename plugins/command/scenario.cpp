#include <algorithm>
#include <bench/bench.hpp>
#include <filesystem>
#include <random>

#include "command/case_file.hpp"
#include "command/execution.hpp"
#include "command/report.hpp"
#include "launch/command_line.hpp"
#include "launch/settings.hpp"

namespace command {
namespace {

namespace fs = std::filesystem;

/// Copies the workspace for this trial; returns the copy.
std::string copy_workspace(const bench::Value& setting, const launch::StringMap& values, const std::string& scratch) {
  const fs::path source = fs::path(setting.directory()) / launch::expand_setting(setting, values);
  if (!fs::is_directory(source)) setting.reject("must name a directory");
  std::string copy = scratch + "/workspace";
  fs::copy(source, copy, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  return copy;
}

/// All variants select the same case in a round.
void select_case(const bench::Value& setting, bench::Trial& trial, launch::LaunchEnvironment& launch_environment) {
  const CaseFile cases = launch::attribute_errors(setting, [&] { return CaseFile(setting.path()); });
  trial.cases(cases.size());
  trial.fact("cases_digest", cases.get_digest());
  const Case selected = cases.read_case(trial.round() % cases.size());
  trial.hide_credentials(selected.json);
  launch_environment.placeholder_values.insert(selected.fields.begin(), selected.fields.end());
  launch_environment.variables["BENCH_CASE"] = selected.json;
  trial.receipt("case", selected.name);
}

launch::LaunchEnvironment make_launch_environment(bench::Trial& trial) {
  std::random_device random;
  const std::string id =
      std::to_string(trial.round() + 1) + "-" + std::to_string(std::uint64_t{random()} << 32 | random());
  const std::string scratch = trial.scratch_dir();
  launch::LaunchEnvironment launch_environment{
      .placeholder_values = {{"id", id}, {"scratch", scratch}, {"files", trial.files_dir()}},
      .variables = {{"BENCH_TRIAL_ID", id}, {"BENCH_REPORT", scratch + "/report.json"}},
      .uses_shell = trial.param("shell", false)};
  if (const bench::Value cases = trial.param("cases")) select_case(cases, trial, launch_environment);
  if (const bench::Value workspace = trial.param("workspace")) {
    launch_environment.working_directory = copy_workspace(workspace, launch_environment.placeholder_values, scratch);
    launch_environment.placeholder_values["workspace"] = launch_environment.variables["BENCH_WORKSPACE"] =
        launch_environment.working_directory;
  }
  const bench::Value variables = trial.param("env");
  if (variables && !variables.is_map()) variables.reject("must be a map");
  for (const bench::Value variable : variables)
    launch_environment.variables[variable.key()] =
        launch::expand_setting(variable, launch_environment.placeholder_values);
  return launch_environment;
}

/// The host runs the command, so that it also runs after a crash or a timeout.
void register_cleanup(bench::Trial& trial, const bench::Value& setting,
                      const launch::LaunchEnvironment& launch_environment) {
  const process::Command cleanup = launch::read_command(setting, launch_environment).command;
  std::vector<std::string> arguments{"env", "--chdir=" + cleanup.working_directory};
  for (const auto& [name, value] : launch_environment.variables) arguments.push_back(name + "=" + value);
  arguments.insert(arguments.end(),
                   {"/bin/sh", "-c", "exec \"$@\"", "sh"});  // env would take a path with = in it for a variable.
  arguments.insert(arguments.end(), cleanup.arguments.begin(), cleanup.arguments.end());
  trial.cleanup(arguments);
}

/// Returns an empty list if any status is accepted.
std::vector<int> read_expected_statuses(const bench::Value& setting) {
  if (!setting) return {0};
  std::vector<int> statuses;
  if (setting.is_text() && setting.as<std::string>() == "any") return statuses;
  for (const bench::Value& status : launch::list_items(setting)) statuses.push_back(status.as<int>());
  return statuses;
}

std::string describe_exit(const ExecutionResult& execution) {
  return "status " + std::to_string(execution.status) +
         (execution.error_tail.empty() ? "" : ": " + execution.error_tail);
}

void run_trial(bench::Trial& trial) {
  const bench::Value run = trial.param("run");
  if (!run) trial.skip("set the parameter `run` to a command");
  const launch::LaunchEnvironment launch_environment = make_launch_environment(trial);
  const std::string scratch = trial.scratch_dir();
  const std::vector<int> expected = read_expected_statuses(trial.param("status"));
  const bench::Value prepare = trial.param("prepare");
  const bench::Value verify = trial.param("verify");
  const bool keeps_receipt = trial.param("receipts", verify || launch_environment.variables.contains("BENCH_CASE"));
  if (const bench::Value cleanup = trial.param("cleanup")) register_cleanup(trial, cleanup, launch_environment);

  if (prepare) {
    const ExecutionResult prepared =
        execute_command(launch::read_command(prepare, launch_environment).command, scratch);
    trial.require(prepared.status == 0, "prepare succeeds", describe_exit(prepared));
  }
  const launch::CommandLine line = launch::read_command(run, launch_environment);
  if (!line.is_archived) trial.unarchived("the program " + line.command.arguments.front());
  trial.start();  // Counters and profiles cover only this part.
  const ExecutionResult execution = execute_command(line.command, scratch);
  trial.stop();
  trial.took(execution.wall_time);
  trial.metric("cpu_time", execution.cpu_time.count(), "ns");
  trial.metric("peak_memory", execution.peak_memory_bytes, "B");
  const bool is_expected_status = expected.empty() || std::ranges::find(expected, execution.status) != expected.end();
  trial.check(is_expected_status, "the exit status is as expected", describe_exit(execution));
  try {
    record_report(launch_environment.variables.at("BENCH_REPORT"), execution.started_ns, trial);
  } catch (const textio::InvalidInput& error) {
    trial.check(false, "its report can be read", error.what());
  }

  if (keeps_receipt || !is_expected_status) {
    trial.receipt("id", launch_environment.placeholder_values.at("id"));
    trial.receipt("status", std::to_string(execution.status));
    trial.receipt("stdout", execution.output_tail);
    trial.receipt("stderr", execution.error_tail);
  }
  if (!verify) return;
  const ExecutionResult verified = execute_command(launch::read_command(verify, launch_environment).command, scratch);
  constexpr double min_verified_share = 0.5;
  trial.default_minimum("verified", min_verified_share);
  trial.outcome("verified", verified.status == 0);
  trial.receipt("verify", describe_exit(verified) + (verified.output_tail.empty() ? "" : "\n" + verified.output_tail));
}

}  // namespace
}  // namespace command

BENCH_TRIAL("command", trial, "Runs the command `run` once per trial; docs/systems.md lists its parameters") {
  command::run_trial(trial);
}
