#pragma once
// Archived files, as the history and an export hold them.

#include <optional>
#include <string>
#include <string_view>

namespace host {

inline constexpr std::size_t max_unpacked_bytes = 1'000'000'000;

/// One Zstandard frame.
[[nodiscard]] std::string compress(std::string_view content);
/// Returns the content size in the frame header; empty if the frame is damaged.
[[nodiscard]] std::optional<std::size_t> get_unpacked_size(std::string_view packed);
/// Empty if the frame is damaged, or would give more than `max_unpacked_bytes`.
[[nodiscard]] std::optional<std::string> decompress(std::string_view packed);

[[nodiscard]] std::string to_base64(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

}  // namespace host
