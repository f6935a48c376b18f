#pragma once
// The Asio objects behind a Client. Only this library includes it, because Asio is slow to compile.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <map>
#include <optional>
#include <vector>

#include "http_client/client.hpp"
#include "http_client/url.hpp"

namespace http {

namespace asio = boost::asio;

// A concrete executor avoids the indirection of Asio's default one in each operation.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
using Timer =
    asio::basic_waitable_timer<std::chrono::steady_clock, asio::wait_traits<std::chrono::steady_clock>, Executor>;

inline Timer::time_point to_time_point(std::int64_t time_ns) {
  return Timer::time_point(std::chrono::nanoseconds(time_ns));
}

struct Client::State {
  /// Blocks the loop, once for each origin. Sets `error` if the host cannot be resolved.
  const std::vector<asio::ip::tcp::endpoint>& resolve_origin(const Origin& origin, boost::system::error_code& error);
  /// Created on first use, because loading the CA certificates takes longer than a short test.
  asio::ssl::context& get_tls_context();

  ClientOptions options;
  bool has_connected = false;
  std::optional<asio::ssl::context> tls_context;
  std::map<std::pair<std::string, std::string>, std::vector<asio::ip::tcp::endpoint>> endpoints;  ///< By host and port.
  asio::io_context loop{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};
};

}  // namespace http
