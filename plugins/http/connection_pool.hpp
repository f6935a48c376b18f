#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "http_client/connection.hpp"

namespace http {

/// Lends connections to flows. It reuses the one that was returned last, so that no more are open than the load needs.
class ConnectionPool {
 public:
  explicit ConnectionPool(const Client& client) : client_(client) {}

  Connection& acquire_connection(const Origin& origin) {
    const auto found = std::find_if(idle_.rbegin(), idle_.rend(),
                                    [&](const Connection* each) { return each->get_origin().is_same_server(origin); });
    if (found == idle_.rend()) return connections_.emplace_back(client_, origin);
    Connection& connection = **found;
    idle_.erase(std::next(found).base());
    return connection;
  }

  void release_connection(Connection& connection) { idle_.push_back(&connection); }

 private:
  const Client& client_;
  std::deque<Connection> connections_;
  std::vector<Connection*> idle_;
};

}  // namespace http
