#include "rules/engine/rule.hpp"

#include "rules/engine/definition.hpp"

namespace rules {

std::string_view name_of(Outcome outcome) {
  if (outcome == Outcome::error) return "error";
  return outcome == Outcome::pass ? "pass" : "fail";
}

Rule::Rule(Definition& definition)
    : id_(definition.text("id")), decided_{{Outcome::pass, 0}, {Outcome::fail, definition.number("weight", 1)}} {}

void Rule::state_claim(std::string_view claim) {
  decided_[0].reason = reasons_[0].assign("true: ").append(claim);
  decided_[1].reason = reasons_[1].assign("false: ").append(claim);
}

}  // namespace rules
