#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "http_client/url.hpp"

namespace http {

/// One user's cookies, as RFC 6265 describes them, without a list of public suffixes.
class CookieJar {
 public:
  /// Applies the value of a Set-Cookie header in the response to a request for `target`.
  void store_cookie(const Origin& origin, std::string_view target, std::string_view header);
  /// Returns the value of the Cookie header for a request; empty if there is none.
  [[nodiscard]] std::string format_header(const Origin& origin, std::string_view target) const;

 private:
  struct Cookie {
    std::string name;
    std::string value;
    std::string domain;
    std::string path;
    std::optional<std::time_t> expiry_time;
    bool includes_subdomains = false;
    bool is_secure = false;

    [[nodiscard]] bool matches_host(std::string_view host) const;
    [[nodiscard]] bool has_expired() const { return expiry_time && *expiry_time <= std::time(nullptr); }
  };

  std::vector<Cookie> cookies_;  // Longer paths first.
};

}  // namespace http
