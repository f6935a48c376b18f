#pragma once
// Whole files. Errors are std::system_error, with the path in the message.

#include <cstddef>
#include <string>
#include <string_view>

#include "platform/file_writing.hpp"

namespace host {

inline constexpr std::size_t any_size = ~std::size_t{0};

/// Stops early once it has more than `limit_bytes`.
[[nodiscard]] std::string read_to_end(int descriptor, std::size_t limit_bytes = any_size);
[[nodiscard]] std::string read_file(const std::string& path, std::size_t limit_bytes = any_size);

/// Reads a file that the user named, and registers it as an input. Any failure is an InputError, and so is a file
/// larger than `limit_bytes`.
[[nodiscard]] std::string read_input(const std::string& path, std::size_t limit_bytes);

[[nodiscard]] std::string compute_sha256_hex(std::string_view content);

/// The directory of bench-host and of the bundled plugins' programs.
[[nodiscard]] std::string get_programs_directory();

/// A path in the installation's private directory, which holds the worker and the bundled plugins.
[[nodiscard]] std::string get_installed_path(std::string_view relative);

}  // namespace host
