#pragma once
// The durable state of a session runtime: a queue, leases and event streams.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace runtime {

using SessionId = std::int64_t;

/// A queued or suspended session waits for a claim; a provisioning or running one is leased; the others have ended.
enum class State { queued, provisioning, running, suspended, completed, failed };

inline constexpr std::array<std::string_view, 6> state_names{"queued",    "provisioning", "running",
                                                             "suspended", "completed",    "failed"};

constexpr std::string_view name_of(State state) {
  return state_names.at(static_cast<std::size_t>(state));
}

constexpr State state_named(std::string_view name) {
  return static_cast<State>(std::ranges::find(state_names, name) - state_names.begin());
}

/// Whether the holder of a lease may make this move.
constexpr bool may_move(State from, State to) {
  if (from != State::provisioning && from != State::running) return false;
  return to == State::suspended || to == State::failed ||
         to == (from == State::provisioning ? State::running : State::completed);
}

/// The right to write to a session. Each claim of a session has a higher token than the one before.
struct Lease {
  SessionId session = 0;
  std::int64_t token = 0;
};

struct Session {
  State state = State::queued;
  std::string owner;  ///< Empty unless leased.
  std::int64_t token = 0;
  std::chrono::microseconds lease_left{};  ///< By the database's clock; negative once expired, and 0 unless leased.
};

struct Event {
  std::int64_t sequence = 0;  ///< From 1, with no gaps.
  std::string kind;
  std::string payload;  ///< Any bytes.
};

/// One connection, for one thread at a time. Each call is one transaction, which is durable when it returns.
/// Each change of state adds an event that is named after the new state. A write returns false, and changes nothing,
/// unless its lease is the session's newest and has not expired.
class Store {
 public:
  virtual ~Store() = default;

  /// Makes the schema, which must not exist yet.
  virtual void create() = 0;
  /// Queues one session for each priority, and returns their ids in the same order.
  virtual std::vector<SessionId> enqueue(std::span<const int> priorities) = 0;
  /// Moves the waiting session of the highest priority, the oldest among equals, to provisioning.
  virtual std::optional<Lease> claim(std::string_view owner, std::chrono::milliseconds term) = 0;
  [[nodiscard]] virtual bool renew(Lease lease, std::chrono::milliseconds term) = 0;
  /// Also false for a move that `may_move` forbids. Any move but the one to running ends the lease.
  [[nodiscard]] virtual bool transition(Lease lease, State to, std::string_view payload) = 0;
  [[nodiscard]] virtual bool append(Lease lease, std::string_view kind, std::string_view payload) = 0;
  /// Releases every expired lease and suspends its session. Returns those sessions, in order.
  virtual std::vector<SessionId> recover() = 0;

  virtual std::optional<Session> find(SessionId session) = 0;
  /// Up to `limit` events that follow the sequence number `after`.
  virtual std::vector<Event> events(SessionId session, std::int64_t after, int limit) = 0;
  /// The database's name and version.
  virtual std::string version() = 0;
};

/// A session's whole stream, read by cursor in pages of 100.
inline std::vector<Event> all_events(Store& store, SessionId session) {
  std::vector<Event> events;
  while (true) {
    const auto page = store.events(session, events.empty() ? 0 : events.back().sequence, 100);
    if (page.empty()) return events;
    events.insert(events.end(), page.begin(), page.end());
  }
}

struct StoreAddress {
  std::string name;          ///< A SQLite file, or a schema on the server.
  std::string postgres_url;  ///< Empty for SQLite. No error message holds its password.
};

[[nodiscard]] std::unique_ptr<Store> open_store(const StoreAddress& address);
[[nodiscard]] std::unique_ptr<Store> open_sqlite_store(const std::string& file);
[[nodiscard]] std::unique_ptr<Store> open_postgres_store(const std::string& url, const std::string& schema);
/// Drops a store's tables and its schema, if they exist, once every connection to it has closed; it waits up to 20 s
/// for that. Refuses a schema that holds anything else.
void drop_postgres_store(const std::string& url, const std::string& schema);

}  // namespace runtime
