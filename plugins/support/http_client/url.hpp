#pragma once

#include <string>
#include <string_view>

namespace http {

struct Origin {
  bool tls = false;
  std::string authority;  ///< The value of the Host header.
  std::string host;
  std::string port;
  std::string credentials;  ///< `user:password`, decoded.
  bool operator==(const Origin&) const = default;

  [[nodiscard]] bool is_same_server(const Origin& other) const {
    return tls == other.tls && host == other.host && port == other.port;
  }
};

struct Url {
  Origin origin;
  std::string target;  ///< The path and the query; starts with a slash.
};

/// Throws std::invalid_argument, whose message follows the setting's name.
[[nodiscard]] Url parse_url(std::string_view text);

/// Resolves `reference`, such as a Location header, against `base`. Throws as parse_url does.
[[nodiscard]] Url resolve_url(const Url& base, std::string_view reference);

/// Percent-encodes all but letters, digits, `-._~` and the characters in `unescaped_characters`.
[[nodiscard]] std::string percent_encode(std::string_view text, std::string_view unescaped_characters = "");

/// Percent-encodes the characters that a request target may not contain, and keeps existing escapes.
[[nodiscard]] std::string encode_target(std::string_view target);

}  // namespace http
