#pragma once

#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <functional>
#include <memory>

#include "http_client/client_state.hpp"

namespace http {

/// One TCP connection, with TLS if its origin has that. Its handlers keep it alive, and none is called after `close`.
class Transport : public std::enable_shared_from_this<Transport> {
 public:
  using ErrorCode = boost::system::error_code;

  Transport(Client::State& client, Origin origin) : client_(client), origin_(std::move(origin)), socket_(client.loop) {}

  /// Tries each address of the origin. `handler` gets the reason for a failure, or an empty string.
  void connect(std::function<void(const std::string&)> handler);
  void close();

  /// Appends to the input. `handler` gets an ErrorCode.
  template <class Handler>
  void read_some(Handler handler) {
    if (input_size_ == input_.size()) input_.resize(std::max(2 * input_.size(), min_input_bytes));
    const auto free_space = asio::buffer(input_) + input_size_;
    auto on_read = [self = shared_from_this(), handler](ErrorCode error, std::size_t count) {
      if (self->is_closed_) return;
      self->input_size_ += count;
      if (self->input_size_ == self->input_.size() && self->input_.size() < max_read_ahead_bytes)
        self->input_.resize(2 * self->input_.size());
      handler(error);
    };
    tls_ ? tls_->async_read_some(free_space, std::move(on_read))
         : socket_.async_read_some(free_space, std::move(on_read));
  }

  /// Sends a copy of `bytes`. `handler` gets the number of bytes that were written.
  template <class Handler>
  void write(const std::string& bytes, Handler handler) {
    output_ = bytes;
    auto on_written = [self = shared_from_this(), handler](ErrorCode /*error*/, std::size_t count) {
      if (!self->is_closed_) handler(count);
    };
    tls_ ? asio::async_write(*tls_, asio::buffer(output_), std::move(on_written))
         : asio::async_write(socket_, asio::buffer(output_), std::move(on_written));
  }

  /// Returns what has been read and not yet consumed.
  [[nodiscard]] asio::const_buffer get_input() const { return {input_.data(), input_size_}; }
  void consume_input(std::size_t count);

  /// Returns the number of written bytes that the peer's kernel has not acknowledged.
  [[nodiscard]] std::size_t count_unacknowledged_bytes();

 private:
  static constexpr std::size_t min_input_bytes = 2 << 10;
  static constexpr std::size_t max_read_ahead_bytes = 64 << 10;

  void connect_to_address(std::size_t index, ErrorCode error);
  void start_tls();
  void finish_connecting(const std::string& failure);

  Client::State& client_;
  Origin origin_;
  Socket socket_;
  std::unique_ptr<asio::ssl::stream<Socket&>> tls_;
  std::function<void(const std::string&)> connect_handler_;
  std::string input_;
  std::size_t input_size_ = 0;
  std::string output_;
  bool is_closed_ = false;
};

}  // namespace http
