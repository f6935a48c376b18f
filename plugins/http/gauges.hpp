#pragma once

#include <bench/context.hpp>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "http_client/connection.hpp"

namespace http {

/// The sum of the samples in Prometheus's text format that have the selector's name and all its labels, as in
/// `slots{queue="main"}`. Empty if there is none.
[[nodiscard]] std::optional<double> gauge_value(std::string_view exposition, std::string_view selector);

/// Samples a service's gauges: now, at intervals on a thread of its own, and in `report`.
class Gauges {
 public:
  /// Throws TransportError, and std::invalid_argument for a gauge that the service does not have.
  Gauges(const ClientOptions& options, const Url& url, const Headers& headers,
         const std::vector<std::string>& selectors, std::chrono::milliseconds interval);

  /// Reports NAME.before, NAME.peak and NAME.after.
  void report(bench::Context& context);

 private:
  struct Gauge {
    std::string selector;
    double before = 0;
    double peak = 0;
    std::optional<double> last;
  };

  void sample();

  Client client_;
  Connection connection_;
  Request request_;
  std::vector<Gauge> gauges_;
  std::jthread sampler_;
};

}  // namespace http
