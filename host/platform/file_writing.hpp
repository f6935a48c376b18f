#pragma once
// Replaces files so that a failure leaves the earlier content.

#include <string>
#include <string_view>

namespace host {

/// Creates the parent directories, and replaces a regular file atomically; its symbolic links, owner and permissions
/// stay. A device, a pipe or an open descriptor such as /dev/stdout is written directly.
/// Throws std::system_error, or an InputError if the file is a registered input.
void write_file(const std::string& path, std::string_view content, bool executable = false);

/// Registers `path` as an output. Throws an InputError if it is an input, or if `write_file` could not write it.
void require_writable(const std::string& path);

/// Throws an InputError unless `path` can be written or created. It neither opens nor creates the file.
void require_write_permission(const std::string& path);

/// Returns the absolute path that `path` leads to, even if that does not exist. Stops at a descriptor's link in /proc.
[[nodiscard]] std::string resolve_symlinks(const std::string& path);

}  // namespace host
