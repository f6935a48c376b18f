#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "experiment/run_planning.hpp"

namespace host::cli {
namespace {

int execute_run(const Invocation& invocation) {
  const RunRequest request = read_recording_request(invocation);
  const Output output(invocation);
  ProgressDisplay display;
  ExperimentContext context(display, invocation.redactor, request.history_path);
  const auto [run, interruption] = run_experiment(plan_run(request, context, Recording::on), context);
  display.clear();
  const Evaluation evaluation = RunRepository(request.history_path).add_bisect_range(evaluate(run, run.policy));
  return write_outcome(output, evaluation, Scope::run, interruption);
}

}  // namespace

Command make_run_command() {
  return {
      .name = "run",
      .operands = "CONFIG.yaml|PLUGIN.so...",
      .min_operands = 1,
      .max_operands = unlimited_count,
      .summary = "Measure scenarios and record the run",
      .options = {make_selection_options(),
                  {{"label", "TEXT", "Name the run; prune keeps labelled runs"},
                   {"against", "RUN|PLUGIN.so|DIR", "Measure this baseline beside the new build, and compare them"},
                   {"against-set", "NAME=VALUE", "The baseline is the same build with this parameter value", true}},
                  make_gate_options(),
                  make_evaluation_output_options(),
                  make_history_options()},
      .examples = {{"configs/nightly.yaml --label v1.2", "Record a run"},
                   {"configs/nightly.yaml --against v1.2", "Gate today's build on the one that was recorded then"},
                   {"lookup.so --against old/lookup.so --threshold 0%", "Is there any difference between two builds?"},
                   {"velocity --against-set store=scan", "Compare two settings of a bundled plugin"}},
      .action = execute_run,
  };
}

}  // namespace host::cli
