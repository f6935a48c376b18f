#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "config/config.hpp"
#include "experiment/config_validation.hpp"
#include "experiment/known_comparisons.hpp"
#include "experiment/remeasure_planning.hpp"

namespace host::cli {
namespace {

int execute_compare(const Invocation& invocation) {
  const GateOptions gate = read_gate_options(invocation);
  const SchedulingOptions scheduling = read_scheduling_options(invocation);
  for (const std::string name : {"max-time", "measure-all", "jobs"}) {
    if (invocation.has_option(name) && !invocation.has_option("remeasure"))
      throw InputError("--" + name + " needs --remeasure: a stored comparison measures nothing");
  }
  const Output output(invocation);
  const auto config = invocation.has_option("config")
                          ? std::optional(load_config({invocation.get_text("config")}, invocation.redactor))
                          : std::nullopt;

  RunRepository repository(get_history_path(invocation));
  const std::string config_name = config ? config->name : "";
  Run current = repository.load_measurement(invocation.operands[1], config_name);
  ResolvedBaseline base = repository.load_baseline(
      invocation.operands[0], make_baseline_query(current, config_name, invocation.get_all("filter")));
  if (config) check_config_applies(*config, base.run, current);
  apply_filters(invocation, {&base.run, &current});
  const Policy policy = apply_gate_overrides(config ? config->policy : current.policy, gate.threshold, gate.strict);
  const auto write_evaluation = [&](Evaluation evaluation, const std::exception_ptr& interruption) {
    Names& notes = evaluation.comparison->notes;
    notes.insert(notes.begin(), base.notes.begin(), base.notes.end());
    return write_outcome(output, repository.add_bisect_range(std::move(evaluation)), Scope::comparison_only,
                         interruption);
  };
  if (!invocation.has_option("remeasure")) {
    const KnownComparisons paired = find_paired_comparisons(base.run, current, policy, repository);
    assign_known_causes(current, paired, repository);
    return write_evaluation(evaluate_against(base.run, current, policy, paired), nullptr);
  }

  const KnownComparisons known =
      scheduling.measures_all ? KnownComparisons{} : find_settled_comparisons(base.run, current, policy, repository);
  assign_known_causes(current, known, repository);
  ProgressDisplay display;
  ExperimentContext context(display, invocation.redactor, get_history_path(invocation));
  const auto [run, interruption] =
      run_experiment(plan_remeasurement(base.run, current, policy, scheduling, repository, context, known), context);
  display.clear();
  return write_evaluation(evaluate(run, policy, known), interruption);
}

}  // namespace

Command make_compare_command() {
  return {
      .name = "compare",
      .operands = "BASE NEW",
      .min_operands = 2,
      .max_operands = 2,
      .summary = "Compare two recorded runs",
      .options = {{{"remeasure", "",
                    "Measure the two archived builds side by side, for the results that are not settled"},
                   {"config", "FILE", "Apply this config's policy instead of the new run's"}},
                  make_filter_options(),
                  make_gate_options(),
                  make_evaluation_output_options(),
                  make_history_options()},
      .examples = {{"latest~1 latest", "Use the stored rounds; do not measure"},
                   {"v1.2 HEAD --remeasure",
                    "A labelled run against the current commit's, unaffected by machine drift"}},
      .action = execute_compare,
  };
}

}  // namespace host::cli
