#pragma once
// The rule sets that the scenarios measure.

#include <string>
#include <vector>

#include "velocity/activity.hpp"

namespace cel::workload {

/// Rules under one policy: scores are clamped to 0..100; approve below 30, review below 70, else reject.
struct SetCase {
  struct Expected {
    double score;
    std::string_view decision;
  };

  std::vector<rules::workload::Case> rules;

  [[nodiscard]] std::string json() const;
  [[nodiscard]] Expected expected(const rules::workload::Merchant& merchant) const;
};

/// Onboarding a business: home market, blocked country, blocked names, sanctions score, ownership, screening.
[[nodiscard]] SetCase kyb_onboarding();
/// 50 rules that cycle through every type, each third one CEL.
[[nodiscard]] SetCase synthetic_50(const velocity::Activity& activity);

}  // namespace cel::workload
