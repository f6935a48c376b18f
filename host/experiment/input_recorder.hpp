#pragma once
// Records what a run's results depend on, so that the run can be a baseline after those files have changed.

#include <map>
#include <vector>

#include "experiment/experiment_context.hpp"
#include "experiment/input_scanner.hpp"

namespace host {

/// Adds the files that the jobs' parameters name to their plugins' snapshots, as far as the size limits allow.
/// Call it before another variant is loaded, which may share a snapshot.
void archive_inputs(std::vector<Job> jobs, ScenarioRegistry& registry, ExperimentContext& context);

class InputRecorder {
 public:
  explicit InputRecorder(InputScanner& scanner) : scanner_(scanner) {}

  /// Records the files that the job names. `result` must stay at its address.
  void add_result(Result& result, Job job, const Build& build);
  /// Records the files that the last round used. Ignores a result that was not added.
  void record_round(const Result& result);
  /// Marks the files that were modified during the run.
  void mark_outputs();

 private:
  struct TrackedResult {
    Result* result = nullptr;
    Names paths;  ///< The absolute path of each of its inputs.
    Names named_paths;
  };

  void add_input(TrackedResult& tracked, const InputReference& reference);

  InputScanner& scanner_;
  std::map<const Result*, TrackedResult> results_;
};

}  // namespace host
