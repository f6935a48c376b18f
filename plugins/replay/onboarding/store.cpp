#include "replay/onboarding/store.hpp"

#include <chrono>

namespace onboarding {

using workflow::EventType;

std::int64_t now_ms() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

// The exclusive lock is what lets a new process take over every due run at once: no other can be working on one.
Store::Store(const std::string& path) : database_(path, sqlite::Access::create) {
  database_.run_script(R"sql(
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    CREATE TABLE IF NOT EXISTS subjects (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS runs (
      id INTEGER PRIMARY KEY, token TEXT NOT NULL, status TEXT NOT NULL, outcome TEXT NOT NULL, due_ms INTEGER);
    CREATE INDEX IF NOT EXISTS due_runs ON runs (due_ms) WHERE due_ms IS NOT NULL;
    CREATE INDEX IF NOT EXISTS active_runs ON runs (id) WHERE status NOT IN ('completed', 'failed');
    CREATE TABLE IF NOT EXISTS events (
      run INTEGER, id INTEGER, type INTEGER, name TEXT, payload TEXT, refers_to INTEGER, duration_ms INTEGER,
      time_ms INTEGER, PRIMARY KEY (run, id)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS signals (id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, name TEXT, payload TEXT);
  )sql");
}

void Store::insert_events(std::int64_t run, const workflow::History& history, std::size_t first) {
  for (std::size_t index = first; index < history.size(); ++index) {
    const workflow::Event& event = history[index];
    database_.run_statement("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", run, index + 1,
                            static_cast<int>(event.type), event.name, event.payload, event.refers_to, event.duration_ms,
                            event.time_ms);
  }
}

std::int64_t Store::add_subject(const std::string& json) {
  const std::lock_guard lock(mutex_);
  database_.run_statement("INSERT INTO subjects (json) VALUES (?)", json);
  return database_.get_last_rowid();
}

std::optional<std::int64_t> Store::start_run(const std::string& workflow, std::int64_t subject,
                                             const std::string& token) {
  const std::lock_guard lock(mutex_);
  workflow::Event started{.type = EventType::started, .name = workflow, .time_ms = now_ms()};
  for (auto row = database_.query("SELECT json FROM subjects WHERE id = ?", subject); row.next();)
    started.payload = row.get_text(0);
  if (started.payload.empty()) return std::nullopt;
  sqlite::Transaction transaction(database_);
  database_.run_statement("INSERT INTO runs VALUES (NULL, ?, 'running', '', ?)", token, started.time_ms);
  const std::int64_t run = database_.get_last_rowid();
  insert_events(run, {started}, 0);
  transaction.commit();
  return run;
}

std::optional<RunState> Store::state_of(std::int64_t run) {
  const std::lock_guard lock(mutex_);
  auto row = database_.query("SELECT status, outcome, token FROM runs WHERE id = ?", run);
  if (!row.next()) return std::nullopt;
  return RunState{std::string(row.get_text(0)), std::string(row.get_text(1)), std::string(row.get_text(2))};
}

bool Store::submit(std::int64_t run, const std::string& json) {
  const std::lock_guard lock(mutex_);
  sqlite::Transaction transaction(database_);
  if (database_.run_statement(
          "UPDATE runs SET status = 'running', due_ms = ? WHERE id = ? AND status = 'waiting_collection'", now_ms(),
          run) == 0) {
    return false;
  }
  database_.run_statement("INSERT INTO signals VALUES (NULL, ?, 'collectionSubmitted', ?)", run, json);
  transaction.commit();
  return true;
}

std::vector<std::int64_t> Store::due_runs(std::size_t limit) {
  const std::lock_guard lock(mutex_);
  std::vector<std::int64_t> runs;
  for (auto row = database_.query("SELECT id FROM runs WHERE due_ms <= ? ORDER BY due_ms LIMIT ?", now_ms(), limit);
       row.next();) {
    runs.push_back(row.get_integer(0));
  }
  return runs;
}

workflow::History Store::history_of(std::int64_t run) {
  const std::lock_guard lock(mutex_);
  workflow::History history;
  auto row = database_.query(
      "SELECT type, name, payload, refers_to, duration_ms, time_ms FROM events WHERE run = ? ORDER BY id", run);
  while (row.next()) {
    history.push_back({static_cast<EventType>(row.get_integer(0)), std::string(row.get_text(1)),
                       std::string(row.get_text(2)), row.get_integer(3), row.get_integer(4), row.get_integer(5)});
  }
  return history;
}

std::vector<PendingSignal> Store::signals_for(std::int64_t run) {
  const std::lock_guard lock(mutex_);
  std::vector<PendingSignal> signals;
  for (auto row = database_.query("SELECT id, name, payload FROM signals WHERE run = ? ORDER BY id", run);
       row.next();) {
    signals.push_back(
        {row.get_integer(0), {EventType::signalled, std::string(row.get_text(1)), std::string(row.get_text(2))}});
  }
  return signals;
}

void Store::save(std::int64_t run, const workflow::History& history, const Progress& progress) {
  const std::lock_guard lock(mutex_);
  sqlite::Transaction transaction(database_);
  insert_events(run, history, progress.saved_events);
  const bool has_ended = progress.status == "completed" || progress.status == "failed";
  database_.run_statement("DELETE FROM signals WHERE run = ? AND (id <= ? OR ?)", run, progress.delivered_signal,
                          has_ended);
  // A signal that came meanwhile has made the run due, and it stays so.
  database_.run_statement(
      "UPDATE runs SET status = ?2, outcome = ?3, due_ms = ?4 WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM signals "
      "WHERE run = ?1)",
      run, progress.status, progress.outcome, progress.due_ms);
  transaction.commit();
}

std::int64_t Store::active_runs() {
  const std::lock_guard lock(mutex_);
  return database_.query_row("SELECT count(*) FROM runs WHERE status NOT IN ('completed', 'failed')").get_integer(0);
}

}  // namespace onboarding
