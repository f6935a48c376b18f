#include "report/suggestions.hpp"

#include <fmt/format.h>

#include "json/json.hpp"
#include "report/category.hpp"

namespace host {
namespace {

std::string format_host_command(const std::string& arguments, const PageOptions& options) {
  return "bench-host " + arguments +
         (options.history_path.empty() ? "" : " --db " + quote_for_shell(options.history_path));
}

/// Returns the first result with a gated change of this verdict that is not accepted, or null.
const ComparedResult* find_first_with_verdict(const std::vector<CategorizedResult>& results, Verdict verdict) {
  const auto is_match = [verdict](const Change& change) {
    return change.verdict == verdict && change.gated && change.accepted.empty() &&
           (verdict != Verdict::inconclusive || change.threshold);
  };
  for (const CategorizedResult& result : results) {
    if (result.compared != nullptr && std::ranges::any_of(result.compared->changes, is_match)) return result.compared;
  }
  return nullptr;
}

std::optional<Suggestion> suggest_acceptance(const Evaluation& evaluation,
                                             const std::vector<CategorizedResult>& results) {
  constexpr std::size_t digest_length = 12;
  for (const CategorizedResult& result : results) {
    if (result.compared == nullptr) continue;
    const auto failing = std::ranges::find_if(result.compared->changes, [&](const Change& change) {
      return is_gate_failure(change, evaluation.policy) &&
             (change.verdict < Verdict::incomparable || change.is_unmeasured);
    });
    if (failing == result.compared->changes.end()) continue;
    const ComparisonBase& base = evaluation.comparison->base;
    const std::string& base_name = base.commit.empty() || base.is_dirty ? base.get_digest(*result.result) : base.commit;
    return Suggestion{
        "If that is deliberate, add to the config",
        fmt::format("accept: [{{match: {}, verdict: {}, base: {}, reason: \"...\"}}]", to_json(result.result->scenario),
                    get_verdict_name(failing->verdict), to_json(base_name.substr(0, digest_length))),
        true};
  }
  return std::nullopt;
}

/// Returns the arguments that name both sides of `compared` to `explain`; empty if another tool measured one.
std::string format_explained_runs(const Evaluation& evaluation, Scope scope, const ComparedResult& compared) {
  const Comparison& comparison = *evaluation.comparison;
  if (compared.paired_run_id != 0) return std::to_string(compared.paired_run_id);
  if (scope == Scope::run && comparison.method == Method::paired) return evaluation.run->get_reference();
  if (evaluation.run->is_imported() || (comparison.method == Method::stored && comparison.base.variant->builds.empty()))
    return "";
  return fmt::format("{} --against {}", evaluation.run->get_reference(), comparison.base.reference);
}

}  // namespace

std::vector<Suggestion> make_evaluation_suggestions(const Evaluation& evaluation, Scope scope,
                                                    const PageOptions& options) {
  std::vector<Suggestion> suggestions;
  const Run& run = *evaluation.run;
  if (!evaluation.comparison || run.status != RunStatus::complete) return suggestions;
  const Comparison& comparison = *evaluation.comparison;
  const std::vector<CategorizedResult> results = list_results_by_severity(evaluation);
  const ComparedResult* regressed = find_first_with_verdict(results, Verdict::regressed);
  const bool has_inconclusive = find_first_with_verdict(results, Verdict::inconclusive) != nullptr;
  const std::string remeasure_command = format_host_command(
      fmt::format("compare {} {} --remeasure", comparison.base.reference, run.get_reference()), options);

  if (auto acceptance = suggest_acceptance(evaluation, results)) suggestions.push_back(std::move(*acceptance));
  if (regressed != nullptr && comparison.runs_between > 0) {
    suggestions.push_back({"Find the first slow run",
                           format_host_command(fmt::format("bisect {} {} --filter {}", comparison.base.run_id, run.id,
                                                           quote_for_shell(regressed->result->scenario)),
                                               options)});
  }
  if (comparison.method == Method::stored) {
    const bool needs_remeasurement = (regressed != nullptr && regressed->paired_run_id == 0) || has_inconclusive ||
                                     find_first_with_verdict(results, Verdict::incomparable) != nullptr;
    if (needs_remeasurement && !run.is_imported())
      suggestions.push_back({"Measure both builds side by side", remeasure_command});
  } else if (has_inconclusive && regressed == nullptr) {
    const std::string& command = scope == Scope::comparison_only ? remeasure_command : run.command;
    if (command.find("--max-time") == std::string::npos)
      suggestions.push_back({"Sample longer, unless the config limits it", command + " --max-time 5m"});
  }
  const std::string explained_runs = regressed != nullptr ? format_explained_runs(evaluation, scope, *regressed) : "";
  if (!explained_runs.empty()) {
    suggestions.push_back({"Next", format_host_command(fmt::format("explain {} --filter {}", explained_runs,
                                                                   quote_for_shell(regressed->result->get_label())),
                                                       options)});
  }
  return suggestions;
}

Suggestion make_viewing_suggestion(const Evaluation& evaluation, Scope scope, const PageOptions& options) {
  const std::string reference = evaluation.run->get_reference();
  if (scope == Scope::comparison_only) {
    return {
        "Chart the recorded runs",
        format_host_command(fmt::format("report {} {}", evaluation.comparison->base.reference, reference), options)};
  }
  if (options.lists_all || evaluation.run->is_ranking())
    return {"Chart it", format_host_command("report " + reference, options)};
  return {"See every figure", format_host_command(fmt::format("show {} --all", reference), options)};
}

}  // namespace host
