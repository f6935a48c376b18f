#include "http_client/url.hpp"

#include <uriparser/Uri.h>

#include <charconv>
#include <cstdint>
#include <stdexcept>

namespace http {
namespace {

std::string to_string(const UriTextRangeA& range) {
  return {range.first, range.afterLast};
}

std::string percent_decode(std::string text) {
  text.resize(static_cast<std::size_t>(uriUnescapeInPlaceA(text.data()) - text.data()));
  return text;
}

bool is_port(const std::string& text) {
  std::uint16_t port = 0;
  return std::from_chars(text.data(), text.data() + text.size(), port).ec == std::errc{};
}

/// A parsed URI. It points into the text that it was parsed from.
struct Uri : UriUriA {
  Uri() : UriUriA{} {}
  Uri(const Uri&) = delete;
  Uri& operator=(const Uri&) = delete;
  ~Uri() { uriFreeUriMembersA(this); }

  bool parse(const std::string& text) {
    return uriParseSingleUriExA(this, text.data(), text.data() + text.size(), nullptr) == URI_SUCCESS;
  }
};

/// `text` is `scheme://host[:port]`.
Origin parse_origin(const std::string& text) {
  constexpr const char* invalid_authority = "has no valid host and port";
  Uri uri;
  if (!uri.parse(text)) throw std::invalid_argument(invalid_authority);
  Origin origin{.tls = to_string(uri.scheme) == "https",
                .authority = text.substr(text.find("//") + 2),
                .host = to_string(uri.hostText)};
  origin.port = uri.portText.first != nullptr ? to_string(uri.portText) : origin.tls ? "443" : "80";
  // RFC 3986 allows more characters in a host than a resolver does.
  if (origin.host.empty() || percent_encode(origin.host, ":") != origin.host || !is_port(origin.port))
    throw std::invalid_argument(invalid_authority);
  return origin;
}

}  // namespace

// The target may hold placeholders, and a password any character of a secret, so neither has to conform to RFC 3986.
Url parse_url(std::string_view text) {
  if (!text.starts_with("https://") && !text.starts_with("http://"))
    throw std::invalid_argument("must start with http:// or https://");
  const std::string scheme_prefix(text.substr(0, text.find("//") + 2));
  text = text.substr(0, text.find('#')).substr(scheme_prefix.size());
  const std::string_view authority = text.substr(0, text.find_first_of("/?"));
  const std::size_t host_index = authority.rfind('@') + 1;

  Url url{parse_origin(scheme_prefix + std::string(authority.substr(host_index))),
          std::string(text.substr(authority.size()))};
  if (host_index > 0) url.origin.credentials = percent_decode(std::string(authority.substr(0, host_index - 1)));
  if (!url.target.starts_with('/')) url.target.insert(0, "/");
  return url;
}

// Queries are kept out of the parser, because servers put characters in them that RFC 3986 forbids.
Url resolve_url(const Url& base, std::string_view reference) {
  constexpr std::size_t max_growth_bytes = 64;
  reference = reference.substr(0, reference.find('#'));
  const std::string_view path = reference.substr(0, reference.find('?'));
  const std::string base_text = (base.origin.tls ? "https://" : "http://") + base.origin.authority +
                                percent_encode(base.target.substr(0, base.target.find('?')), "%/:@!$&'()*+,;=");
  const std::string reference_text = encode_target(path);
  Uri base_uri;
  Uri reference_uri;
  Uri resolved;
  std::string text(base_text.size() + reference_text.size() + max_growth_bytes, '\0');
  if (!base_uri.parse(base_text) || !reference_uri.parse(reference_text) ||
      uriAddBaseUriA(&resolved, &reference_uri, &base_uri) != URI_SUCCESS ||
      uriToStringA(text.data(), &resolved, static_cast<int>(text.size()), nullptr) != URI_SUCCESS) {
    throw std::invalid_argument("is not a valid URL");
  }
  // uriToString spells an IPv6 address in full, so the origin is taken from the texts.
  Url url =
      reference_uri.hostText.first == nullptr
          ? Url{base.origin}
          : parse_url(reference_uri.scheme.first == nullptr ? base_text.substr(0, base_text.find("//")) + reference_text
                                                            : reference_text);
  url.target = parse_url(text.c_str()).target + encode_target(reference.substr(path.size()));
  return url;
}

std::string percent_encode(std::string_view text, std::string_view unescaped_characters) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_unescaped = (byte < 0x80 && std::isalnum(byte) != 0) ||
                              std::string_view("-._~").find(c) != std::string_view::npos ||
                              unescaped_characters.find(c) != std::string_view::npos;
    encoded += is_unescaped ? std::string(1, c) : std::string{'%', hex[byte / 16], hex[byte % 16]};
  }
  return encoded;
}

std::string encode_target(std::string_view target) {
  return percent_encode(target, "%/?:@!$&'()*+,;=[]");
}

}  // namespace http
