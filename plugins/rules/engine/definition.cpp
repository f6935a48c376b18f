#include "rules/engine/definition.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rules {
namespace {

std::string listed(const std::vector<std::string_view>& names) {
  std::string text;
  for (const auto name : names) text.append(text.empty() ? "" : ", ").append(name);
  return text.empty() ? "(none is defined)" : text;
}

}  // namespace

Definition::Definition(Value object, std::string place, Arena& arena)
    : object_(object), place_(std::move(place)), arena_(&arena) {
  if (!object.is(Kind::map)) throw InvalidInput(fmt::format("{}: must be an object, not {}", place_, describe(object)));
  if (const Value* id = rules::find(object, Key("id"))) place_ += fmt::format(" ({})", describe(*id));
}

const Value* Definition::find(std::string_view key) {
  if (std::ranges::find(asked_, key) == asked_.end()) asked_.push_back(key);
  return rules::find(object_, Key(key));
}

Value Definition::value(std::string_view key) {
  const Value* found = find(key);
  if (found == nullptr) reject(key, "is missing");
  return *found;
}

Value Definition::value(std::string_view key, Kind kind) {
  const Value found = value(key);
  if (!found.is(kind)) reject(key, fmt::format("must be of type {}, not {}", name_of(kind), describe(found)));
  return found;
}

double Definition::number(std::string_view key, std::optional<double> fallback) {
  if (fallback && find(key) == nullptr) return *fallback;
  const Value found = value(key);
  if (!found.is_number()) reject(key, "must be a number, not " + describe(found));
  return found.number();
}

Field Definition::field(std::string_view key) {
  const std::string_view name = text(key);
  const auto path = Path::parse(name, *arena_);
  if (!path) reject(key, "must be a path such as subject.country, not " + describe(Value::string(name)));
  return {*path, name, arena_->copy(fmt::format("{} is missing", name))};
}

std::size_t Definition::choice(std::string_view key, const std::vector<std::string_view>& names,
                               std::optional<std::size_t> fallback) {
  if (fallback && find(key) == nullptr) return *fallback;
  const auto chosen = std::ranges::find(names, text(key));
  if (chosen == names.end())
    reject(key, fmt::format("is {}, but must be one of: {}", describe(value(key)), listed(names)));
  return static_cast<std::size_t>(chosen - names.begin());
}

Definition Definition::part(std::string_view key) {
  return {value(key), fmt::format("{}: {}", place_, key), *arena_};
}

void Definition::finish() const {
  for (const Value key : keys()) {
    if (std::ranges::find(asked_, key.text()) == asked_.end()) {
      reject(key.text(), "is not a key here; the keys are: " + listed(asked_));
    }
  }
}

void Definition::reject(std::string_view key, std::string_view problem) const {
  throw InvalidInput(fmt::format("{}: {} {}", place_, describe(Value::string(key)), problem));
}

}  // namespace rules
