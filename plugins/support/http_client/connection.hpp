#pragma once
// HTTP/1.1 with keep-alive, by Boost.Beast on Boost.Asio.

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "http_client/client.hpp"
#include "http_client/request.hpp"

namespace http {

/// No complete response was received: the connection failed, was closed or timed out.
class TransportError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// Carries one request at a time. It connects when it is first used, and again whenever the server has closed. A
/// request is sent a second time only if the server closed an idle connection before the request reached it.
class Connection {
 public:
  struct Options {
    std::int64_t deadline_ns = 0;
    bool keeps_body = true;
    std::string_view cookies;
  };
  /// `failure` is empty if `response` is valid. That stays so until the next request.
  using Handler = std::function<void(const std::string& failure, Response& response)>;

  Connection(const Client& client, Origin origin);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// The client's loop calls `handler`, which may send the next request and must not destroy the connection.
  void send(const Request& request, const Options& options, Handler handler);
  /// Runs the client's loop until the response has arrived. Throws TransportError.
  Response exchange(const Request& request);

  [[nodiscard]] const Origin& get_origin() const;

 private:
  class Exchange;
  std::shared_ptr<Exchange> exchange_;
};

/// Connects to `origin`, and disconnects. Throws TransportError.
void probe_port(const Origin& origin, std::chrono::milliseconds timeout);

}  // namespace http
