#pragma once

#include <boost/beast/http/basic_parser.hpp>
#include <boost/version.hpp>
#include <string>

#include "http_client/request.hpp"

namespace http {

/// Beast's parser, which fills a Response and allocates nothing for the headers that are not part of one.
class ResponseParser final : public boost::beast::http::basic_parser<false> {
 public:
  /// Clears `response`. Its body stays empty unless `keeps_body` is set or the body is compressed.
  ResponseParser(Response& response, bool expects_body, bool keeps_body);

  /// Decompresses the body of a complete response. Returns the reason if that fails, or else an empty string.
  [[nodiscard]] std::string decode_body();

 private:
  using ErrorCode = boost::beast::error_code;
  using Text = boost::beast::string_view;

  void on_response_impl(int status, Text reason, int version, ErrorCode& error) override;
  void on_field_impl(boost::beast::http::field field, Text name, Text value, ErrorCode& error) override;
#if BOOST_VERSION >= 109000  // Earlier versions pass trailer fields to `on_field_impl` themselves.
  void on_trailer_field_impl(boost::beast::http::field field, Text name, Text value, ErrorCode& error) override {
    on_field_impl(field, name, value, error);
  }
#endif
  std::size_t on_body_impl(Text body, ErrorCode& error) override;
  std::size_t on_chunk_body_impl(std::uint64_t /*remaining_bytes*/, Text body, ErrorCode& error) override {
    return on_body_impl(body, error);
  }
  void on_request_impl(boost::beast::http::verb, Text, Text, int, ErrorCode&) override {}
  void on_header_impl(ErrorCode&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, ErrorCode&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, ErrorCode&) override {}
  void on_finish_impl(ErrorCode&) override {}

  Response& response_;
  bool keeps_body_;
  bool is_compressed_ = false;
};

}  // namespace http
