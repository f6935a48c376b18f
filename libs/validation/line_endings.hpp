#pragma once

#include <string>
#include <string_view>

namespace validation {

/// Returns `text` with an LF for each CR that no LF follows. yaml-cpp does not accept such a CR as a line ending.
[[nodiscard]] inline std::string replace_lone_carriage_returns(std::string_view text) {
  std::string replaced(text);
  for (std::size_t offset = 0; offset < replaced.size(); ++offset) {
    if (replaced[offset] == '\r' && replaced[offset + 1] != '\n') replaced[offset] = '\n';
  }
  return replaced;
}

}  // namespace validation
