#pragma once
// The search for the first run that regressed. A commit that is built for the search is a run with the id 0.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/evaluation.hpp"

namespace host {

/// The comparison of one run with the good run.
struct Probe {
  enum class Classification : std::uint8_t { good, regressed, undecided };

  RunHeader run;
  Classification classification = Classification::undecided;
  Names regressed;  ///< The labels of the regressed results.
  /// The change that determines the classification, with its result's label. Empty if nothing could be measured.
  std::optional<Change> change;
  std::string label;
  std::string message;                 ///< Why it is undecided.
  std::shared_ptr<const Cause> cause;  ///< Of that result; null unless it was profiled.
};

/// Classifies the run as good only if every gated change is `unchanged` or `improved`.
[[nodiscard]] Probe make_probe(const Evaluation& evaluation);

struct Bisection {
  RunHeader good;
  RunHeader bad;
  std::vector<Probe> probes;  ///< In the order measured. The first is of `bad`.
  /// The newest run known to be good and the oldest known to have regressed. Empty if `bad` did not regress.
  std::optional<std::pair<RunHeader, Probe>> bounds;
  std::vector<RunHeader> undecided;  ///< The runs between those two, any of which could be the first.

  /// Returns true if `bad` is known not to have regressed, or if the first regressed run is certain.
  [[nodiscard]] bool is_decided() const;
};

struct CommitBisection {
  /// Never empty. Each later search is of the branch that the previous one's first regressed commit merges.
  std::vector<Bisection> searches;
  std::string subject;                     ///< Of the first regressed commit, if that is certain.
  std::optional<Probe> parent_comparison;  ///< Of that commit with the last good one.

  /// Returns the last search that found a regression, or else the first.
  [[nodiscard]] const Bisection& get_deciding_search() const;
};

/// At least one of the two is present.
struct BisectionResult {
  std::optional<Bisection> runs;
  std::optional<CommitBisection> commits;
  std::optional<Probe>
      run_comparison;  ///< Of the first regressed run with the last good one, if the search ends there.

  /// Returns the search that gives the answer: that of the commits, if there was one.
  [[nodiscard]] const Bisection& get_final_search() const { return commits ? commits->get_deciding_search() : *runs; }
};

/// `measure` receives a run and the labels to measure: empty (all) for `bad`, then the labels that regressed in `bad`.
/// An undecided run is skipped, as with `git bisect skip`.
[[nodiscard]] Bisection bisect(const RunHeader& good, std::vector<RunHeader> between, const RunHeader& bad,
                               const std::function<Probe(const RunHeader&, const Names&)>& measure);

}  // namespace host
