#pragma once
// The rules that the scenarios measure, each with an independent way to its right answer.

#include <functional>
#include <string>

#include "rules/workload/merchants.hpp"

namespace rules::workload {

struct Expected {
  Outcome outcome;
  double score;
};

struct Case {
  /// The members of the rule's JSON object, but for `id` and `weight`.
  std::string members;
  std::function<bool(const Merchant&)> passes;
  /// Set where the rule contributes a value instead of its weight.
  std::function<double(const Merchant&)> value;
  double weight = 10;

  [[nodiscard]] std::string json(std::string_view id) const;
  [[nodiscard]] Expected expected(const Merchant& merchant) const;
};

[[nodiscard]] Case country_comparison();
[[nodiscard]] Case small_list_lookup();
[[nodiscard]] Case large_list_lookup();
[[nodiscard]] Case sanctions_threshold(int threshold = 70);
[[nodiscard]] Case screening_app(int threshold = 80);

}  // namespace rules::workload
