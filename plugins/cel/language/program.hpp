#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cel/language/compiler.hpp"
#include "rules/value/json.hpp"

namespace cel {

/// A CEL expression, parsed, checked and compiled. It never changes, so threads may share it.
class Program {
 public:
  /// Throws rules::InvalidInput, whose message starts with the column.
  Program(std::string_view source, const Environment& environment);

  /// `variables` holds a value for each of the environment's, in their order. The result may point into them, into
  /// `scratch` and into the program. A failure is a value of the kind `error`, for `explain`.
  [[nodiscard]] Value evaluate(std::span<const Value> variables, rules::Scratch& scratch) const {
    if (variables.size() != variable_count_) [[unlikely]]
      return Value::error("each variable needs exactly one value");
    try {
      Frame frame(variables.data(), scratch, setting_);
      if (plan_.locals != 0) frame.locals = scratch.allocate<Value>(plan_.locals);
      return (*plan_.root)(frame);
    } catch (const TimedOut&) {
      return timed_out(scratch);
    } catch (const rules::ArenaFull&) {
      return out_of_memory();
    }
  }

  /// The message of an error from `evaluate`, after its column if it has one.
  [[nodiscard]] std::string explain(Value error) const { return locate(error.offset(), error.message()); }

  /// Returns false only if no evaluation reads the environment's variable `slot`.
  [[nodiscard]] bool may_use_variable(std::size_t slot) const {
    return (plan_.used_variables & get_variable_bit(slot)) != 0;
  }

  /// `dyn` where only evaluation can tell.
  [[nodiscard]] Kind result_kind() const { return result_kind_; }

 private:
  [[nodiscard]] Value timed_out(rules::Scratch& scratch) const;
  [[nodiscard]] static Value out_of_memory();
  [[nodiscard]] std::string locate(SourceLocation location, std::string_view message) const;

  alignas(8) char buffer_[2048];  ///< Enough for most programs, which then take nothing from the heap.
  rules::Arena arena_{buffer_};
  std::string_view source_;
  Plan plan_;
  std::size_t variable_count_;
  Setting setting_;
  Kind result_kind_;
};

}  // namespace cel
