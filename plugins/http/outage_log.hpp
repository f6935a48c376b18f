#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

namespace http {

/// The time without a success that one fault caused.
struct Outage {
  std::string name;
  std::int64_t fault_ns = 0;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  bool has_ended = false;
};

/// Derives the outages from the times of faults and of successful steps. Thread-safe.
class OutageLog {
 public:
  /// A signal takes effect at once, so its outage starts at `now_ns`. A command may take effect at any time, or never,
  /// so its outage is the longest interval without a success until it ends.
  void begin_fault(std::string name, std::int64_t now_ns, bool is_command);
  /// The last fault's outage will end at the first success that was sent and received no earlier than these times.
  /// Responses that were under way at the fault do not show that the service is back.
  void end_fault(std::int64_t min_sent_ns, std::int64_t min_received_ns);
  void add_success(std::int64_t sent_ns, std::int64_t received_ns);

  [[nodiscard]] std::vector<Outage> list_outages() const;
  /// Returns the end of the last outage; INT64_MAX while it lasts, and INT64_MIN before the first fault.
  [[nodiscard]] std::int64_t get_recovery_ns() const;

 private:
  struct Entry {
    Outage outage;
    bool is_command = false;
    std::int64_t gap_start_ns = 0;
    std::int64_t min_sent_ns = INT64_MAX;
    std::int64_t min_received_ns = INT64_MAX;
  };

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace http
