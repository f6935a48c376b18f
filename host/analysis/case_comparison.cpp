#include "analysis/case_comparison.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace host {
namespace {

/// Returns each case's worst value over the rounds.
std::map<std::string, double> collect_worst_case_values(const Metric& metric, const Result& result) {
  std::map<std::string, double> values;
  for (const Round& round : result.rounds) {
    const CaseReadings* readings = find_named(round.case_readings, metric.name);
    if (readings == nullptr) continue;
    for (const auto& [name, value] : readings->cases) {
      double& worst = values.try_emplace(name, value).first->second;
      worst = metric.better == Better::lower ? std::fmax(worst, value) : std::fmin(worst, value);
    }
  }
  return values;
}

struct CaseLoss {
  double amount = 0;
  std::string description;
};

}  // namespace

void compare_named_cases(Change& change, const Metric& metric, const Result& base, const Result& current) {
  constexpr double relative_rounding_error = 1e-12;
  constexpr std::size_t max_listed_cases = 20;
  const auto base_values = collect_worst_case_values(metric, base);
  const auto current_values = collect_worst_case_values(metric, current);
  std::vector<CaseLoss> losses;
  for (const auto& [name, value] : current_values) {
    const auto earlier = base_values.find(name);
    if (earlier == base_values.end()) continue;
    const double amount = metric.better == Better::lower ? value - earlier->second : earlier->second - value;
    if (amount > relative_rounding_error * std::abs(earlier->second))
      losses.push_back({amount, fmt::format("{} ({:.3g} to {:.3g})", name, earlier->second, value)});
  }
  if (losses.empty()) return;

  std::ranges::stable_sort(losses, std::greater<>(), &CaseLoss::amount);
  Names listed;
  for (std::size_t index = 0; index < std::min(losses.size(), max_listed_cases); ++index)
    listed.push_back(losses[index].description);
  if (losses.size() > listed.size()) listed.push_back(fmt::format("and {} more", losses.size() - listed.size()));
  change.message = fmt::format("{} of {} cases lost: {}", losses.size(), current_values.size(), join(listed));
  if (!change.threshold) change.verdict = Verdict::regressed;
}

}  // namespace host
