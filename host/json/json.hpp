#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/value.hpp"

namespace host {

enum class JsonLayout : std::uint8_t { compact, indented };

/// Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string to_json(const Value& value, JsonLayout layout = JsonLayout::compact);

/// Throws std::range_error on text that is not JSON.
[[nodiscard]] Value parse_json(std::string_view text);

/// For other programs' files: a bare NaN or Infinity reads as null, and an integer may have over 64 bits. They can be
/// too large to hold as one tree. If the root has a list named `list`, `consume_item` gets the rest of the root with
/// each item in turn, and the items that it consumes (by returning true) are left out of the result.
[[nodiscard]] Value parse_lenient_json(std::string_view text, std::string_view list,
                                       const std::function<bool(const Value& root, const Value& item)>& consume_item);

}  // namespace host
