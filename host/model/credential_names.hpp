#pragma once
// Decides from a name, and where that is ambiguous from the value, whether a named value is a credential.

#include <cstdint>
#include <string_view>

namespace host {

/// Where a name appears. `first_pass` is an ordinary parameter, for example, but `db2_pass` in `env` is a password.
enum class NameContext : std::uint8_t { parameter, option, environment, web };

[[nodiscard]] bool is_credential(std::string_view name, std::string_view value, NameContext context);

/// Returns true if `value` is long and mixed enough not to occur in ordinary text by chance.
[[nodiscard]] bool is_distinctive(std::string_view value);

}  // namespace host
