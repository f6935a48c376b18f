// Each call is one statement: one round trip and one commit, and no lock is ever held while the client has the turn.

#include "runtime/sessions/postgres_connection.hpp"
#include "runtime/sessions/store.hpp"

namespace runtime {
namespace {

// No index depends on `state` or `expires`, and pages keep room, so the move to running, an append and a heartbeat
// are heap-only updates.
constexpr const char* tables = R"(
  CREATE TABLE sessions(
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, priority int NOT NULL, state text NOT NULL DEFAULT 'queued',
    waiting boolean NOT NULL DEFAULT true, owner text, token bigint NOT NULL DEFAULT 0, expires timestamptz,
    last_event bigint NOT NULL DEFAULT 1) WITH (fillfactor = 50);
  CREATE INDEX waiting ON sessions(priority DESC, id) WHERE waiting;
  CREATE INDEX leased ON sessions(id) WHERE owner IS NOT NULL;
  CREATE TABLE events(
    session bigint, sequence bigint, kind text NOT NULL, payload bytea NOT NULL, PRIMARY KEY (session, sequence));)";

// A new schema has no statistics, without which the planner sorts the whole queue for each claim.
constexpr const char* session_settings_sql = R"(
  SET synchronous_commit = on; SET default_transaction_isolation = 'read committed'; SET client_min_messages = warning;
  SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;)";

// Of the lock that each connection to a store shares for as long as it lives.
constexpr const char* lock_key = "(hashtextextended(current_setting('search_path'), 0))";

std::vector<SessionId> sorted_ids(const postgres::Result& rows) {
  std::vector<SessionId> ids;
  for (int row = 0; row < rows.size(); ++row) ids.push_back(rows.integer(row, 0));
  std::ranges::sort(ids);
  return ids;
}

class PostgresStore final : public Store {
 public:
  PostgresStore(const std::string& url, const std::string& schema)
      : server_(url), schema_(server_.quoted_name(schema)) {
    server_.execute("SET search_path = " + schema_ + ";" + session_settings_sql + "SELECT pg_advisory_lock_shared" +
                    lock_key);
  }

  void create() override { server_.execute("CREATE SCHEMA " + schema_ + ";" + tables); }

  // The server goes on with a statement whose client was killed, and we would not see a schema that it is still making.
  void drop() {
    server_.execute(std::string("SET lock_timeout = '20s'; SELECT pg_advisory_lock") + lock_key);
    server_.execute("DROP TABLE IF EXISTS " + schema_ + ".sessions, " + schema_ + ".events; DROP SCHEMA IF EXISTS " +
                    schema_);
  }

  std::vector<SessionId> enqueue(std::span<const int> priorities) override {
    std::string list;
    for (const int priority : priorities) list += (list.empty() ? "" : ",") + std::to_string(priority);
    return sorted_ids(server_.query(R"(
      WITH added AS (INSERT INTO sessions(priority) SELECT unnest(string_to_array($1, ',')::int[]) RETURNING id)
      INSERT INTO events SELECT id, 1, 'queued', '' FROM added RETURNING session)",
                                    {std::string_view(list)}));
  }

  std::optional<Lease> claim(std::string_view owner, std::chrono::milliseconds term) override {
    const auto rows = server_.query(R"(
      WITH claimed AS (
        UPDATE sessions SET state = 'provisioning', waiting = false, owner = $1, token = token + 1,
          expires = clock_timestamp() + $2::bigint * interval '1 ms', last_event = last_event + 1
        WHERE id = (SELECT id FROM sessions WHERE waiting ORDER BY priority DESC, id LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING id, token, last_event),
      logged AS (INSERT INTO events SELECT id, last_event, 'provisioning', $3::bytea FROM claimed)
      SELECT id, token FROM claimed)",
                                    {owner, term.count(), owner});
    if (rows.size() == 0) return std::nullopt;
    return Lease{rows.integer(0, 0), rows.integer(0, 1)};
  }

  bool renew(Lease lease, std::chrono::milliseconds term) override {
    return applied(R"(
      UPDATE sessions SET expires = clock_timestamp() + $3::bigint * interval '1 ms'
      WHERE id = $1 AND token = $2 AND expires > clock_timestamp() RETURNING id)",
                   {lease.session, lease.token, term.count()});
  }

  bool transition(Lease lease, State to, std::string_view payload) override {
    const auto source = [to](State from) { return may_move(from, to) ? name_of(from) : ""; };
    return applied(
        R"(
      WITH moved AS (
        UPDATE sessions SET state = $3, waiting = $3 = 'suspended', last_event = last_event + 1,
          owner = CASE $3 WHEN 'running' THEN owner END, expires = CASE $3 WHEN 'running' THEN expires END
        WHERE id = $1 AND token = $2 AND expires > clock_timestamp() AND (state = $5 OR state = $6)
        RETURNING id, last_event)
      INSERT INTO events SELECT id, last_event, $3, $4::bytea FROM moved RETURNING session)",
        {lease.session, lease.token, name_of(to), payload, source(State::provisioning), source(State::running)});
  }

  bool append(Lease lease, std::string_view kind, std::string_view payload) override {
    return applied(R"(
      WITH counted AS (
        UPDATE sessions SET last_event = last_event + 1
        WHERE id = $1 AND token = $2 AND expires > clock_timestamp() RETURNING id, last_event)
      INSERT INTO events SELECT id, last_event, $3::text, $4::bytea FROM counted RETURNING session)",
                   {lease.session, lease.token, kind, payload});
  }

  std::vector<SessionId> recover() override {
    return sorted_ids(server_.query(R"(
      WITH released AS (
        UPDATE sessions SET state = 'suspended', waiting = true, owner = NULL, expires = NULL,
          last_event = last_event + 1
        WHERE owner IS NOT NULL AND expires <= clock_timestamp() RETURNING id, last_event)
      INSERT INTO events SELECT id, last_event, 'suspended', 'lease expired' FROM released RETURNING session)"));
  }

  std::optional<Session> find(SessionId session) override {
    const auto rows = server_.query(R"(
      SELECT state, owner, token, (extract(epoch FROM expires - clock_timestamp()) * 1000000)::bigint
      FROM sessions WHERE id = $1)",
                                    {session});
    if (rows.size() == 0) return std::nullopt;
    return Session{state_named(rows.bytes(0, 0)), rows.bytes(0, 1), rows.integer(0, 2),
                   std::chrono::microseconds(rows.integer(0, 3))};
  }

  std::vector<Event> events(SessionId session, std::int64_t after, int limit) override {
    const auto rows = server_.query(
        "SELECT sequence, kind, payload FROM events WHERE session = $1 AND sequence > $2 ORDER BY sequence LIMIT $3",
        {session, after, limit});
    std::vector<Event> page;
    for (int row = 0; row < rows.size(); ++row) {
      page.push_back({rows.integer(row, 0), rows.bytes(row, 1), rows.bytes(row, 2)});
    }
    return page;
  }

  std::string version() override {
    return server_
        .query("SELECT 'PostgreSQL ' || current_setting('server_version') || ', fsync ' || current_setting('fsync')")
        .bytes(0, 0);
  }

 private:
  bool applied(const char* sql, std::initializer_list<postgres::Argument> arguments) {
    return server_.query(sql, arguments).size() == 1;
  }

  postgres::Connection server_;
  std::string schema_;
};

}  // namespace

std::unique_ptr<Store> open_postgres_store(const std::string& url, const std::string& schema) {
  return std::make_unique<PostgresStore>(url, schema);
}

void drop_postgres_store(const std::string& url, const std::string& schema) {
  PostgresStore(url, schema).drop();
}

}  // namespace runtime
