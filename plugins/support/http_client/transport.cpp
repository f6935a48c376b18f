#include "http_client/transport.hpp"

#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <boost/asio/post.hpp>
#include <cstring>
#include <tuple>

namespace http {

void Transport::connect(std::function<void(const std::string&)> handler) {
  connect_handler_ = std::move(handler);
  connect_to_address(0, {});
}

void Transport::connect_to_address(std::size_t index, ErrorCode error) {
  const auto& addresses = client_.resolve_origin(origin_, error);
  for (; index < addresses.size(); ++index) {
    ErrorCode ignored_error;
    std::ignore = socket_.close(ignored_error);
    // Asio's own sockets would be inherited by a service that is restarted.
    const int descriptor = socket(addresses[index].protocol().family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
      error.assign(errno, boost::system::system_category());
      continue;
    }
    socket_.assign(addresses[index].protocol(), descriptor);
    socket_.set_option(asio::ip::tcp::no_delay(true));
    return socket_.async_connect(addresses[index], [self = shared_from_this(), index](ErrorCode connect_error) {
      if (self->is_closed_) return;
      if (connect_error) return self->connect_to_address(index + 1, connect_error);
      self->origin_.tls ? self->start_tls() : self->finish_connecting("");
    });
  }
  const std::string action =
      addresses.empty() ? "cannot resolve " + origin_.host : "cannot connect to " + origin_.authority;
  asio::post(client_.loop, [self = shared_from_this(), failure = action + ": " + error.message()] {
    self->finish_connecting(failure);
  });
}

void Transport::start_tls() {
  tls_ = std::make_unique<asio::ssl::stream<Socket&>>(socket_, client_.get_tls_context());
  SSL* const session = tls_->native_handle();
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), origin_.host.c_str()) != 1) {
    SSL_set1_host(session, origin_.host.c_str());
    SSL_set_tlsext_host_name(session, origin_.host.c_str());
  }
  tls_->async_handshake(asio::ssl::stream_base::client, [self = shared_from_this(), session](ErrorCode error) {
    if (!error) return self->finish_connecting("");
    const std::string& host = self->origin_.host;
    const long result = SSL_get_verify_result(session);
    self->finish_connecting(result != X509_V_OK && self->client_.options.verifies_tls
                                ? "the certificate of " + host +
                                      " is not trusted: " + X509_verify_cert_error_string(result) +
                                      "; tls: {ca_file: ...} names its authority"
                                : "TLS with " + host + " failed: " + error.message());
  });
}

void Transport::finish_connecting(const std::string& failure) {
  if (is_closed_) return;
  client_.has_connected = client_.has_connected || failure.empty();
  connect_handler_(failure);
}

void Transport::close() {
  is_closed_ = true;
  ErrorCode ignored_error;
  std::ignore = socket_.close(ignored_error);
}

void Transport::consume_input(std::size_t count) {
  input_size_ -= count;
  std::memmove(input_.data(), input_.data() + count, input_size_);
}

std::size_t Transport::count_unacknowledged_bytes() {
  int count = 0;
  ioctl(socket_.native_handle(), SIOCOUTQ, &count);
  return static_cast<std::size_t>(count);
}

}  // namespace http
