#pragma once
// The comparison of two variants, result by result.

#include <map>

#include "analysis/assessment.hpp"
#include "analysis/comparison.hpp"

namespace host {

struct ComparedResult {
  const Result* result = nullptr;  ///< The new one; the base's where it was removed.
  std::vector<Change> changes;
  std::uint64_t pairs = 0;
  std::uint64_t operations_per_process = 0;  ///< The maximum over all rounds; bounds how rare a detected path can be.
  std::uint64_t layouts = 1;                 ///< Of the variant that has fewer.
  double placement_effect = 0;               ///< The larger of the two variants'.
  std::int64_t paired_run_id = 0;            ///< The earlier run whose paired comparison this is; otherwise 0.

  /// Returns the change that gives the whole result its verdict: the most severe one in the gate, except that an
  /// improved `time` outranks an inconclusive secondary metric. Null if there are no changes.
  [[nodiscard]] const Change* find_deciding_change() const;
  [[nodiscard]] Verdict get_verdict() const;
};

/// Comparisons that are known beforehand, by the result's label. Their `result` is not used.
using KnownComparisons = std::map<std::string, ComparedResult>;

/// What the candidate is compared with.
struct ComparisonBase : VariantSource {
  std::string reference;  ///< How a command line names it.
  const Variant* variant = nullptr;

  /// Returns the hash that identifies the base's content for `result`: the digest of the build that measured it, or
  /// the uuid of a run without archived builds.
  [[nodiscard]] const std::string& get_digest(const Result& result) const;
};

struct Comparison {
  Method method = Method::stored;
  ComparisonBase base;
  std::vector<ComparedResult> results;
  Names notes;
  std::size_t runs_between = 0;  ///< Recorded runs that `bisect` could measure. Set by RunRepository.
};

/// Compares the candidate of `run`, whose results `assessments` summarise, with `base`, and applies the acceptances.
[[nodiscard]] Comparison compare_variants(ComparisonBase base, const Run& run,
                                          const std::vector<ResultAssessment>& assessments, const Policy& policy,
                                          ComparisonContext context, const KnownComparisons& known);

/// Returns true if this change fails the gate.
[[nodiscard]] bool is_gate_failure(const Change& change, const Policy& policy);

}  // namespace host
