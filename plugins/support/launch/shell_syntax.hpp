#pragma once
// POSIX shell quoting, for command lines that run without a shell.

#include <string>
#include <string_view>
#include <vector>

namespace launch {

/// Splits at spaces, with quotes and backslashes as in a POSIX shell, and expands nothing.
/// Throws std::invalid_argument for an unterminated quote, and for syntax that requires a shell.
[[nodiscard]] std::vector<std::string> split_words(std::string_view line);

}  // namespace launch
