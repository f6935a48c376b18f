#include "analysis/variant_comparison.hpp"

#include <fmt/format.h>

#include "analysis/placement.hpp"
#include "analysis/significance.hpp"

namespace host {
namespace {

/// Returns true if `name` identifies the content of `base`. Other content can replace what a path names, and can have
/// a reused label, or the commit of a run with uncommitted changes.
bool identifies_base(const std::string& name, const ComparisonBase& base, const Result& result) {
  constexpr std::size_t min_hash_length = 6;
  const auto is_prefix_of = [&](const std::string& hash) {
    return name.size() >= min_hash_length && hash.starts_with(to_lower_case(name));
  };
  return (name == base.label && !base.is_label_reused) || (base.run_id != 0 && name == std::to_string(base.run_id)) ||
         (is_prefix_of(base.commit) && !base.is_dirty) || is_prefix_of(base.get_digest(result));
}

void apply_acceptances(Comparison& comparison, const Policy& policy) {
  for (const Acceptance& acceptance : policy.acceptances) {
    bool has_expired = false;
    for (ComparedResult& compared : comparison.results) {
      if (!glob_matches(acceptance.match, compared.result->scenario) &&
          acceptance.match != compared.result->get_label())
        continue;
      for (Change& change : compared.changes) {
        if (get_verdict_name(change.verdict) != acceptance.verdict) continue;
        if (!acceptance.metric.empty() && acceptance.metric != change.metric) continue;
        if (identifies_base(acceptance.base, comparison.base, *compared.result)) change.accepted = acceptance.reason;
        has_expired = has_expired || change.accepted.empty();
      }
    }
    if (has_expired) {
      comparison.notes.push_back(
          fmt::format("The accept entry for {} has lapsed: {} does not identify this baseline's content. Use a build "
                      "digest, a clean commit, a run number or a label that no other build has.",
                      acceptance.match, acceptance.base));
    }
  }
}

std::uint64_t find_max_operations(const Result& result) {
  return result.rounds.empty() ? 0 : std::ranges::max(result.rounds, {}, &Round::operations).operations;
}

}  // namespace

const std::string& ComparisonBase::get_digest(const Result& result) const {
  const std::vector<Build>& builds = variant->builds;
  if (builds.empty()) return uuid;
  const Build* build = find_named(builds, result.plugin);
  return build != nullptr ? build->digest : builds.front().digest;  // The base's plugin file may have another name.
}

const Change* ComparedResult::find_deciding_change() const {
  if (changes.empty()) return nullptr;
  const Change* deciding = nullptr;
  const auto get_severity = [](const Change& change) { return std::pair(change.verdict, !change.accepted.empty()); };
  for (const Change& change : changes) {
    // A new metric of an old scenario does not make the scenario new.
    if (!change.gated || change.verdict == Verdict::added) continue;
    if (deciding == nullptr || get_severity(change) < get_severity(*deciding)) deciding = &change;
  }
  const Change& first = changes.front();
  const bool is_only_inconclusive =
      deciding != nullptr && deciding->verdict == Verdict::inconclusive && !deciding->is_unmeasured;
  return deciding == nullptr || (is_only_inconclusive && first.gated && first.verdict == Verdict::improved) ? &first
                                                                                                            : deciding;
}

Verdict ComparedResult::get_verdict() const {
  const Change* deciding = find_deciding_change();
  return deciding != nullptr ? deciding->verdict : Verdict::unchanged;
}

Comparison compare_variants(ComparisonBase base, const Run& run, const std::vector<ResultAssessment>& assessments,
                            const Policy& policy, ComparisonContext context, const KnownComparisons& known) {
  const std::vector<Result>& base_results = base.variant->results;
  Comparison comparison{.method = context.method, .base = std::move(base)};
  comparison.notes = comparison.base.notes;
  const AlarmAlpha alarm_alpha(run, assessments, context.method);
  std::map<std::string, const Result*> unmatched;
  for (const Result& result : base_results) unmatched.emplace(result.get_label(), &result);

  const auto add = [&](const Result* base_result, const ResultAssessment* current) {
    const Metrics base_metrics = base_result != nullptr ? summarize_result(*base_result) : Metrics{};
    const Result& available = current != nullptr ? *current->result : *base_result;
    context.alarm_alpha = alarm_alpha.get_alpha(available);
    const bool is_paired = context.method == Method::paired && base_result != nullptr && current != nullptr;
    comparison.results.push_back(
        {&available,
         compare_results({base_result, &base_metrics},
                         current != nullptr ? SummarizedResult{current->result, &current->metrics} : SummarizedResult{},
                         current != nullptr ? current->scenario_policy : policy.get_scenario_policy(available.scenario),
                         context),
         is_paired ? std::min(base_result->rounds.size(), available.rounds.size()) : 0,
         find_max_operations(available)});
    if (base_result == nullptr || current == nullptr) return;
    comparison.results.back().layouts = std::min(count_layouts(*base_result), count_layouts(available));
    comparison.results.back().placement_effect =
        std::max(estimate_placement_effect(base_metrics), estimate_placement_effect(current->metrics));
  };
  for (const ResultAssessment& current : assessments) {
    const auto counterpart = unmatched.extract(current.result->get_label());
    const Result* base_result = counterpart ? counterpart.mapped() : nullptr;
    const bool is_never_measured =
        current.status == Status::skipped && (base_result == nullptr || base_result->status == Status::skipped);
    if (const auto found = known.find(current.result->get_label()); found != known.end()) {
      comparison.results.emplace_back(found->second).result = current.result;
      for (Change& change : comparison.results.back().changes) change.accepted.clear();
    } else if (!is_never_measured) {
      add(base_result, &current);
    }
  }
  for (const Result& result : base_results) {
    const std::string label = result.get_label();
    const bool is_excluded = result.status == Status::skipped || run.selection.is_left_out(result.scenario, label);
    if (unmatched.contains(label) && !is_excluded) add(&result, nullptr);
  }
  apply_acceptances(comparison, policy);
  add_placement_note(comparison);
  return comparison;
}

bool is_gate_failure(const Change& change, const Policy& policy) {
  const bool is_failing = change.verdict < Verdict::inconclusive || change.is_unmeasured ||
                          (change.verdict == Verdict::inconclusive && policy.strict);
  return change.gated && change.accepted.empty() && is_failing;
}

}  // namespace host
