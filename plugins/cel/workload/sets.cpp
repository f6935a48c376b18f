#include "cel/workload/sets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cel/workload/expressions.hpp"

namespace cel::workload {
namespace {

using namespace rules::workload;

Case weighing(double weight, Case rule) {
  rule.weight = weight;
  return rule;
}

Case cel_rule(std::string_view name) {
  return std::ranges::find(expressions(), name, &Expression::name)->rule();
}

/// A score threshold that contributes its weight: several that each added the score would swamp the other rules.
Case sanctions_flag(int threshold) {
  const Case rule = sanctions_threshold(threshold);
  return {rule.members + R"(, "contribute": "weight")", rule.passes};
}

}  // namespace

std::string SetCase::json() const {
  std::string list;
  for (std::size_t i = 0; i < rules.size(); ++i)
    list += (i == 0 ? "" : ",") + rules[i].json(fmt::format("rule-{}", i + 1));
  return R"({"aggregation": "sum_weights", "clamp": {"min": 0, "max": 100},
             "bands": [{"below": 30, "decision": "approve"}, {"below": 70, "decision": "review"}, {"decision": "reject"}],
             "rules": [)" +
         list + "]}";
}

SetCase::Expected SetCase::expected(const Merchant& merchant) const {
  double score = 0;
  for (const Case& rule : rules) score += rule.expected(merchant).score;
  if (score < 30) return {score, "approve"};
  return {std::min(score, 100.0), score < 70 ? "review" : "reject"};
}

SetCase kyb_onboarding() {
  return {{weighing(10, country_comparison()), weighing(70, small_list_lookup()),
           weighing(70, cel_rule("inlist_large")), sanctions_threshold(), weighing(20, cel_rule("haspath_arith")),
           weighing(30, screening_app())}};
}

SetCase synthetic_50(const velocity::Activity& activity) {
  SetCase set;
  for (int turn = 0; set.rules.size() < 50; ++turn) {
    for (const Case& rule :
         {country_comparison(), cel_rule("simple"), small_list_lookup(), large_list_lookup(), cel_rule("haspath_arith"),
          sanctions_flag(70 - 10 * turn), activity.rule(velocity::Aggregate::count, 24 + 6 * turn, false),
          cel_rule("inlist_large"), screening_app(80 - 5 * turn)}) {
      set.rules.push_back(weighing(static_cast<double>(1 + set.rules.size() % 4), rule));
    }
  }
  set.rules.resize(50);
  return set;
}

}  // namespace cel::workload
