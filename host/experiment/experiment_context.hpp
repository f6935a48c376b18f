#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "experiment/input_scanner.hpp"
#include "experiment/observer.hpp"
#include "experiment/run_repository.hpp"
#include "experiment/scenario_registry.hpp"
#include "measure/context.hpp"
#include "measure/worker_process.hpp"

namespace host {

/// Owns what an experiment measures with: its temporary directory, the builds in it, and the workers' link to the user.
class ExperimentContext final : private WorkerMonitor {
 public:
  /// From here on, a signal throws Interrupted. The history is never an input of a scenario.
  ExperimentContext(Observer& observer, Redactor& redactor, const std::string& history_path);
  ExperimentContext(const ExperimentContext&) = delete;
  ExperimentContext& operator=(const ExperimentContext&) = delete;
  ~ExperimentContext() override { platform_.reset(); }  // Its last workers may still print.

  [[nodiscard]] ScenarioRegistry load(const std::vector<PluginSource>& plugins);
  [[nodiscard]] ScenarioRegistry load(const std::vector<LiveBuild>& builds);

  [[nodiscard]] ScenarioRegistry restore(RunRepository& repository, const std::vector<Build>& builds);
  /// Archives input files with a plugin. Call it before another variant is loaded, which may share the snapshot.
  void add_inputs(ScenarioRegistry& registry, const std::string& plugin, const std::vector<InputCopy>& copies);

  /// The builds as the history keeps them, with credentials hidden.
  [[nodiscard]] std::vector<Build> describe_builds(const ScenarioRegistry& registry) const;
  /// The bytes of a file of any build that was loaded or restored here.
  [[nodiscard]] std::string read_file_content(const Build& build, const BuildFile& file) const;
  /// A result for the job that has yet to be measured.
  [[nodiscard]] Result make_empty_result(const Job& job) const;

  [[nodiscard]] MeasurementContext& get_measurement_context() { return measurement_context_; }
  [[nodiscard]] const Workspace& get_workspace() const { return workspace_; }
  [[nodiscard]] WorkerMonitor& get_monitor() { return *this; }
  [[nodiscard]] InputScanner& get_input_scanner() { return input_scanner_; }
  [[nodiscard]] Redactor& get_redactor() { return redactor_; }
  [[nodiscard]] Observer& get_observer() { return observer_; }
  /// Called about ten times a second while a worker is slow.
  std::function<void()> on_waiting;

 private:
  void plugin_output(std::string_view lines) override;
  void waiting() override;
  void hide_credentials(const std::string& json) override;
  void add(ScenarioRegistry& registry, Snapshot snapshot);

  Observer& observer_;
  Redactor& redactor_;
  Workspace workspace_;
  std::unique_ptr<MeasurementPlatform> platform_;
  MeasurementContext measurement_context_;
  InputScanner input_scanner_;
  std::map<std::string, std::string> build_directories_;
  std::map<std::string, protocol::Catalog> catalogs_;  // By build and launch settings.
  std::size_t output_bytes_ = 0;
};

}  // namespace host
