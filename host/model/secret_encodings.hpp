#pragma once
// Recognises a secret in the encodings that bench-host, its plugins and a shell apply.

#include <cstddef>
#include <string>
#include <string_view>

#include "model/names.hpp"

namespace host {

/// The characters that can start an escaped byte.
inline constexpr std::string_view escape_prefixes = "%+\\&'";

/// Returns the length of the longest prefix of `text` that spells `secret`, or 0. Each byte may be literal,
/// percent-encoded, form-encoded, escaped for JSON or a shell, or an XML entity.
[[nodiscard]] std::size_t match_escaped(std::string_view text, std::string_view secret);

/// Returns the base64 characters that depend on `secret` alone, for each offset in the encoded data and both alphabets.
[[nodiscard]] Names encode_base64_fragments(std::string_view secret);

/// Returns `text` with each character outside ASCII as a JSON `\uXXXX` escape.
[[nodiscard]] std::string escape_non_ascii(std::string_view text);

[[nodiscard]] std::string decode_percent(std::string_view text);

}  // namespace host
