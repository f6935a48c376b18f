#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>

namespace http {

/// Keeps the values that flows capture out of messages, because any of them may be a credential. A load captures too
/// many for the host's redactor. Thread-safe.
class CaptureRedactor {
 public:
  static constexpr std::size_t default_capacity_bytes = 8 << 20;

  explicit CaptureRedactor(std::size_t capacity_bytes = default_capacity_bytes) : free_bytes_(capacity_bytes) {}

  void add(const std::string& value);
  /// Returns true if a value has been dropped for lack of capacity, so that `redact` could miss it.
  [[nodiscard]] bool has_overflowed() const { return has_overflowed_; }
  /// Replaces each value with `***`: as it is, percent-encoded, or escaped for JSON.
  [[nodiscard]] std::string redact(std::string_view text) const;

 private:
  mutable std::mutex mutex_;
  std::unordered_set<std::string> values_;
  std::size_t free_bytes_;
  std::atomic<bool> has_overflowed_ = false;
};

}  // namespace http
