#include <fmt/format.h>

#include "builder/repository.hpp"
#include "cli/build_options.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "experiment/bisection_search.hpp"
#include "experiment/remeasure_planning.hpp"
#include "platform/git.hpp"
#include "platform/git_graph.hpp"
#include "report/history_reports.hpp"

namespace host::cli {
namespace {

void retain_results(const Names& labels, Run& run) {
  std::erase_if(run.get_results(), [&labels](const Result& result) { return !contains(labels, result.get_label()); });
}

Probe measure_probe(ExperimentPlan plan, ExperimentContext& context, ProgressDisplay& display) {
  const ExperimentResult result = run_experiment(std::move(plan), context);
  display.clear();
  if (result.interruption) std::rethrow_exception(result.interruption);
  return make_probe(evaluate(result.run, result.run.policy));
}

/// Returns std::nullopt if `operand` names no usable run, but a revision that can be built instead.
std::optional<Run> load_unless_revision(const std::string& operand, const std::function<Run()>& load) try {
  return load();
} catch (const InputError&) {
  if (resolve_revision(operand).empty()) throw;
  return std::nullopt;
}

Bisection search_runs(const Invocation& invocation, RunRepository& repository, Run& good, Run& bad) {
  if (good.id == 0 || bad.id == 0)
    throw InputError("bisect searches the history, so GOOD and BAD must be in it; `bench-host import` adds a file");
  std::vector<RunHeader> between = list_bisection_runs(repository, good, bad);
  apply_filters(invocation, {&good, &bad});
  const Policy policy = apply_gate_overrides(bad.policy, read_gate_options(invocation).threshold, false);
  const SchedulingOptions scheduling = read_scheduling_options(invocation);

  ProgressDisplay display;
  const auto compare = [&](const Run& base, const Run& run) {
    ExperimentContext context(display, invocation.redactor, get_history_path(invocation));
    ExperimentPlan plan = plan_remeasurement(base, run, policy, scheduling, repository, context);
    plan.profiles_regressions = false;
    return measure_probe(std::move(plan), context, display);
  };
  const auto measure = [&](const RunHeader& header, const Names& labels) -> Probe {
    fmt::print(stderr, "Measuring run {} beside run {}\n", header.id, good.id);
    if (labels.empty()) return compare(good, bad);
    Run run = repository.load(std::to_string(header.id));
    run.selection = {};  // A result that the run excluded must not count as good.
    retain_results(labels, run);
    retain_results(labels, good);
    try {
      return compare(good, run);
    } catch (const InputError& error) {
      return {.run = header, .message = invocation.redactor(error.what())};
    }
  };
  return bisect(good, std::move(between), bad, measure);
}

/// Compares the two runs at which a search has ended, for the cause.
Probe compare_bounding_runs(const Invocation& invocation, RunRepository& repository, const Bisection& search,
                            const Policy& policy) try {
  const auto& [last_good, first] = *search.bounds;
  fmt::print(stderr, "Profiling run {} beside run {}\n", first.run.id, last_good.id);
  Run base = repository.load(std::to_string(last_good.id));
  Run run = repository.load(std::to_string(first.run.id));
  run.selection = {};
  for (Run* each : {&base, &run}) retain_results({first.label}, *each);
  ProgressDisplay display;
  ExperimentContext context(display, invocation.redactor, get_history_path(invocation));
  return measure_probe(
      plan_remeasurement(base, run, apply_gate_overrides(policy, read_gate_options(invocation).threshold, false),
                         read_scheduling_options(invocation), repository, context),
      context, display);
} catch (const InputError& error) {
  return {.run = search.bounds->second.run, .message = invocation.redactor(error.what())};
}

CommitBisection search_commits(const Invocation& invocation, const std::string& good, const std::string& bad,
                               const Names& regressed_labels) {
  const std::filesystem::path root = find_repository_root();
  const CacheEntry cache(root);
  ProgressDisplay display;
  const auto compare = [&](const std::string& base, const std::string& commit, const Names& labels) -> Probe {
    display.clear();
    fmt::print(stderr, "Building and measuring commit {:.7} beside commit {:.7}\n", commit, base);
    DiffRequest request = read_diff_request(invocation, root);
    request.revisions = {base, commit};
    if (!labels.empty()) request.run.selection.filters = labels;
    ExperimentContext context(display, invocation.redactor, request.run.history_path);
    try {
      ExperimentPlan plan = plan_diff(request, root, cache, context);
      plan.history_path.reset();
      // The search ends at a commit's comparison with its parent.
      plan.profiles_regressions = contains(list_parent_commits(commit), base);
      cache.enforce_size_limit();
      return measure_probe(std::move(plan), context, display);
    } catch (const InputError& error) {
      throw InputError(invocation.redactor(error.what()));
    }
  };
  return bisect_commits(good, bad, regressed_labels, compare);
}

std::string resolve_run_commit(const RunHeader& run) {
  std::string commit = is_commit_hash(run.commit) ? resolve_revision(run.commit) : "";
  if (commit.empty())
    throw InputError(fmt::format("cannot build {}: it has no commit of this repository", run.get_description()));
  return commit;
}

int execute_bisect(const Invocation& invocation) {
  const bool is_strict = read_gate_options(invocation).strict;
  const Output output(invocation);
  const Names& operands = invocation.operands;
  RunRepository repository(get_history_path(invocation));
  std::optional<Run> bad = load_unless_revision(operands[1], [&] {
    const std::int64_t id =
        operands[1] == "latest" ? find_last_run_on_branch(repository, invocation.get_text("branch")) : 0;
    return repository.load_measurement(id != 0 ? std::to_string(id) : operands[1]);
  });
  std::optional<Run> good = load_unless_revision(operands[0], [&] {
    if (!bad) return repository.load_measurement(operands[0]);
    ResolvedBaseline resolved =
        repository.load_baseline(operands[0], make_baseline_query(*bad, bad->name, invocation.get_all("filter")));
    for (const std::string& note : resolved.notes) fmt::print(stderr, "{}\n", escape_control_characters(note));
    return std::move(resolved.run);
  });

  BisectionResult result;
  // Another tool's run has a commit to build, but no archived code.
  const bool should_build = invocation.has_option("build");
  if (!good || !bad || (should_build && (good->is_imported() || bad->is_imported()))) {
    result.commits = search_commits(invocation, good ? resolve_run_commit(*good) : resolve_revision(operands[0]),
                                    bad ? resolve_run_commit(*bad) : resolve_revision(operands[1]), {});
  } else {
    if (should_build) {
      // A missing commit is reported before anything is measured.
      resolve_run_commit(*good);
      resolve_run_commit(*bad);
    }
    result.runs = search_runs(invocation, repository, *good, *bad);
    if (should_build && result.runs->bounds) {
      const auto& [last_good, first] = *result.runs->bounds;
      const std::string base = resolve_run_commit(last_good.commit.empty() ? result.runs->good : last_good);
      const std::string commit = resolve_run_commit(first.run.commit.empty() ? result.runs->bad : first.run);
      if (base != commit) result.commits = search_commits(invocation, base, commit, first.regressed);
    }
    if (!result.commits && result.runs->bounds && result.runs->is_decided())
      result.run_comparison = compare_bounding_runs(invocation, repository, *result.runs, bad->policy);
  }
  output.write(make_bisection_report(result));
  return is_strict && !result.get_final_search().is_decided() ? 1 : 0;
}

}  // namespace

Command make_bisect_command() {
  return {
      .name = "bisect",
      .operands = "GOOD BAD",
      .min_operands = 2,
      .max_operands = 2,
      .summary = "Find the first recorded run or commit that regressed",
      .options = {{{"build", "", "Continue into the commits between the two runs that are found, by building them"}},
                  make_branch_options(),
                  make_build_options(),
                  make_filter_options(),
                  make_gate_options(),
                  make_output_options(),
                  make_history_options()},
      .examples = {{"31 44 --filter rule:cel_simple", "Where between two runs did this scenario become slower?"},
                   {"v1.2 latest --max-time 2m", "Limit each step to two minutes"},
                   {"31 44 --build", "Then find the commit between those runs"},
                   {"v1.2 HEAD", "Build and search the commits, if these have no recorded run"}},
      .action = execute_bisect,
  };
}

}  // namespace host::cli
