#pragma once

#include <optional>
#include <vector>

#include "http/connection_pool.hpp"
#include "http/flow.hpp"
#include "http_client/cookie_jar.hpp"

namespace http {

/// One user's view of the network: its cookies, the connections that its flow holds, and redirects.
class Session {
 public:
  /// `handler` gets the final response to each request.
  Session(ConnectionPool& pool, Connection::Handler handler) : pool_(pool), handler_(std::move(handler)) {}

  /// Sends the request of `step`, and follows the redirects whose status the step does not expect.
  /// Throws std::invalid_argument as Step::request does.
  void fetch_step(const Step& step, const Captures& captures, std::int64_t deadline_ns);
  void release_connections();

 private:
  void send_request();
  void handle_response(const std::string& failure, Response& response);

  ConnectionPool& pool_;
  Connection::Handler handler_;
  CookieJar cookies_;
  std::vector<Connection*> connections_;
  const Step* step_ = nullptr;
  const Request* request_ = nullptr;  // The step's constant one, or `own_request_`.
  std::optional<Request> own_request_;
  std::int64_t deadline_ns_ = 0;
  int redirect_count_ = 0;
};

}  // namespace http
