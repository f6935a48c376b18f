#include <mutex>

#include "runtime/sessions/store.hpp"
#include "sqlite/database.hpp"

namespace runtime {
namespace {

constexpr const char* schema = R"(
  PRAGMA journal_mode = WAL;
  BEGIN;
  CREATE VIEW clock AS SELECT CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER) AS now_ms;
  CREATE TABLE sessions(
    id INTEGER PRIMARY KEY, priority INTEGER NOT NULL, state TEXT NOT NULL DEFAULT 'queued', owner TEXT,
    token INTEGER NOT NULL DEFAULT 0, expires_ms INTEGER, last_event INTEGER NOT NULL DEFAULT 0);
  CREATE INDEX waiting ON sessions(priority DESC, id) WHERE state IN ('queued', 'suspended');
  CREATE INDEX leased ON sessions(id) WHERE owner IS NOT NULL;
  CREATE TABLE events(
    session INTEGER, sequence INTEGER, kind TEXT NOT NULL, payload BLOB NOT NULL,
    PRIMARY KEY (session, sequence)) WITHOUT ROWID;
  COMMIT;)";

// SQLite makes a blocked writer poll, with sleeps of up to 100 ms. The writers of one process queue here instead.
std::mutex writers;

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(const std::string& file) : database_(file, sqlite::Access::create) {
    database_.run_script("PRAGMA synchronous = FULL");
  }

  void create() override { database_.run_script(schema); }

  std::vector<SessionId> enqueue(std::span<const int> priorities) override {
    return write([&] {
      std::vector<SessionId> ids;
      for (const int priority : priorities) {
        database_.run_statement("INSERT INTO sessions(priority) VALUES (?)", priority);
        ids.push_back(database_.get_last_rowid());
        add_event(ids.back(), name_of(State::queued), "");
      }
      return ids;
    });
  }

  std::optional<Lease> claim(std::string_view owner, std::chrono::milliseconds term) override {
    return write([&]() -> std::optional<Lease> {
      auto next = database_.query(
          "UPDATE sessions SET state = 'provisioning', owner = ?, token = token + 1,"
          "  expires_ms = (SELECT now_ms FROM clock) + ?"
          " WHERE id = (SELECT id FROM sessions WHERE state IN ('queued', 'suspended')"
          "  ORDER BY priority DESC, id LIMIT 1) RETURNING id, token",
          owner, term.count());
      if (!next.next()) return std::nullopt;
      const Lease lease{next.get_integer(0), next.get_integer(1)};
      add_event(lease.session, name_of(State::provisioning), owner);
      return lease;
    });
  }

  bool renew(Lease lease, std::chrono::milliseconds term) override {
    return write([&] {
      if (!state_under(lease)) return false;
      database_.run_statement("UPDATE sessions SET expires_ms = (SELECT now_ms FROM clock) + ? WHERE id = ?",
                              term.count(), lease.session);
      return true;
    });
  }

  bool transition(Lease lease, State to, std::string_view payload) override {
    return write([&] {
      const auto from = state_under(lease);
      if (!from || !may_move(*from, to)) return false;
      move(lease.session, to, payload);
      return true;
    });
  }

  bool append(Lease lease, std::string_view kind, std::string_view payload) override {
    return write([&] {
      if (!state_under(lease)) return false;
      add_event(lease.session, kind, payload);
      return true;
    });
  }

  std::vector<SessionId> recover() override {
    return write([&] {
      std::vector<SessionId> expired;
      auto rows = database_.query(
          "SELECT id FROM sessions WHERE owner IS NOT NULL AND expires_ms <= (SELECT now_ms FROM clock) ORDER BY id");
      while (rows.next()) expired.push_back(rows.get_integer(0));
      for (const SessionId session : expired) move(session, State::suspended, "lease expired");
      return expired;
    });
  }

  std::optional<Session> find(SessionId session) override {
    auto row =
        database_.query("SELECT state, owner, token, expires_ms - now_ms FROM sessions, clock WHERE id = ?", session);
    if (!row.next()) return std::nullopt;
    return Session{state_named(row.get_text(0)), std::string(row.get_text(1)), row.get_integer(2),
                   std::chrono::milliseconds(row.get_integer(3))};
  }

  std::vector<Event> events(SessionId session, std::int64_t after, int limit) override {
    std::vector<Event> page;
    auto rows = database_.query(
        "SELECT sequence, kind, payload FROM events WHERE session = ? AND sequence > ? ORDER BY sequence LIMIT ?",
        session, after, limit);
    while (rows.next())
      page.push_back({rows.get_integer(0), std::string(rows.get_text(1)), std::string(rows.get_text(2))});
    return page;
  }

  std::string version() override {
    return std::string(database_.query_row("SELECT 'SQLite ' || sqlite_version()").get_text(0));
  }

 private:
  template <class Body>
  std::invoke_result_t<Body> write(Body body) {
    const std::lock_guard turn(writers);
    sqlite::Transaction transaction(database_);
    auto result = body();
    transaction.commit();
    return result;
  }

  /// Empty unless the lease still holds.
  std::optional<State> state_under(Lease lease) {
    auto row = database_.query("SELECT state FROM sessions, clock WHERE id = ? AND token = ? AND expires_ms > now_ms",
                               lease.session, lease.token);
    return row.next() ? std::optional(state_named(row.get_text(0))) : std::nullopt;
  }

  void move(SessionId session, State to, std::string_view payload) {
    database_.run_statement(to == State::running
                                ? "UPDATE sessions SET state = ? WHERE id = ?"
                                : "UPDATE sessions SET state = ?, owner = NULL, expires_ms = NULL WHERE id = ?",
                            name_of(to), session);
    add_event(session, name_of(to), payload);
  }

  void add_event(SessionId session, std::string_view kind, std::string_view payload) {
    database_.run_statement("UPDATE sessions SET last_event = last_event + 1 WHERE id = ?", session);
    database_.run_statement("INSERT INTO events SELECT id, last_event, ?, ? FROM sessions WHERE id = ?", kind,
                            std::as_bytes(std::span(payload)), session);
  }

  sqlite::Database database_;
};

}  // namespace

std::unique_ptr<Store> open_sqlite_store(const std::string& file) {
  return std::make_unique<SqliteStore>(file);
}

}  // namespace runtime
