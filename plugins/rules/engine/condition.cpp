#include "rules/engine/condition.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "rules/value/compare.hpp"

namespace rules {

enum class Condition::Operator : std::uint8_t {
  equal,
  not_equal,
  less,
  at_most,
  greater,
  at_least,
  in,
  not_in,
  contains,
  starts_with,
  ends_with,
  exists,
  not_exists,
};

namespace {

bool has_item(Value list, Value expected) {
  return std::ranges::any_of(list.items(), [&](Value item) { return equal(item, expected); });
}

}  // namespace

Condition::Condition(Definition& definition, std::string_view subject)
    : operator_(
          static_cast<Operator>(definition.choice("op", {"==", "!=", "<", "<=", ">", ">=", "in", "not_in", "contains",
                                                         "starts_with", "ends_with", "exists", "not_exists"}))),
      subject_(subject),
      claim_(fmt::format("{} {}", subject, definition.text("op"))) {
  switch (operator_) {
    case Operator::exists:
    case Operator::not_exists: return;
    case Operator::in:
    case Operator::not_in:
      operand_ = definition.value("value", Kind::list);
      if (std::ranges::all_of(operand_.items(), [](Value item) { return item.is(Kind::string); })) {
        members_ = &KeyIndex::build(operand_.items(), definition.arena());
      }
      break;
    case Operator::starts_with:
    case Operator::ends_with: operand_ = definition.value("value", Kind::string); break;
    case Operator::equal:
    case Operator::not_equal:
    case Operator::contains: operand_ = definition.value("value"); break;
    default:
      operand_ = definition.value("value");
      if (!operand_.is_number() && !operand_.is(Kind::string)) {
        definition.reject("value", "must be a number or a string, not " + describe(operand_));
      }
  }
  claim_ += " " + describe(operand_);
}

std::optional<bool> Condition::test(const Value* found) const {
  if (operator_ >= Operator::exists)
    return (found != nullptr && !found->is(Kind::null)) == (operator_ == Operator::exists);
  if (found == nullptr) return std::nullopt;
  const Value value = *found;
  switch (operator_) {
    case Operator::equal: return equal(value, operand_);
    case Operator::not_equal: return !equal(value, operand_);
    case Operator::in:
    case Operator::not_in:
      return (members_ != nullptr ? members_->contains(value) : has_item(operand_, value)) ==
             (operator_ == Operator::in);
    case Operator::contains:
      if (value.is(Kind::list)) return has_item(value, operand_);
      if (!value.is(Kind::string) || !operand_.is(Kind::string)) return std::nullopt;
      return value.text().find(operand_.text()) != std::string_view::npos;
    case Operator::starts_with:
    case Operator::ends_with:
      if (!value.is(Kind::string)) return std::nullopt;
      return operator_ == Operator::starts_with ? value.text().starts_with(operand_.text())
                                                : value.text().ends_with(operand_.text());
    default: break;
  }
  const auto order = compare(value, operand_);
  if (!order) return std::nullopt;
  switch (operator_) {
    case Operator::less: return std::is_lt(*order);
    case Operator::at_most: return std::is_lteq(*order);
    case Operator::greater: return std::is_gt(*order);
    default: return std::is_gteq(*order);
  }
}

std::string_view Condition::problem(const Value* found, Scratch& scratch) const {
  if (found == nullptr) return scratch.copy(subject_ + " is missing");
  return scratch.copy(fmt::format("cannot test {}: it is {}", claim_, describe(*found)));
}

ThresholdRule::ThresholdRule(Definition& definition, std::string_view quantity, bool contributes_value_by_default)
    : Rule(definition),
      threshold_(definition.number("threshold")),
      contributes_value_(definition.choice("contribute", {"weight", "value"}, contributes_value_by_default) == 1) {
  const std::vector<std::string_view> operators{"<=", "<", ">=", ">"};
  const std::string_view chosen = operators[definition.choice("op", operators, 0)];
  passes_below_ = chosen.starts_with('<');
  passes_at_ = chosen.ends_with('=');
  state_claim(fmt::format("{} {} {}", quantity, chosen, threshold_));
}

}  // namespace rules
