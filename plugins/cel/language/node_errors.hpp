#pragma once
// The error values that nodes return.

#include "cel/language/evaluator.hpp"

namespace cel::run {

/// Gives a new error the location where it arose.
inline Value attach_location(Value value, SourceLocation location) {
  return value.is(Kind::error) ? Value::error(value.message(), location) : value;
}

/// The error for a value of the wrong kind; the value itself if it is already one.
[[gnu::cold]] Value make_kind_error(std::string_view expected, Value found, SourceLocation location, Frame& frame);

inline bool is_bool(Value value, bool truth) {
  return value.is(Kind::boolean) && value.as_bool() == truth;
}

}  // namespace cel::run
