#pragma once

#include <filesystem>

namespace host {

/// Returns $TMPDIR, or /tmp if that is unset or empty. Throws an InputError if it is no writable directory.
[[nodiscard]] std::filesystem::path get_temporary_directory();

/// The same, for files that will be executed or loaded.
[[nodiscard]] std::filesystem::path get_executable_temporary_directory();

}  // namespace host
