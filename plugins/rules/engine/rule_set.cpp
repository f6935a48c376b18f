#include "rules/engine/rule_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rules {

RuleSet::RuleSet(Engine& engine, Value definition, const std::string& place) {
  Arena unused;
  Definition set(definition, place, unused);
  if (set.find("name") != nullptr) set.text("name");
  set.choice("aggregation", {"sum_weights"}, 0);
  if (const Value* lists = set.find("lists")) engine.add_lists(*lists, place + ": lists");
  if (set.find("variables") != nullptr) {
    Definition variables = set.part("variables");
    for (const Value name : variables.keys()) {
      if (name.text() == "data") variables.reject("data", "is the subject, and cannot be defined");
      engine.add_variable({std::string(name.text()), std::string(variables.text(name.text()))});
    }
  }
  if (set.find("clamp") != nullptr) read_clamp(set.part("clamp"));
  read_bands(set);
  read_rules(engine, set);
  set.finish();
}

void RuleSet::read_rules(Engine& engine, Definition& set) {
  std::set<std::string_view> ids;
  for (const Value rule : set.value("rules", Kind::list).items()) {
    rules_.push_back(engine.compile(rule, fmt::format("{}: rule {}", set.place(), rules_.size() + 1)));
    const std::string_view id = rules_.back()->id();
    if (!ids.insert(id).second) set.reject("rules", fmt::format("has the id {} twice", describe(Value::string(id))));
  }
  if (rules_.empty()) set.reject("rules", "is empty");
}

void RuleSet::read_clamp(Definition clamp) {
  lowest_ = clamp.number("min", lowest_);
  highest_ = clamp.number("max", highest_);
  if (lowest_ > highest_) clamp.reject("min", "is above \"max\"");
  clamp.finish();
}

void RuleSet::read_bands(Definition& set) {
  const auto bands = set.value("bands", Kind::list).items();
  if (bands.empty()) set.reject("bands", "is empty");
  for (const Value& object : bands) {
    Definition band(object, fmt::format("{}: band {}", set.place(), bands_.size() + 1), set.arena());
    const bool is_last = &object == &bands.back();
    if (is_last && band.find("below") != nullptr)
      band.reject("below", "must be left out: the last band takes the rest");
    const double below = is_last ? unbounded : band.number("below");
    if (!bands_.empty() && below <= bands_.back().below) band.reject("below", "must be above that of the band before");
    bands_.push_back({below, band.text("decision")});
    band.finish();
  }
}

Assessment RuleSet::evaluate(Value document, Scratch& scratch) const {
  auto* results = scratch.allocate<Result>(rules_.size());
  double sum = 0;
  std::size_t errors = 0;
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const Result& result = *::new (results + i) Result(rules_[i]->evaluate(document, scratch));
    sum += result.score;
    errors += result.outcome == Outcome::error ? 1 : 0;
  }
  const double score = std::clamp(sum, lowest_, highest_);
  const auto band = std::find_if(bands_.begin(), bands_.end() - 1, [&](const Band& b) { return score < b.below; });
  return {band->decision, score, errors, {results, rules_.size()}};
}

}  // namespace rules
