#include "store/database.hpp"

#include <SQLiteCpp/Database.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <filesystem>
#include <utility>

#include "platform/signals.hpp"

namespace host {

Database::Database(std::string path, Access access) : sqlite::Database(std::move(path)) {
  // SQLite's count of its own memory takes a lock at each allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  // An absolute path, because SQLite gives ":memory:" and "file:..." a meaning of their own.
  connect(std::filesystem::absolute(get_path()), access);
  if (access == Access::read) recover_into_private_copy();
}

std::unique_ptr<SQLite::Database> Database::connect(const std::string& file, Access access) {
  auto previous = open_connection(file, access);
  const auto on_busy = [](void* self, int attempt_count) {
    return static_cast<Database*>(self)->wait_for_lock(attempt_count) ? 1 : 0;
  };
  sqlite3_busy_handler(get_connection().getHandle(), on_busy, this);
  return previous;
}

bool Database::in_transaction() const noexcept {
  return sqlite3_get_autocommit(get_connection().getHandle()) == 0;
}

void Database::roll_back() noexcept {
  if (in_transaction()) get_connection().tryExec("ROLLBACK");
}

void Database::check_status(int status) const {
  if (status != SQLITE_OK) throw_error(status, get_connection().getErrorMsg());
}

std::exception_ptr Database::make_error(int status, const std::string& message) const {
  if (status == SQLITE_NOTADB)
    return std::make_exception_ptr(StorageError(get_path() + " is not a bench-host history, nor any SQLite file"));
  if (status == SQLITE_BUSY) {
    check_signals();
    return std::make_exception_ptr(LockError(fmt::format(
        "the history {} is still locked by another program; close that program's transaction or cursor", get_path())));
  }
  const char* remedy = status == SQLITE_CORRUPT ? "; restore a copy of it, or name another with --db" : "";
  return std::make_exception_ptr(StorageError(fmt::format("the history {}: {}{}", get_path(), message, remedy)));
}

void Database::throw_damaged(const std::string& part, const std::exception& cause) const {
  throw StorageError(fmt::format("{} in {} is damaged: {}", part, get_path(), cause.what()));
}

}  // namespace host
