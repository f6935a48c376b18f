#include <fmt/format.h>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "experiment/cause_profiling.hpp"
#include "experiment/inspect.hpp"
#include "report/explanation_report.hpp"

namespace host::cli {
namespace {

/// Returns the run's baseline as a run of its own.
Run extract_baseline(const Run& run) {
  const Variant* baseline = run.find_baseline();
  if (baseline == nullptr) {
    throw InputError(fmt::format("{} has no baseline; name another run with --against, or use `bench-host profile`",
                                 run.get_description()));
  }
  Run base = run;
  base.variants = {*baseline};
  return base;
}

/// Returns the only result that both runs have, or else the only one that regressed.
const ComparedResult& select_explained_result(const Evaluation& evaluation) {
  std::vector<const ComparedResult*> common;
  std::vector<const ComparedResult*> regressed;
  for (const ComparedResult& compared : evaluation.comparison->results) {
    const Verdict verdict = compared.get_verdict();
    if (verdict != Verdict::added && verdict != Verdict::removed) common.push_back(&compared);
    if (verdict == Verdict::regressed) regressed.push_back(&compared);
  }
  if (common.empty()) throw InputError("no selected scenario was measured in both the run and its baseline");
  const auto& candidates = regressed.empty() ? common : regressed;
  if (candidates.size() == 1) return *candidates.front();
  throw InputError(fmt::format("this selects {}; choose one, as with --filter {}",
                               format_count(candidates.size(), regressed.empty() ? "scenario" : "regression"),
                               quote_for_shell(candidates.front()->result->get_label())));
}

int execute_explain(const Invocation& invocation) {
  constexpr std::int64_t default_function_count = 10;
  constexpr std::int64_t max_function_count = 100'000;
  const auto time = invocation.get_value("time");
  const auto top = invocation.get_value("top");
  ExplanationOptions options{
      time ? read_duration(*time) : std::chrono::seconds(1),
      static_cast<std::size_t>(top ? read_count(*top, 1, max_function_count) : default_function_count),
      !invocation.has_option("against")};
  if (options.duration.count() <= 0) reject(*time, "must be longer than 0");
  const Output output(invocation);

  RunRepository repository(get_history_path(invocation));
  Run run = repository.load_measurement(invocation.operands.empty() ? "latest" : invocation.operands.front());
  Run base = options.is_paired ? extract_baseline(run)
                               : repository
                                     .load_baseline(invocation.get_text("against"),
                                                    make_baseline_query(run, "", invocation.get_all("filter")))
                                     .run;
  apply_filters(invocation, {&run, &base});
  const Evaluation evaluation = options.is_paired ? evaluate(run, run.policy) : evaluate_against(base, run, run.policy);
  const ComparedResult& compared = select_explained_result(evaluation);
  const std::string label = compared.result->get_label();
  options.base_time_ns = find_base_time_ns(compared);
  for (Run* each : {&run, &base})
    std::erase_if(each->get_results(), [&label](const Result& result) { return result.get_label() != label; });

  ProgressDisplay display;
  ExperimentContext context(display, invocation.redactor, get_history_path(invocation));
  Explanation explanation = explain_result(base, run, options, repository, context);
  explanation.context = fmt::format("{} against {}", run.get_description(),
                                    options.is_paired ? base.variants.front().description : base.get_description());
  output.write(make_explanation_report(explanation));
  return 0;
}

}  // namespace

Command make_explain_command() {
  return {
      .name = "explain",
      .operands = "[RUN]",
      .max_operands = 1,
      .summary = "Show where a recorded comparison's added time and allocations went (default: latest)",
      .options = {make_filter_options(),
                  {{"against", "RUN", "Compare with this recorded run, in place of the run's own baseline"},
                   {"time", "DURATION", "How long each side is sampled (default: 1s)"},
                   {"top", "N", "How many functions to show (default: 10)"}},
                  make_output_options(),
                  make_history_options()},
      .examples = {{"--filter index.lookup", "Explain a regression of the latest run"},
                   {"44 --against 31 --filter index.lookup", "Explain the difference between two plain runs"}},
      .action = execute_explain,
  };
}

}  // namespace host::cli
