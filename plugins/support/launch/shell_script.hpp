#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "launch/placeholders.hpp"

namespace launch {

/// Returns the arguments that make `/bin/sh` run `script`. Placeholder values are passed as arguments, so they are
/// never parsed as code. Throws std::invalid_argument for a placeholder in a position where the shell cannot expand it.
[[nodiscard]] std::vector<std::string> make_shell_command(std::string_view script, const StringMap& values);

}  // namespace launch
