#pragma once
// Recognising and reading a file of results, ours or another tool's. Nothing in it is ever executed.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "interchange/export.hpp"

namespace host {

/// Throws an InputError that names `origin` and says why, if the text is of no known format, truncated or damaged.
/// Another tool's run has that tool's name, also as `tool` in its environment, and a uuid that follows from the text.
[[nodiscard]] RunArchive read_results(std::string_view text, const std::string& origin);
[[nodiscard]] RunArchive read_results_file(const std::string& path);

/// Returns true if the file is one of SQLite's, as a history is.
[[nodiscard]] bool is_database(const std::string& path);

/// Reads "2031-05-17", or that with a time and perhaps a zone, as in ISO 8601. Without a zone it is UTC.
[[nodiscard]] std::optional<std::int64_t> parse_date_ms(const std::string& text);

/// A uuid that is the same whenever `content` is.
[[nodiscard]] std::string derive_uuid(std::string_view content);

}  // namespace host
