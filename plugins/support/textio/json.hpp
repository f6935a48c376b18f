#pragma once
// JSON serialization.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace textio {

/// Returns a quoted string. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string to_json_string(std::string_view text);
/// Returns `null` if `number` is not finite.
[[nodiscard]] std::string to_json_number(double number);

/// Member names with serialized values.
using JsonMembers = std::vector<std::pair<std::string, std::string>>;
[[nodiscard]] std::string to_json_object(const JsonMembers& members);
[[nodiscard]] std::string to_json_array(const std::vector<std::string>& items);

}  // namespace textio
