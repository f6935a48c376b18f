#include "rules/workload/cases.hpp"

#include <fmt/format.h>

namespace rules::workload {

std::string Case::json(std::string_view id) const {
  return fmt::format(R"({{"id": "{}", "weight": {}, {}}})", id, weight, members);
}

Expected Case::expected(const Merchant& merchant) const {
  const bool passed = passes(merchant);
  const double weighed = passed ? 0 : weight;
  return {passed ? Outcome::pass : Outcome::fail, value ? value(merchant) : weighed};
}

Case country_comparison() {
  return {R"("type": "comparison", "path": "subject.country", "op": "in", "value": ["US", "GB", "DE"])",
          [](const Merchant& m) { return m.country == "US" || m.country == "GB" || m.country == "DE"; }};
}

Case small_list_lookup() {
  return {R"("type": "list_lookup", "path": "submission.country", "list": "blocked_countries")",
          [](const Merchant& m) { return !m.submitted_country_is_blocked; }};
}

Case large_list_lookup() {
  return {R"("type": "list_lookup", "path": "subject.legalName", "list": "blocked_entities")",
          [](const Merchant& m) { return !m.name_is_blocked; }};
}

Case sanctions_threshold(int threshold) {
  return {
      fmt::format(R"("type": "score_threshold", "path": "sanctions.score", "op": "<=", "threshold": {})", threshold),
      [=](const Merchant& m) { return m.sanctions_score <= threshold; },
      [](const Merchant& m) { return m.sanctions_score; }};
}

Case screening_app(int threshold) {
  return {fmt::format(R"("type": "app", "app": "screening", "result_path": "match.score", "op": "<", "value": {},)"
                      R"("input": {{"name": "subject.legalName", "country": "subject.country"}})",
                      threshold),
          [=](const Merchant& m) { return screening_score(m.legal_name, m.country) < threshold; }};
}

}  // namespace rules::workload
