#pragma once
// Generated subjects, and the lists and the app that rules about them use. The same on every machine.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rules/engine/engine.hpp"

namespace rules::workload {

/// The moment at which every merchant is assessed, in milliseconds since 1970.
constexpr std::int64_t now_ms = 1'767'225'600'000;

/// What a document says, as plain data: the right answer of a rule is worked out from this, without the engine.
struct Merchant {
  struct Owner {
    std::string name;
    int share;
  };

  std::size_t number;
  std::string id;
  std::string legal_name;
  std::string email;
  std::string_view country;
  std::string_view submitted_country;
  std::vector<Owner> owners;  ///< The first is the applicant.
  bool name_is_blocked;
  bool applicant_is_blocked;
  bool submitted_country_is_blocked;
  bool email_is_valid;
  bool declares_ownership;
  int direct_share;
  int indirect_share;
  int sanctions_score;
};

[[nodiscard]] std::string merchant_id(std::size_t number);
[[nodiscard]] std::vector<Merchant> generate_merchants(std::size_t count);
/// On one line: `subject`, with 20 scalars that no rule reads, `submission`, `sanctions` and `now`.
[[nodiscard]] std::string to_json(const Merchant& merchant);

/// The lists `blocked_countries` (10 entries) and `blocked_entities` (10,000), as Engine::add_lists takes them.
[[nodiscard]] std::string lists_json();

/// How likely, from 0 to 99, the app `screening` finds it that a name and a country are sanctioned.
[[nodiscard]] int screening_score(std::string_view name, std::string_view country);

/// Adds the lists, and the app `screening`: {name, country} to {status, match: {score}}.
void add_services(Engine& engine, Documents& documents);

}  // namespace rules::workload
