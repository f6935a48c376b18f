#include "http/tally.hpp"

#include <algorithm>

namespace http {

void Tally::add_flow(const FlowRecord& record) {
  constexpr std::int64_t after_recovery_ns = 1'000'000'000;
  for (const auto& [name, duration_ns] : record.spans) context_.record(name, std::chrono::nanoseconds(duration_ns));
  successful_request_count_ += record.successful_request_count;
  const std::int64_t recovery_ns = outages_ != nullptr ? outages_->get_recovery_ns() : INT64_MIN;
  const bool follows_fault = recovery_ns != INT64_MIN;
  if (record.failure.empty()) {
    ++successful_flow_count_;
    context_.outcome("ok", true);
    if (outages_ != nullptr && (!follows_fault || record.due_ns - after_recovery_ns < recovery_ns))
      context_.record(follows_fault ? "after_fault" : "before_fault",
                      std::chrono::nanoseconds(read_clock_ns() - record.due_ns));
  } else if (record.due_ns <= recovery_ns) {
    if (deferred_messages_.empty() || deferred_messages_.back() != record.failure)
      deferred_messages_.push_back(record.failure);
    deferred_failures_.push_back(
        {record.due_ns, read_clock_ns(), record.has_failed_request, deferred_messages_.size() - 1});
  } else {
    count_failure(record.has_failed_request, record.failure);
  }
}

void Tally::count_failure(bool has_failed_request, const std::string& message) {
  context_.outcome("ok", false);
  failed_request_count_ += has_failed_request ? 1 : 0;
  if (first_failure_.empty()) first_failure_ = message;
}

void Tally::report_totals(const CaptureRedactor& redactor) {
  constexpr double default_min_success_rate = 0.99;
  if (outages_ != nullptr) {
    const std::vector<Outage> outages = outages_->list_outages();
    std::uint64_t excluded_count = 0;
    for (const Failure& failure : deferred_failures_) {
      const auto overlaps = [&](const Outage& outage) {
        return outage.has_ended && failure.due_ns <= outage.end_ns && failure.end_ns >= outage.start_ns;
      };
      if (std::ranges::any_of(outages, overlaps)) {
        ++excluded_count;
      } else {
        count_failure(failure.has_failed_request, deferred_messages_[failure.message_index]);
      }
    }
    context_.metric("downtime_failures", excluded_count, "", bench::lower_is_better, bench::info);
  }
  const std::string example = redactor.redact(first_failure_);
  if (!context_.check(has_successful_flow(), "some flow succeeds", example)) return;
  if (!example.empty()) context_.warn("some flows failed, such as " + example);
  const auto successes = static_cast<double>(successful_request_count_);
  const auto failures = static_cast<double>(failed_request_count_);
  context_.default_minimum("ok", default_min_success_rate);
  context_.per_second("requests_per_s", successes / static_cast<double>(successful_flow_count_));
  context_.metric("error_rate", failures / (successes + failures), "ratio");
}

}  // namespace http
