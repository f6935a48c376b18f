#pragma once
// CEL's extension libraries. Each file of this directory defines one table of functions.

#include <span>

#include "cel/language/functions.hpp"

namespace cel {

[[nodiscard]] std::span<const Function> get_encoder_functions();
[[nodiscard]] std::span<const Function> get_format_functions();
[[nodiscard]] std::span<const Function> get_list_functions();
[[nodiscard]] std::span<const Function> get_math_functions();
[[nodiscard]] std::span<const Function> get_network_functions();
[[nodiscard]] std::span<const Function> get_optional_functions();
[[nodiscard]] std::span<const Function> get_set_functions();
[[nodiscard]] std::span<const Function> get_string_functions();

/// Returns `list` in the order of `keys`, which has one for each item. Items with equal keys keep their order.
Value sort_by_keys(Value list, Value keys, Frame& frame);

Value reverse_string(Value text, Frame& frame);

/// `collection[?key]`. `collection` may be optional itself.
Value find_optional_element(Value collection, Value key, Frame& frame);

/// Returns null if `values` are too few to repay hashing, or if one of them cannot be a map's key.
[[nodiscard]] const rules::KeyIndex* index_if_large(std::span<const Value> values, Frame& frame);

}  // namespace cel
