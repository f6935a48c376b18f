#include "http_client/request.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

namespace http {
namespace {

std::string encode_base64(const std::string& text) {
  std::string encoded(text.size() / 3 * 4 + 5, '\0');
  encoded.resize(static_cast<std::size_t>(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                                                          reinterpret_cast<const unsigned char*>(text.data()),
                                                          static_cast<int>(text.size()))));
  return encoded;
}

void remove_header(Headers& headers, std::string_view name) {
  std::erase_if(headers, [name](const auto& header) { return equals_ignoring_case(header.first, name); });
}

}  // namespace

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  const auto to_lower = [](unsigned char c) { return std::tolower(c); };
  return std::ranges::equal(left, right, {}, to_lower, to_lower);
}

Request::Request(std::string request_method, Origin request_origin, std::string request_target,
                 const Headers& request_headers, std::string request_body)
    : method(std::move(request_method)),
      origin(std::move(request_origin)),
      target(std::move(request_target)),
      headers{{"Host", origin.authority}, {"User-Agent", "bench-host"}},
      body(std::move(request_body)) {
  if (!origin.credentials.empty()) headers.emplace_back("Authorization", "Basic " + encode_base64(origin.credentials));
  for (const auto& [name, value] : request_headers) {
    if (name.empty() || percent_encode(name, "!#$%&'*+^`|") != name ||
        value.find_first_of("\r\n\0", 0, 3) != std::string::npos) {
      throw std::invalid_argument("has a header with an invalid name, or with a line break in its value");
    }
    remove_header(headers, name);
    headers.emplace_back(name, value);
  }
  remove_header(headers, "Content-Length");
  remove_header(headers, "Transfer-Encoding");
  if (!body.empty() || method == "POST" || method == "PUT" || method == "PATCH")
    headers.emplace_back("Content-Length", std::to_string(body.size()));
}

void Request::serialize(std::string& bytes, std::string_view cookies) const {
  bytes.assign(method).append(" ").append(target).append(" HTTP/1.1\r\n");
  for (const auto& [name, value] : headers) {
    bytes.append(name).append(": ").append(value);
    if (!cookies.empty() && equals_ignoring_case(name, "Cookie")) bytes.append("; ").append(std::exchange(cookies, ""));
    bytes.append("\r\n");
  }
  if (!cookies.empty()) bytes.append("Cookie: ").append(cookies).append("\r\n");
  bytes.append("\r\n").append(body);
}

bool is_redirect(const Response& response) {
  const int status = response.status;
  return !response.location.empty() && ((status >= 301 && status <= 303) || status == 307 || status == 308);
}

Request make_redirected_request(const Request& request, const Response& response) {
  Url url = resolve_url({request.origin, request.target}, response.location);
  const bool becomes_get =
      response.status == 303 ? request.method != "HEAD" : response.status < 303 && request.method == "POST";
  Headers headers;
  for (const auto& header : request.headers) {
    if (equals_ignoring_case(header.first, "Content-Type") ? !becomes_get : url.origin.is_same_server(request.origin))
      headers.push_back(header);
  }
  return {becomes_get ? "GET" : request.method, std::move(url.origin), std::move(url.target), headers,
          becomes_get ? "" : request.body};
}

}  // namespace http
