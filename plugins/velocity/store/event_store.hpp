#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace velocity {

struct Event {
  std::string_view subject;
  std::string_view type;
  std::string_view counterparty;
  std::int64_t time_ms;
  /// In minor units, so that sums are exact. The amounts of a subject must add up within 64 bits.
  std::int64_t amount;
};

/// A subject's events of one type with `after_ms < time_ms <= until_ms`.
struct Window {
  std::string_view subject;
  std::string_view type;
  std::int64_t after_ms;
  std::int64_t until_ms;
};

enum class Aggregate : std::uint8_t { count, sum, distinct };

/// Every store gives the same answers. One thread at a time may use it.
class EventStore {
 public:
  virtual ~EventStore() = default;

  /// Copies the events, which may come in any order.
  virtual void add(std::span<const Event> events) = 0;
  /// The number of events, the sum of their amounts, or the number of their distinct counterparties.
  [[nodiscard]] virtual std::int64_t query(Aggregate aggregate, const Window& window) = 0;
};

/// A sorted series with running sums for each subject and type.
[[nodiscard]] std::unique_ptr<EventStore> make_indexed_store();
/// One array, all of which every query reads.
[[nodiscard]] std::unique_ptr<EventStore> make_scan_store();
/// A table with a covering index. `path` is a database file, whose events are kept, or ":memory:".
[[nodiscard]] std::unique_ptr<EventStore> open_sqlite_store(const std::string& path);

}  // namespace velocity
