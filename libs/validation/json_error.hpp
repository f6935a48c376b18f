#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace validation {

/// simdjson's default nesting limit.
inline constexpr std::size_t default_max_json_depth = 1024;

/// Returns why simdjson rejected `json` with `simdjson_error`. A syntax error is given with its line and column, or
/// with its column alone if `json` has one line. The message never quotes `json`, which may hold a credential.
[[nodiscard]] std::string describe_json_error(std::string_view json, int simdjson_error,
                                              std::size_t max_depth = default_max_json_depth);

}  // namespace validation
