#include "http_client/client_state.hpp"

namespace http {

std::int64_t read_clock_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

const std::vector<asio::ip::tcp::endpoint>& Client::State::resolve_origin(const Origin& origin,
                                                                          boost::system::error_code& error) {
  auto& addresses = endpoints[{origin.host, origin.port}];
  if (!addresses.empty()) return addresses;
  // Without the default flag address_configured, which drops ::1 on a machine that has no other IPv6 address.
  using Resolver = asio::ip::basic_resolver<asio::ip::tcp, Executor>;
  for (const auto& entry : Resolver(loop).resolve(origin.host, origin.port, Resolver::numeric_service, error))
    addresses.push_back(entry.endpoint());
  return addresses;
}

asio::ssl::context& Client::State::get_tls_context() {
  if (tls_context) return *tls_context;
  tls_context.emplace(asio::ssl::context::tls_client);
  tls_context->set_verify_mode(options.verifies_tls ? asio::ssl::verify_peer : asio::ssl::verify_none);
  if (!options.ca_file.empty()) {
    tls_context->load_verify_file(options.ca_file);
  } else if (options.verifies_tls) {
    tls_context->set_default_verify_paths();
  }
  return *tls_context;
}

Client::Client(ClientOptions options) : state_(std::make_unique<State>()) {
  state_->options = std::move(options);
}

Client::~Client() = default;

void Client::run() const {
  state_->loop.restart();
  state_->loop.run();
}

void Client::stop() const {
  state_->loop.stop();
}

void Client::schedule(std::int64_t time_ns, std::function<void()> handler) const {
  auto timer = std::make_unique<Timer>(state_->loop, to_time_point(time_ns));
  Timer& pending = *timer;
  pending.async_wait(
      [timer = std::move(timer), handler = std::move(handler)](boost::system::error_code) { handler(); });
}

std::int64_t Client::get_timeout_ns() const {
  return std::chrono::nanoseconds(state_->options.timeout).count();
}

bool Client::has_connected() const {
  return state_->has_connected;
}

}  // namespace http
