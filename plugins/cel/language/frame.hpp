#pragma once

#include <chrono>
#include <string_view>

#include "cel/language/environment.hpp"

namespace cel {

/// Ends an evaluation at once. Unlike an error value, nothing absorbs it.
struct TimedOut {};

/// What all evaluations of a program have in common.
struct Setting {
  const rules::Lists* lists = nullptr;
  std::chrono::milliseconds budget = std::chrono::hours(1);
};

/// The state of one evaluation.
class Frame {
 public:
  Frame(const Value* variable_values, rules::Arena& memory, const Setting& common)
      : variables(variable_values), scratch(memory), setting(common) {}

  /// Accounts for work that is about to be done; a unit is a node or 16 bytes. Reading the clock costs more than most
  /// expressions do, so it is first read, and the budget starts, only when some microseconds' worth has been spent.
  void spend(std::size_t units) {
    fuel_ -= static_cast<std::int64_t>(units);
    if (fuel_ < 0) [[unlikely]]
      check_clock();
  }

  /// Accounts for reading all of a string.
  void spend_on(Value value) { spend(value.is(Kind::string) || value.is(Kind::bytes) ? 1 + value.size() / 16 : 1); }

  /// Throws TimedOut. Call it before and after work whose cost cannot be told in advance.
  void check_clock() {
    const auto now = std::chrono::steady_clock::now();
    if (deadline_ == decltype(deadline_){}) deadline_ = now + setting.budget;
    if (now >= deadline_) throw TimedOut{};
    fuel_ = fuel_between_checks;
  }

  [[nodiscard]] Value error(std::string_view message) const { return Value::error(scratch.c_string(message)); }

  const Value* variables;
  Value* locals = nullptr;
  rules::Arena& scratch;
  const Setting& setting;

 private:
  static constexpr std::int64_t fuel_between_checks = 4096;

  std::int64_t fuel_ = fuel_between_checks;
  std::chrono::steady_clock::time_point deadline_;
};

}  // namespace cel
