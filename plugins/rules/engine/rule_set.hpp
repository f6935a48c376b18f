#pragma once

#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rules/engine/engine.hpp"

namespace rules {

struct Assessment {
  /// The name of the band that the score falls in.
  std::string_view decision;
  /// The sum of the rules' scores, clamped.
  double score = 0;
  /// How many rules had the outcome `error`.
  std::size_t errors = 0;
  /// One for each rule, in their order. They lie in the scratch memory of the evaluation.
  std::span<const Result> results;
};

/// Rules whose scores add up to a decision.
class RuleSet {
 public:
  /// Adds the definition's `lists` and `variables` to the engine. Throws InvalidInput, whose message starts with
  /// `place`.
  RuleSet(Engine& engine, Value definition, const std::string& place = "rule set");

  /// Evaluates every rule, whatever the earlier ones gave.
  [[nodiscard]] Assessment evaluate(Value document, Scratch& scratch) const;

  [[nodiscard]] const std::vector<std::unique_ptr<Rule>>& rules() const { return rules_; }

 private:
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  struct Band {
    double below;
    std::string_view decision;
  };

  void read_rules(Engine& engine, Definition& set);
  void read_clamp(Definition clamp);
  void read_bands(Definition& set);

  std::vector<std::unique_ptr<Rule>> rules_;
  double lowest_ = -unbounded;
  double highest_ = unbounded;
  std::vector<Band> bands_;
};

}  // namespace rules
