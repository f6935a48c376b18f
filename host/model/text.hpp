#pragma once

#include <string>
#include <string_view>

namespace host {

/// Returns `bytes` without a byte-order mark. Throws an InputError, with `origin` and the line, unless they are UTF-8.
[[nodiscard]] std::string_view require_utf8_text(std::string_view bytes, const std::string& origin);

}  // namespace host
