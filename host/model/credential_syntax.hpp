#pragma once
// Finds credentials by their position: in a URL, after `password=`, in a header or in a command's arguments.
// Each result is a substring of the argument that holds it.

#include <cstddef>
#include <string_view>
#include <vector>

#include "model/names.hpp"

namespace host {

/// Returns the credentials in `text` in order; they do not overlap.
[[nodiscard]] std::vector<std::string_view> find_credentials(std::string_view text);

/// Returns only the credentials in a URL's user information, and the unambiguous ones in its query.
[[nodiscard]] std::vector<std::string_view> find_url_credentials(std::string_view text);

/// Returns the credential in `arguments[index]`, judged by its own prefix and by the earlier arguments; or nothing.
[[nodiscard]] std::string_view find_argument_credential(const std::vector<std::string_view>& arguments,
                                                        std::size_t index);

}  // namespace host
