#pragma once
// The HTTP server setup of the bundled programs. A target that includes this must link cpp-httplib.

#include <httplib.h>

#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace process {

inline constexpr const char* loopback_address = "127.0.0.1";

/// Checks the Host header, which prevents DNS rebinding.
inline bool is_addressed_to_loopback(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));
  return name == loopback_address || name == "localhost";
}

/// Prints the address and serves until the process exits. Each open connection occupies one of the threads.
inline void serve_on_loopback(httplib::Server& server, int port, std::size_t thread_count) {
  std::signal(SIGPIPE, SIG_IGN);
  server.new_task_queue = [thread_count] { return new httplib::ThreadPool(thread_count); };
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(SIZE_MAX);
  // The library's default, SO_REUSEPORT, would let a second server share the port unnoticed.
  int listener = -1;
  server.set_socket_options([&listener](int socket) {
    const int enabled = 1;
    setsockopt(listener = socket, SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled);
  });
  const int bound_port = port == 0                                     ? server.bind_to_any_port(loopback_address)
                         : server.bind_to_port(loopback_address, port) ? port
                                                                       : -1;
  if (bound_port < 0)
    throw std::runtime_error("cannot listen on port " + std::to_string(port) + "; --port 0 takes a free one");
  listen(listener, SOMAXCONN);  // With the library's backlog of 5, the sixth client to connect at once waits a second.
  std::printf("http://%s:%d\n", loopback_address, bound_port);
  std::fflush(stdout);
  if (!server.listen_after_bind()) throw std::runtime_error("the server stopped accepting connections");
}

}  // namespace process
