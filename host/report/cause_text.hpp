#pragma once
// The short account of a regression's cause.

#include "analysis/variant_comparison.hpp"
#include "model/cause.hpp"

namespace host {

/// Returns the result's cause if it belongs to `change`: the regression of `time`, or else the first gated regression.
[[nodiscard]] const Cause* find_cause(const ComparedResult& compared, const Change& change);

/// Returns a line for each of the first three functions, one for the resources and one for the limitation.
[[nodiscard]] Names describe_cause(const Cause& cause, std::size_t max_name_bytes);

/// Shortens a C++ function's name to about `max_bytes`. It elides template and function arguments from the innermost
/// outwards, and then the start of the name.
[[nodiscard]] std::string abbreviate_function_name(const std::string& name, std::size_t max_bytes);

}  // namespace host
