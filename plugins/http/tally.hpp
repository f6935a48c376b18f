#pragma once

#include <string>
#include <vector>

#include "http/player.hpp"

namespace http {

/// Counts the flows that were due after the warm-up, and reports their metrics.
class Tally {
 public:
  /// `outages` is null if the load has no faults.
  Tally(bench::Context& context, const OutageLog* outages) : context_(context), outages_(outages) {}

  /// Call it when the flow has ended.
  void add_flow(const FlowRecord& record);
  /// Leaves out the failures that overlap an outage.
  void report_totals(const CaptureRedactor& redactor);

  [[nodiscard]] std::uint64_t get_successful_request_count() const { return successful_request_count_; }
  [[nodiscard]] bool has_successful_flow() const { return successful_flow_count_ != 0; }

 private:
  struct Failure {
    std::int64_t due_ns = 0;
    std::int64_t end_ns = 0;
    bool has_failed_request = false;
    std::size_t message_index = 0;
  };

  void count_failure(bool has_failed_request, const std::string& message);

  bench::Context& context_;
  const OutageLog* outages_;
  std::uint64_t successful_flow_count_ = 0;
  std::uint64_t successful_request_count_ = 0;
  std::uint64_t failed_request_count_ = 0;
  std::string first_failure_;
  std::vector<Failure> deferred_failures_;  // Those near a fault, whose outage is known only later.
  std::vector<std::string> deferred_messages_;
};

}  // namespace http
