#pragma once
// The history's connection: it waits for locks, recovers without writing, and has the history's error messages.

#include <chrono>
#include <set>
#include <stdexcept>

#include "sqlite/database.hpp"

namespace host {

/// The history could not be read or written. The message names the file.
class StorageError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// Another connection kept the history locked.
class LockError : public StorageError {
 public:
  using StorageError::StorageError;
};

using sqlite::Rows;

class Database : public sqlite::Database {
 public:
  using Access = sqlite::Access;

  /// With `Access::read`, the file is never written.
  Database(std::string path, Access access);

  /// Runs an INSERT statement, and returns the id of its row.
  template <class... Arguments>
  std::int64_t insert_row(std::string_view sql, const Arguments&... arguments) {
    run_statement(sql, arguments...);
    return get_last_rowid();
  }

  /// Returns the first column of the first row; 0 if there is none.
  template <class... Arguments>
  std::int64_t query_integer(std::string_view sql, const Arguments&... arguments) {
    Rows rows = query(sql, arguments...);
    return rows.next() ? rows.read_integer() : 0;
  }

  /// Starts a write transaction, unless another connection keeps the file locked for `timeout`. Returns whether it did.
  /// The transaction holds the exclusive lock, so none of its statements waits.
  [[nodiscard]] bool try_begin_write(std::chrono::milliseconds timeout);
  /// Waits for the lock, and warns if that takes long. Throws a LockError in the end, or Interrupted on a signal.
  void begin_write();
  /// Warns that the history is locked.
  void warn_of_lock() const;
  /// Continues on a writable, private, temporary copy of the database.
  void switch_to_private_copy();
  [[nodiscard]] bool in_transaction() const noexcept;
  void roll_back() noexcept;
  /// Throws a StorageError for a `part` whose cells cannot be decoded.
  [[noreturn]] void throw_damaged(const std::string& part, const std::exception& cause) const;

  /// The archived files that the current write transaction has checked, so that an import checks each only once.
  std::set<std::string> verified_digests;

 private:
  [[nodiscard]] std::exception_ptr make_error(int status, const std::string& message) const override;
  /// Throws a StorageError unless `status` means success.
  void check_status(int status) const;
  /// Returns the previous connection.
  std::unique_ptr<SQLite::Database> connect(const std::string& file, Access access);
  void recover_into_private_copy();
  /// Sleeps before another attempt at a lock. Returns false once the wait should end.
  bool wait_for_lock(int attempt_count);

  std::chrono::steady_clock::time_point wait_start_;
  std::optional<std::chrono::milliseconds> attempt_timeout_;  ///< Set during `try_begin_write`.
};

/// Rolls back unless it is committed. A read within another transaction is simply part of that one.
class Transaction {
 public:
  /// `begun` takes over a transaction that `try_begin_write` started.
  enum Kind : std::uint8_t { read, write, begun };

  Transaction(Database& database, Kind kind)
      : database_(database), is_nested_(kind == read && database.in_transaction()) {
    if (kind == write) database_.begin_write();
    if (kind == read && !is_nested_) database_.run_statement("BEGIN");
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (!is_nested_) database_.roll_back();
  }

  void commit() { database_.run_statement("COMMIT"); }

 private:
  Database& database_;
  bool is_nested_;
};

/// Null in place of empty text.
[[nodiscard]] inline std::optional<std::string_view> null_if_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace host
