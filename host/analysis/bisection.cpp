#include "analysis/bisection.hpp"

#include <cstdlib>

namespace host {
namespace {

Probe::Classification classify_change(const Change& change) {
  if (change.verdict == Verdict::regressed) return Probe::Classification::regressed;
  const bool is_good = change.verdict == Verdict::unchanged || change.verdict == Verdict::improved;
  return is_good ? Probe::Classification::good : Probe::Classification::undecided;
}

int get_severity(Probe::Classification classification) {
  return classification == Probe::Classification::regressed   ? 2
         : classification == Probe::Classification::undecided ? 1
                                                              : 0;
}

}  // namespace

Probe make_probe(const Evaluation& evaluation) {
  Probe probe{*evaluation.run};
  for (const ComparedResult& compared : evaluation.comparison->results) {
    const std::string label = compared.result->get_label();
    for (const Change& change : compared.changes) {
      if (!change.gated || change.verdict == Verdict::added) continue;
      const Probe::Classification classification = classify_change(change);
      if (classification == Probe::Classification::regressed && !contains(probe.regressed, label))
        probe.regressed.push_back(label);
      if (probe.change && get_severity(classification) <= get_severity(probe.classification)) continue;
      probe.classification = classification;
      probe.change = change;
      probe.label = label;
      probe.cause = compared.result->cause;
    }
  }
  if (probe.classification == Probe::Classification::undecided)
    probe.message = probe.change ? probe.change->message : "the two runs have no gated metric in common";
  return probe;
}

bool Bisection::is_decided() const {
  return undecided.empty() && probes.front().classification != Probe::Classification::undecided;
}

const Bisection& CommitBisection::get_deciding_search() const {
  return searches.size() > 1 && !searches.back().bounds ? searches[searches.size() - 2] : searches.back();
}

Bisection bisect(const RunHeader& good, std::vector<RunHeader> between, const RunHeader& bad,
                 const std::function<Probe(const RunHeader&, const Names&)>& measure) {
  Bisection bisection{good, bad, {measure(bad, {})}};
  if (bisection.probes.front().classification != Probe::Classification::regressed) return bisection;
  const Names regressed_labels = bisection.probes.front().regressed;
  auto& [last_good, first_bad] = bisection.bounds.emplace(good, bisection.probes.front());

  std::vector<RunHeader>& candidates = bisection.undecided = std::move(between);
  const auto is_probed = [&](const RunHeader& run) {
    return std::ranges::any_of(
        bisection.probes, [&](const Probe& probe) { return probe.run.id == run.id && probe.run.commit == run.commit; });
  };
  for (;;) {
    const auto middle = candidates.begin() + (std::ssize(candidates) - 1) / 2;
    auto next = candidates.end();
    for (auto run = candidates.begin(); run != candidates.end(); ++run) {
      if ((next == candidates.end() || std::abs(run - middle) < std::abs(next - middle)) && !is_probed(*run))
        next = run;
    }
    if (next == candidates.end()) return bisection;
    const Probe& probe = bisection.probes.emplace_back(measure(*next, regressed_labels));
    if (probe.classification == Probe::Classification::good) {
      last_good = *next;
      candidates.erase(candidates.begin(), next + 1);
    } else if (probe.classification == Probe::Classification::regressed) {
      first_bad = probe;
      candidates.erase(next, candidates.end());
    }
  }
}

}  // namespace host
