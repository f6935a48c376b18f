#include <fmt/format.h>
#include <malloc.h>

#include <filesystem>

#include "analysis/drift.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/report_redaction.hpp"
#include "experiment/known_comparisons.hpp"
#include "experiment/run_order.hpp"
#include "experiment/run_repository.hpp"
#include "experiment/trends.hpp"
#include "platform/files.hpp"
#include "platform/git.hpp"
#include "report/chart_data.hpp"
#include "report/html.hpp"

namespace host::cli {
namespace {

/// Returns the last full run before `run`, of its config and on its kind of machine, that did not fail its comparison.
std::optional<Run> find_previous_run(RunRepository& repository, const Run& run) {
  std::vector<std::int64_t> ids;
  const std::vector<Run> outlines = repository.history().load_outlines();
  const std::string commit = is_commit_hash(run.commit) ? resolve_revision(run.commit) : "";
  for (const std::size_t index : order_runs({outlines.begin(), outlines.end()}, commit).indices) {
    const Run& other = outlines[index];
    const bool is_other_commit = !commit.empty() && !other.commit.empty() && !commit.starts_with(other.commit);
    if (other.id == run.id) break;
    if (!is_other_commit && std::pair(other.started_ms, other.id) > std::pair(run.started_ms, run.id)) continue;
    const bool is_full_run = !other.selection.is_shard() && other.selection.filters.empty();
    if (is_full_run && other.name == run.name &&
        describe_machine_difference(other.get_machine_kind(), run.get_machine_kind()).empty())
      ids.push_back(other.id);
  }
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
    if (Run other = repository.load(std::to_string(*id)); !has_failed_comparison(other)) return other;
  }
  return std::nullopt;
}

/// Returns `latest`, or the number of the last run on the branch if `latest` is a run of another.
std::string find_default_run(RunRepository& repository, const std::string& tip) {
  const std::vector<Run> outlines = repository.history().load_outlines();
  const std::vector<std::size_t> indices = order_runs({outlines.begin(), outlines.end()}, tip).indices;
  const bool is_latest_on_branch = indices.empty() || std::ranges::max(indices) + 1 == outlines.size();
  return is_latest_on_branch ? "latest" : std::to_string(outlines[indices.back()].id);
}

/// Evaluates `run` against the BASE operand, its own baseline or the run before it, which it loads into `base`. The
/// rounds' histograms are most of a large run's memory, so it merges them as soon as they are summarised.
Evaluation evaluate_for_report(const Invocation& invocation, RunRepository& repository, Run& run,
                               std::optional<Run>& base) {
  for (Variant& variant : run.variants) {
    for (Result& result : variant.results) result.rounds.shrink_to_fit();
  }
  const bool has_base_operand = invocation.operands.size() == 2;
  const bool has_own_variants = !has_base_operand && (run.variants.size() > 1 || run.is_ranking());
  Evaluation evaluation = has_own_variants ? evaluate(run, run.policy) : assess_candidate(run, run.policy);
  merge_latency_histograms(run);
  if (has_own_variants) return evaluation;

  Names notes;
  if (has_base_operand) {
    auto resolved = repository.load_baseline(invocation.operands.front(),
                                             make_baseline_query(run, "", invocation.get_all("filter")));
    base = std::move(resolved.run);
    notes = std::move(resolved.notes);
  } else if (run.id != 0) {
    base = find_previous_run(repository, run);
  }
  evaluation = complete_evaluation(std::move(evaluation), base ? &*base : nullptr);
  if (!base) return evaluation;
  evaluation.comparison->notes.insert(evaluation.comparison->notes.begin(), notes.begin(), notes.end());
  merge_latency_histograms(*base);
  return evaluation;
}

int execute_report(const Invocation& invocation) {
  Names paths = invocation.get_all("output");
  if (paths.empty())
    paths.push_back(std::filesystem::path(get_history_path(invocation)).replace_filename("report.html"));
  const Names& operands = invocation.operands;
  RunRepository repository(get_history_path(invocation));
  const std::string tip = resolve_branch(invocation.get_text("branch"));
  Run run = operands.size() == 2
                ? repository.load_measurement(operands.back())
                : repository.load(operands.empty() ? find_default_run(repository, tip) : operands.back());
  for (const std::string& path : paths) check_output_file(path, invocation);
  std::optional<Run> base;
  Evaluation evaluation = repository.add_bisect_range(evaluate_for_report(invocation, repository, run, base));
  require_filter_match(invocation, base ? std::vector{&run, &*base} : std::vector{&run});
  add_redaction_note(evaluation);

  if (base) assign_known_causes(run, {}, repository);

  std::vector<Trends> trends;
  if (run.id != 0 && !run.is_ranking()) {
    for (const bool relative : {false, true})
      trends.push_back(read_trends(repository.history(),
                                   {.filters = invocation.get_all("filter"), .relative = relative, .tip = tip}));
  }
  malloc_trim(0);  // The page is one large block, which cannot reuse the many small ones that were freed.
  const std::string html = render_html(evaluation, trends, invocation.get_all("filter"), read_page_options(invocation));
  for (const std::string& path : paths) {
    write_file(path, html);
    fmt::print(stderr, "Wrote {}\n", escape_control_characters(path));
  }
  return 0;
}

}  // namespace

Command make_report_command() {
  return {
      .name = "report",
      .operands = "[[BASE] RUN]",
      .max_operands = 2,
      .summary = "Write a run (default: latest) and the trends as one HTML file",
      .options = {{{"output", "FILE", "The output file (default: report.html, beside the history)", true}},
                  make_branch_options(),
                  make_filter_options(),
                  make_history_options()},
      .examples = {{"--output report.html",
                    "The latest run, against its baseline or else the last full run that passed"},
                   {"v1.2 latest", "Against another run"}},
      .action = execute_report,
  };
}

}  // namespace host::cli
