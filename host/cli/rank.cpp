#include <filesystem>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "experiment/ranking_planning.hpp"

namespace host::cli {
namespace {

bool is_config_path(const std::string& operand) {
  return contains({".yaml", ".yml"}, to_lower_case(std::filesystem::path(operand).extension().string()));
}

ExperimentPlan plan_ranking(const Invocation& invocation, RunRequest request, ExperimentContext& context) {
  if (invocation.has_option("vary") && invocation.has_option("among"))
    throw InputError("rank takes --vary or --among, not both");
  const Names configs = invocation.get_all("config");
  request.sources.insert(request.sources.begin(), configs.begin(), configs.end());
  if (invocation.has_option("vary")) return plan_parameter_ranking(request, invocation.get_text("vary"), context);
  if (invocation.has_option("among")) return plan_scenario_ranking(request, invocation.get_text("among"), context);

  request.sources = configs;
  Names builds;
  for (const std::string& operand : invocation.operands)
    (is_config_path(operand) ? request.sources : builds).push_back(operand);
  if (builds.size() < 2)
    throw InputError(fmt::format("rank requires at least 2 builds, or --vary or --among; received {}",
                                 format_count(builds.size(), "build")));
  return plan_build_ranking(request, builds, context);
}

int execute_rank(const Invocation& invocation) {
  const RunRequest request = read_recording_request(invocation);
  const Output output(invocation);
  ProgressDisplay display;
  ExperimentContext context(display, invocation.redactor, request.history_path);
  const auto [run, interruption] = run_experiment(plan_ranking(invocation, request, context), context);
  display.clear();
  return write_outcome(output, evaluate(run, run.policy), Scope::run, interruption);
}

}  // namespace

Command make_rank_command() {
  return {
      .name = "rank",
      .operands = "BUILD...|CONFIG.yaml",
      .min_operands = 1,
      .max_operands = unlimited_count,
      .summary = "Rank builds, parameter values or scenarios by their time, and record the ranking",
      .options = {{{"vary", "NAME=A,B,...", "Rank these values of one parameter"},
                   {"among", "GLOB", "Rank the scenarios that match against each other"},
                   {"config", "FILE", "Run this config's scenarios on each build"}},
                  make_single_scenario_options(),
                  {{"threshold", "PERCENT", "Entries within this of each other share a rank (default: 5%)"},
                   {"max-time", "DURATION", "Limit the measuring time; unused time goes to undecided rankings"},
                   {"measure-all", "", "Has no effect: a ranking measures every entry"},
                   {"jobs", "N", "Measure up to N single-threaded scenarios at once (default: one for each core)"},
                   {"label", "TEXT", "Name the ranking; prune keeps labelled runs"}},
                  make_output_options(),
                  make_history_options()},
      .examples = {{"gcc/lookup.so clang/lookup.so v1.2", "Two plugins and a recorded run"},
                   {"velocity --vary store=indexed,scan,sqlite", "Three values of a bundled plugin's parameter"},
                   {"bench.yaml --among 'map/*'", "Scenarios against each other, at equal swept values"}},
      .action = execute_rank,
  };
}

}  // namespace host::cli
