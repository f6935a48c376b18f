#include "http/outage_log.hpp"

namespace http {

void OutageLog::begin_fault(std::string name, std::int64_t now_ns, bool is_command) {
  const std::lock_guard lock(mutex_);
  entries_.push_back({{std::move(name), now_ns, now_ns, now_ns}, is_command, now_ns});
}

void OutageLog::end_fault(std::int64_t min_sent_ns, std::int64_t min_received_ns) {
  const std::lock_guard lock(mutex_);
  entries_.back().min_sent_ns = min_sent_ns;
  entries_.back().min_received_ns = min_received_ns;
}

void OutageLog::add_success(std::int64_t sent_ns, std::int64_t received_ns) {
  const std::lock_guard lock(mutex_);
  for (Entry& entry : entries_) {
    Outage& outage = entry.outage;
    if (outage.has_ended || received_ns < entry.gap_start_ns) continue;
    outage.has_ended = sent_ns >= entry.min_sent_ns && received_ns >= entry.min_received_ns;
    if (!outage.has_ended && !entry.is_command) continue;
    if (received_ns - entry.gap_start_ns > outage.end_ns - outage.start_ns) {
      outage.start_ns = entry.gap_start_ns;
      outage.end_ns = received_ns;
    }
    entry.gap_start_ns = received_ns;
  }
}

std::vector<Outage> OutageLog::list_outages() const {
  const std::lock_guard lock(mutex_);
  std::vector<Outage> outages;
  for (const Entry& entry : entries_) outages.push_back(entry.outage);
  return outages;
}

std::int64_t OutageLog::get_recovery_ns() const {
  const std::lock_guard lock(mutex_);
  if (entries_.empty()) return INT64_MIN;
  return entries_.back().outage.has_ended ? entries_.back().gap_start_ns : INT64_MAX;
}

}  // namespace http
