#include "experiment/known_comparisons.hpp"

#include <set>

#include "store/archive.hpp"

namespace host {
namespace {

/// By the result's label.
using FingerprintIndex = std::map<std::string, const Fingerprint*>;

FingerprintIndex index_fingerprints(const Variant& variant) {
  FingerprintIndex fingerprints;
  for (const Result& result : variant.results) fingerprints.emplace(result.get_label(), &result.fingerprint);
  return fingerprints;
}

bool has_same_build(const FingerprintIndex& first, const FingerprintIndex& second, const std::string& label) {
  return first.contains(label) && second.contains(label) && first.at(label)->has_same_build(*second.at(label));
}

std::vector<std::int64_t> list_runs_with_builds(const Run& base, const Run& current, RunRepository& repository) {
  std::set<std::int64_t, std::greater<>> ids;
  if (current.id == 0 && base.id == 0) return {};
  for (const Build& build : current.get_builds()) {
    const Build* base_build =
        base.get_builds().size() == 1 ? &base.get_builds().front() : find_named(base.get_builds(), build.name);
    if (base_build == nullptr || base_build->digest == build.digest) continue;
    for (const std::int64_t id : list_paired_runs(repository.history().database(), base_build->digest, build.digest))
      ids.insert(id);
  }
  return {ids.begin(), ids.end()};
}

}  // namespace

KnownComparisons find_paired_comparisons(const Run& base, const Run& current, const Policy& policy,
                                         RunRepository& repository) {
  KnownComparisons known;
  const FingerprintIndex base_fingerprints = index_fingerprints(base.variants.front());
  const FingerprintIndex current_fingerprints = index_fingerprints(current.variants.front());
  for (const std::int64_t id : list_runs_with_builds(base, current, repository)) {
    const Run paired = repository.load(std::to_string(id));
    if (!paired.find_baseline()->varied_params.empty()) continue;
    const FingerprintIndex paired_base_fingerprints = index_fingerprints(*paired.find_baseline());
    const FingerprintIndex paired_fingerprints = index_fingerprints(paired.variants.front());
    Evaluation evaluation = evaluate(paired, policy);
    for (ComparedResult& compared : evaluation.comparison->results) {
      const std::string label = compared.result->get_label();
      const Verdict verdict = compared.get_verdict();
      const bool is_decided =
          verdict == Verdict::regressed || verdict == Verdict::improved || verdict == Verdict::unchanged;
      if (!is_decided || !has_same_build(base_fingerprints, paired_base_fingerprints, label) ||
          !has_same_build(current_fingerprints, paired_fingerprints, label))
        continue;
      compared.paired_run_id = id;
      known.try_emplace(label, std::move(compared));
    }
  }
  return known;
}

KnownComparisons find_settled_comparisons(const Run& base, const Run& current, const Policy& policy,
                                          RunRepository& repository) {
  KnownComparisons known = find_paired_comparisons(base, current, policy, repository);
  Evaluation stored = evaluate_against(base, current, policy);
  for (ComparedResult& compared : stored.comparison->results) {
    if (compared.get_verdict() == Verdict::unchanged && std::ranges::any_of(compared.changes, &Change::is_same_code))
      known.try_emplace(compared.result->get_label(), std::move(compared));
  }
  return known;
}

void assign_known_causes(Run& current, const KnownComparisons& known, RunRepository& repository) {
  std::map<std::int64_t, Run> paired_runs;
  for (Result& result : current.get_results()) {
    result.cause.reset();
    const auto found = known.find(result.get_label());
    if (found == known.end() || found->second.paired_run_id == 0 || found->second.get_verdict() != Verdict::regressed)
      continue;
    const std::int64_t id = found->second.paired_run_id;
    if (!paired_runs.contains(id)) paired_runs.emplace(id, repository.load(std::to_string(id)));
    result.cause = std::ranges::find(paired_runs.at(id).get_results(), found->first, &Result::get_label)->cause;
  }
}

}  // namespace host
