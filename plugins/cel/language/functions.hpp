#pragma once
// CEL's operators and functions, in one table that the checker and the evaluator both read.

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "cel/language/frame.hpp"

namespace cel {

/// The functions that a stage treats specially, in the order of the table.
enum class Builtin : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  modulo,
  less,
  at_most,
  greater,
  at_least,
  equal,
  not_equal,
  in,
  index,
  negate,
  logical_not,
  has_path,
  in_list,
  matches,
  timestamp,
  duration,
  other,
};

enum class Style : std::uint8_t { global, method, either };

/// What the checker or the compiler must know of a function, beyond the kinds of its overloads.
enum class Trait : std::uint8_t {
  none,
  keeps_type,        ///< Its result has the type of its first argument.
  returns_strings,   ///< A list of them.
  returns_ints,      ///< A list of them.
  returns_element,   ///< Of its first argument.
  wraps_argument,    ///< In an optional.
  wraps_element,     ///< Of its first argument, in an optional.
  selects_optional,  ///< `or`, which evaluates its second argument only if it needs it.
  selects_value,     ///< `orValue`, likewise.
  indexes,           ///< `[?]`.
  folds_arguments,   ///< `f(a, b, c)` is `f(f(a, b), c)`.
  parses_text,       ///< A call with a constant is evaluated once.
};

/// The kind of an argument that a call lacks. No real argument has it: an error ends the call first.
constexpr Kind no_argument = Kind::error;

struct Overload {
  Kind result;
  Kind a;
  Kind b = no_argument;
  Kind c = no_argument;
  Kind d = no_argument;
};

constexpr std::size_t max_argument_count = 4;

struct Function {
  /// Called only with kinds that an overload lists.
  using Body = Value (*)(Value a, Value b, Frame& frame);
  /// For a function that may take more than two arguments.
  using SpanBody = Value (*)(std::span<const Value> arguments, Frame& frame);

  constexpr Function(std::string_view called, Style written, std::span<const Overload> signatures, SpanBody does,
                     Trait property = Trait::none)
      : name(called),
        style(written),
        builtin(Builtin::other),
        trait(property),
        overloads(signatures),
        span_body(does) {}

  constexpr Function(std::string_view called, Style written, std::span<const Overload> signatures, Body does,
                     Trait property)
      : Function(called, written, signatures, does) {
    trait = property;
  }

  constexpr Function(std::string_view called, Style written, std::span<const Overload> signatures, Body does,
                     Builtin is = Builtin::other)
      : name(called), style(written), builtin(is), overloads(signatures), body(does) {
    constexpr unsigned any_value = (1U << static_cast<unsigned>(Kind::error)) - 1;
    for (const Overload& overload : overloads) {
      for (std::size_t a = 0; a < second_kinds_.size(); ++a) {
        if (overload.a != dyn && overload.a != static_cast<Kind>(a)) continue;
        second_kinds_[a] |= overload.b == dyn ? any_value : 1U << static_cast<unsigned>(overload.b);
      }
    }
  }

  [[nodiscard]] bool accepts(Kind a, Kind b) const {
    return (second_kinds_[static_cast<std::size_t>(a)] >> static_cast<unsigned>(b) & 1) != 0;
  }

  std::string_view name;
  Style style;
  Builtin builtin;
  Trait trait = Trait::none;
  std::span<const Overload> overloads;
  Body body = nullptr;
  SpanBody span_body = nullptr;

 private:
  std::array<std::uint16_t, static_cast<std::size_t>(Kind::error)> second_kinds_{};
};

[[nodiscard]] const Function& function(Builtin builtin);
/// Returns null for an unknown name. Prefers a function that can be called in this style.
[[nodiscard]] const Function* find_function(std::string_view name, bool has_receiver);

/// Code points.
[[nodiscard]] std::int64_t count_letters(std::string_view utf8);

/// `b` lists the types of the arguments after the first.
[[nodiscard]] std::string no_such_overload(const Function& function, std::string_view a, std::string_view b);

}  // namespace cel
