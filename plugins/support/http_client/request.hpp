#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "http_client/url.hpp"

namespace http {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
  /// A later header replaces an earlier one of its name. Throws std::invalid_argument for a line break in a header.
  Request(std::string request_method, Origin request_origin, std::string request_target,
          const Headers& request_headers = {}, std::string request_body = "");

  /// Replaces `bytes` with the HTTP/1.1 message. `cookies` are added to its Cookie header.
  void serialize(std::string& bytes, std::string_view cookies = "") const;

  std::string method;
  Origin origin;
  std::string target;
  Headers headers;
  std::string body;
};

struct Response {
  int status = 0;
  std::string body;  ///< Decompressed.
  std::string location;
  std::vector<std::string> set_cookies;
};

/// Compares ASCII text without regard to case.
[[nodiscard]] bool equals_ignoring_case(std::string_view left, std::string_view right);

/// Returns true for the statuses that a client follows.
[[nodiscard]] bool is_redirect(const Response& response);

/// Returns the request that follows the redirect `response`. Another origin gets no header but the Content-Type,
/// because any other may hold a credential. Throws std::invalid_argument if the Location is not an HTTP URL.
[[nodiscard]] Request make_redirected_request(const Request& request, const Response& response);

}  // namespace http
