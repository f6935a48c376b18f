#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rules/engine/definition.hpp"
#include "rules/engine/rule.hpp"

namespace rules {

/// An operator and its right-hand side: the keys `op` and `value` of a definition.
class Condition {
 public:
  /// `subject` names the left-hand side in reasons.
  Condition(Definition& definition, std::string_view subject);

  /// `found` is null for a value that is absent. Empty where the operator does not apply to it.
  [[nodiscard]] std::optional<bool> test(const Value* found) const;
  /// Why `test` gave no answer.
  [[nodiscard]] std::string_view problem(const Value* found, Scratch& scratch) const;
  [[nodiscard]] const std::string& claim() const { return claim_; }

 private:
  enum class Operator : std::uint8_t;

  Operator operator_;
  Value operand_;
  const KeyIndex* members_ = nullptr;  ///< For `in` over strings alone.
  std::string subject_;
  std::string claim_;
};

/// A rule that holds a number against a limit: the keys `op`, `threshold` and `contribute`.
class ThresholdRule : public Rule {
 protected:
  /// `quantity` names the number in reasons.
  ThresholdRule(Definition& definition, std::string_view quantity, bool contributes_value_by_default);

  [[nodiscard]] Result judge(double number) const {
    Result result = decide(((number < threshold_) & passes_below_) | ((number == threshold_) & passes_at_) |
                           ((number > threshold_) & !passes_below_));
    if (contributes_value_) result.score = number;
    return result;
  }

 private:
  double threshold_;
  bool contributes_value_;
  bool passes_below_;
  bool passes_at_;
};

}  // namespace rules
