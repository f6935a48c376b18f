#include "http_client/cookie_jar.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "http_client/request.hpp"

namespace http {
namespace {

std::string_view trim_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Removes the next `name=value;` from `text`, and returns its two parts.
std::pair<std::string_view, std::string_view> take_attribute(std::string_view& text) {
  const std::string_view attribute = text.substr(0, text.find(';'));
  text.remove_prefix(std::min(attribute.size() + 1, text.size()));
  const std::string_view name = attribute.substr(0, attribute.find('='));
  return {trim_blanks(name), trim_blanks(attribute.substr(std::min(name.size() + 1, attribute.size())))};
}

std::optional<std::time_t> parse_cookie_date(std::string text) {
  std::ranges::replace(text, '-', ' ');
  for (const char* format : {"%a, %d %b %y %T", "%a, %d %b %Y %T"}) {
    if (std::tm time{}; strptime(text.c_str(), format, &time) != nullptr) return timegm(&time);
  }
  return std::nullopt;
}

bool matches_path(std::string_view path, std::string_view prefix) {
  return path.starts_with(prefix) &&
         (path.size() == prefix.size() || prefix.ends_with('/') || path[prefix.size()] == '/');
}

}  // namespace

bool CookieJar::Cookie::matches_host(std::string_view host) const {
  if (includes_subdomains && host.size() > domain.size() && host[host.size() - domain.size() - 1] == '.')
    host.remove_prefix(host.size() - domain.size());
  return equals_ignoring_case(host, domain);
}

void CookieJar::store_cookie(const Origin& origin, std::string_view target, std::string_view header) {
  constexpr std::size_t max_cookie_count = 200;
  if (header.find('=') >= header.find(';')) return;
  const std::string_view path = target.substr(0, target.find('?'));
  const auto [name, value] = take_attribute(header);
  Cookie cookie{std::string(name), std::string(value), origin.host,
                std::string(path.substr(0, std::max<std::size_t>(path.rfind('/'), 1)))};
  std::optional<std::int32_t> max_age_s;
  while (!header.empty()) {
    const auto [attribute, text] = take_attribute(header);
    if (equals_ignoring_case(attribute, "Path") && text.starts_with('/')) {
      cookie.path = text;
    } else if (equals_ignoring_case(attribute, "Domain") && !text.empty()) {
      cookie.domain = text.substr(text.starts_with('.') ? 1 : 0);
      cookie.includes_subdomains = true;
    } else if (equals_ignoring_case(attribute, "Secure")) {
      cookie.is_secure = true;
    } else if (equals_ignoring_case(attribute, "Expires")) {
      cookie.expiry_time = parse_cookie_date(std::string(text));
    } else if (std::int32_t seconds = 0;
               equals_ignoring_case(attribute, "Max-Age") &&
               std::from_chars(text.data(), text.data() + text.size(), seconds).ec == std::errc{}) {
      max_age_s = seconds;
    }
  }
  if (max_age_s) cookie.expiry_time = std::time(nullptr) + *max_age_s;
  if (!cookie.matches_host(origin.host)) return;
  std::erase_if(cookies_, [&](const Cookie& stored) {
    return stored.has_expired() || (stored.name == cookie.name && stored.path == cookie.path &&
                                    equals_ignoring_case(stored.domain, cookie.domain));
  });
  if (cookie.has_expired()) return;
  if (cookies_.size() == max_cookie_count) cookies_.erase(cookies_.begin());
  const auto shorter =
      std::ranges::find_if(cookies_, [&](const Cookie& stored) { return stored.path.size() < cookie.path.size(); });
  cookies_.insert(shorter, std::move(cookie));
}

std::string CookieJar::format_header(const Origin& origin, std::string_view target) const {
  std::string header;
  for (const Cookie& cookie : cookies_) {
    // Browsers also treat loopback as secure.
    const bool is_secure =
        origin.tls || origin.host == "127.0.0.1" || origin.host == "::1" || origin.host == "localhost";
    if (cookie.matches_host(origin.host) && matches_path(target.substr(0, target.find('?')), cookie.path) &&
        (is_secure || !cookie.is_secure) && !cookie.has_expired()) {
      header.append(header.empty() ? "" : "; ").append(cookie.name).append("=").append(cookie.value);
    }
  }
  return header;
}

}  // namespace http
