#include "builder/repository.hpp"
#include "cli/build_options.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "experiment/diff_planning.hpp"

namespace host::cli {
namespace {

int execute_diff(const Invocation& invocation) {
  const std::filesystem::path root = find_repository_root();
  const DiffRequest request = read_diff_request(invocation, root);
  const Output output(invocation);
  const CacheEntry cache(root);
  ProgressDisplay display;
  ExperimentContext context(display, invocation.redactor, request.run.history_path);
  ExperimentPlan plan = plan_diff(request, root, cache, context);
  cache.enforce_size_limit();
  const auto [run, interruption] = run_experiment(std::move(plan), context);
  display.clear();
  return write_outcome(output, evaluate(run, run.policy), Scope::run, interruption);
}

}  // namespace

Command make_diff_command() {
  return {
      .name = "diff",
      .operands = "[REV [REV]]",
      .max_operands = 2,
      .summary = "Build two revisions of this repository, and compare their benchmarks",
      .options = {make_build_options(),
                  {{"label", "TEXT", "Name the run; prune keeps labelled runs"}},
                  make_selection_options(),
                  make_gate_options(),
                  make_evaluation_output_options(),
                  make_history_options()},
      .examples = {{"", "Compare the working tree with HEAD"},
                   {"main", "Compare the working tree with its merge base with main"},
                   {"v1.2 v1.3 --filter 'BM_Parse*'", "Compare some benchmarks of two releases"}},
      .action = execute_diff,
  };
}

}  // namespace host::cli
