#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace http {

/// Returns CLOCK_MONOTONIC, the clock of all deadlines and of the SDK's `now_ns`.
[[nodiscard]] std::int64_t read_clock_ns();

struct ClientOptions {
  std::chrono::milliseconds timeout{};  ///< Of one request, connecting included.
  bool verifies_tls = true;
  std::string ca_file;  ///< Empty: the system's CA certificates.
};

/// An event loop, with the configuration that its connections share. One thread at a time may use it and them, and it
/// must outlive them.
class Client {
 public:
  explicit Client(ClientOptions options);
  explicit Client(std::chrono::milliseconds timeout) : Client(ClientOptions{timeout}) {}
  ~Client();

  /// Calls handlers until one of them calls `stop`, or throws.
  void run() const;
  void stop() const;
  /// Has the loop call `handler` at `time_ns`, or as soon as it can if that has passed.
  void schedule(std::int64_t time_ns, std::function<void()> handler) const;

  [[nodiscard]] std::int64_t get_timeout_ns() const;
  /// Returns true once a connection has been established, with its TLS handshake.
  [[nodiscard]] bool has_connected() const;

  struct State;
  [[nodiscard]] State& get_state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace http
