#include "http_client/connection.hpp"

#include <boost/asio/ssl/error.hpp>
#include <boost/beast/http/error.hpp>

#include "http_client/response_parser.hpp"
#include "http_client/transport.hpp"

namespace http {

/// The state of a Connection. A read is always pending on its transport, so that it notices when the server closes.
class Connection::Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  using ErrorCode = Transport::ErrorCode;

  Exchange(const Client& owner, Origin server)
      : client(owner), origin(std::move(server)), timer_(owner.get_state().loop) {}
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { disconnect(); }

  void send(const Request& request, const Options& options, Handler handler) {
    request.serialize(request_bytes_, options.cookies);
    expects_body_ = request.method != "HEAD";
    keeps_body_ = options.keeps_body;
    deadline_ns_ = options.deadline_ns;
    handler_ = std::move(handler);
    if (!timer_expiry_ns_ || *timer_expiry_ns_ > deadline_ns_) start_timer();
    // A request that waited for a user until its deadline is not sent. The timer fails it.
    if (read_clock_ns() >= deadline_ns_) return disconnect();
    is_reused_ = transport_ != nullptr;
    is_reused_ ? write_request() : connect();
  }

  const Client& client;
  const Origin origin;

 private:
  // The timer is not reset for each request, which would cost a system call: it moves on when it expires early.
  void start_timer() {
    timer_expiry_ns_ = deadline_ns_;
    timer_.expires_at(to_time_point(deadline_ns_));
    timer_.async_wait([weak = weak_from_this()](ErrorCode error) {
      const auto self = error ? nullptr : weak.lock();
      if (!self) return;
      self->timer_expiry_ns_.reset();
      if (self->handler_) read_clock_ns() < self->deadline_ns_ ? self->start_timer() : self->fail_with_timeout();
    });
  }

  void connect() {
    transport_ = std::make_shared<Transport>(client.get_state(), origin);
    transport_->connect([this](const std::string& failure) {
      if (!failure.empty()) return fail(failure);
      write_request();
      read_response();
    });
  }

  void disconnect() {
    if (transport_) std::exchange(transport_, nullptr)->close();
  }

  void write_request() {
    parser_.emplace(response_, expects_body_, keeps_body_);
    has_received_ = false;
    written_bytes_.reset();
    read_error_ = {};
    transport_->write(request_bytes_, [this](std::size_t count) {
      written_bytes_ = count;
      if (read_error_) handle_read_error();
    });
  }

  void read_response() {
    transport_->read_some([this](ErrorCode error) {
      if (!handler_) return disconnect();  // An idle connection is readable only when the server closes it.
      read_error_ = error;
      if (error) return written_bytes_ ? handle_read_error() : void();
      has_received_ = true;
      const Transport* const transport = transport_.get();
      parse_input();
      if (transport_.get() == transport) read_response();
    });
  }

  void parse_input() {
    while (transport_->get_input().size() != 0) {
      ErrorCode error;
      transport_->consume_input(parser_->put(transport_->get_input(), error));
      if (error == boost::beast::http::error::need_more) return;
      if (error) return fail("invalid response: " + error.message());
      if (!parser_->is_done()) continue;
      if (response_.status >= 200) return finish();
      parser_.emplace(response_, expects_body_, keeps_body_);  // An interim response precedes the final one.
    }
  }

  void handle_read_error() {
    const bool is_orderly = read_error_ == asio::error::eof || read_error_ == asio::ssl::error::stream_truncated;
    // The server's FIN acknowledges all that it had received, so this tells a stale connection from a dropped request.
    if (is_reused_ && !has_received_ &&
        (*written_bytes_ == 0 || (is_orderly && transport_->count_unacknowledged_bytes() >= request_bytes_.size()))) {
      is_reused_ = false;
      disconnect();
      return connect();
    }
    if (is_orderly && parser_->is_header_done() && parser_->need_eof()) return finish();
    fail((has_received_ ? "incomplete response: " : "no response: ") +
         (is_orderly ? std::string("the server closed the connection") : read_error_.message()));
  }

  void finish() {
    if (read_clock_ns() > deadline_ns_) return fail_with_timeout();
    if (const std::string failure = parser_->decode_body(); !failure.empty()) return fail(failure);
    if (!parser_->keep_alive() || written_bytes_ != request_bytes_.size() || transport_->get_input().size() != 0)
      disconnect();
    std::exchange(handler_, nullptr)("", response_);
  }

  void fail_with_timeout() { fail("no complete response within the timeout"); }

  void fail(const std::string& failure) {
    disconnect();
    std::exchange(handler_, nullptr)(failure, response_);
  }

  Timer timer_;
  std::optional<std::int64_t> timer_expiry_ns_;
  std::shared_ptr<Transport> transport_;
  Handler handler_;  // Empty while the connection is idle.
  std::string request_bytes_;
  std::int64_t deadline_ns_ = 0;
  bool expects_body_ = true;
  bool keeps_body_ = true;
  bool is_reused_ = false;
  bool has_received_ = false;
  std::optional<std::size_t> written_bytes_;  // Empty while the write is pending.
  ErrorCode read_error_;
  Response response_;
  std::optional<ResponseParser> parser_;
};

Connection::Connection(const Client& client, Origin origin)
    : exchange_(std::make_shared<Exchange>(client, std::move(origin))) {}

Connection::~Connection() = default;

void Connection::send(const Request& request, const Options& options, Handler handler) {
  exchange_->send(request, options, std::move(handler));
}

Response Connection::exchange(const Request& request) {
  const Client& client = exchange_->client;
  std::string reason;
  Response received;
  send(request, {read_clock_ns() + client.get_timeout_ns()}, [&](const std::string& failure, Response& response) {
    reason = failure;
    received = std::move(response);
    client.stop();
  });
  client.run();
  if (!reason.empty()) throw TransportError(reason);
  return received;
}

const Origin& Connection::get_origin() const {
  return exchange_->origin;
}

void probe_port(const Origin& origin, std::chrono::milliseconds timeout) {
  const Client client(timeout);
  std::string reason = "cannot connect to " + origin.authority + " within the timeout";
  std::make_shared<Transport>(client.get_state(), origin)->connect([&](const std::string& failure) {
    reason = failure;
  });
  client.get_state().loop.run_for(timeout);
  if (!reason.empty()) throw TransportError(reason);
}

}  // namespace http
