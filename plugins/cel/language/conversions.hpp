#pragma once
// The bodies of CEL's conversion functions.

#include <optional>

#include "cel/language/frame.hpp"

namespace cel {

/// Empty unless all of `text` is a number that a double can hold. One too close to zero is zero.
[[nodiscard]] std::optional<double> parse_real(std::string_view text);

Value to_int(Value a, Value none, Frame& frame);
Value to_uint(Value a, Value none, Frame& frame);
Value to_double(Value a, Value none, Frame& frame);
Value to_string(Value a, Value none, Frame& frame);
Value to_bytes(Value a, Value none, Frame& frame);
Value to_bool(Value a, Value none, Frame& frame);
Value to_timestamp(Value a, Value none, Frame& frame);
Value to_duration(Value a, Value none, Frame& frame);

}  // namespace cel
