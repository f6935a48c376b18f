#include "http_client/response_parser.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>

namespace http {
namespace {

constexpr std::uint64_t max_body_bytes = 256 << 20;
constexpr std::uint32_t max_header_bytes = 256 << 10;

}  // namespace

ResponseParser::ResponseParser(Response& response, bool expects_body, bool keeps_body)
    : response_(response), keeps_body_(keeps_body) {
  response.body.clear();
  response.location.clear();
  response.set_cookies.clear();
  header_limit(max_header_bytes);
  body_limit(max_body_bytes);
  skip(!expects_body);
}

void ResponseParser::on_response_impl(int status, Text /*reason*/, int /*version*/, ErrorCode& /*error*/) {
  response_.status = status;
}

void ResponseParser::on_field_impl(boost::beast::http::field field, Text /*name*/, Text value, ErrorCode& /*error*/) {
  using Field = boost::beast::http::field;
  const std::string_view text(value.data(), value.size());
  if (field == Field::location) {
    response_.location = text;
  } else if (field == Field::set_cookie) {
    response_.set_cookies.emplace_back(text);
  } else if (field == Field::content_encoding) {
    is_compressed_ = equals_ignoring_case(text, "gzip") || equals_ignoring_case(text, "x-gzip") ||
                     equals_ignoring_case(text, "deflate");
  }
}

std::size_t ResponseParser::on_body_impl(Text body, ErrorCode& /*error*/) {
  if (keeps_body_ || is_compressed_) response_.body.append(body.data(), body.size());
  return body.size();
}

std::string ResponseParser::decode_body() {
  constexpr int detects_gzip_or_zlib = 32;
  if (!is_compressed_ || response_.body.empty()) return "";
  const std::string compressed = std::exchange(response_.body, {});
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(compressed.data());
  stream.avail_in = static_cast<uInt>(compressed.size());
  int status = inflateInit2(&stream, MAX_WBITS + detects_gzip_or_zlib);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  while (status == Z_OK) {
    std::array<char, 16 << 10> buffer;
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    status = inflate(&stream, Z_NO_FLUSH);
    response_.body.append(buffer.data(), buffer.size() - stream.avail_out);
    if (response_.body.size() > max_body_bytes) return "the decompressed body exceeds the limit of 256 MiB";
    if (status == Z_STREAM_END && stream.avail_in != 0) status = inflateReset(&stream);  // Another member follows.
  }
  return status == Z_STREAM_END ? "" : "the compressed body is corrupt or truncated";
}

}  // namespace http
