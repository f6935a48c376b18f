#include <array>

#include "sqlite/database.hpp"
#include "velocity/store/event_store.hpp"

namespace velocity {
namespace {

class SqliteStore final : public EventStore {
 public:
  explicit SqliteStore(const std::string& path) : database_(path, sqlite::Access::create) {
    database_.run_script(
        "PRAGMA cache_size = -262144;"
        "CREATE TABLE IF NOT EXISTS events (subject TEXT, type TEXT, time_ms INTEGER, amount INTEGER, counterparty "
        "TEXT);"
        "CREATE INDEX IF NOT EXISTS windows ON events (subject, type, time_ms, amount, counterparty)");
    const std::string window = " FROM events WHERE subject = ? AND type = ? AND time_ms > ? AND time_ms <= ?";
    queries_ = {"SELECT count(*)" + window, "SELECT coalesce(sum(amount), 0)" + window,
                "SELECT count(DISTINCT counterparty)" + window};
  }

  void add(std::span<const Event> events) override {
    sqlite::Transaction transaction(database_);
    for (const Event& event : events) {
      database_.run_statement("INSERT INTO events VALUES (?, ?, ?, ?, ?)", event.subject, event.type, event.time_ms,
                              event.amount, event.counterparty);
    }
    transaction.commit();
  }

  std::int64_t query(Aggregate aggregate, const Window& window) override {
    const std::string& sql = queries_[static_cast<std::size_t>(aggregate)];
    return database_.query_row(sql, window.subject, window.type, window.after_ms, window.until_ms).get_integer(0);
  }

 private:
  sqlite::Database database_;
  std::array<std::string, 3> queries_;
};

}  // namespace

std::unique_ptr<EventStore> open_sqlite_store(const std::string& path) {
  return std::make_unique<SqliteStore>(path);
}

}  // namespace velocity
