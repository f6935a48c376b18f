#pragma once
// SQLiteCpp with a statement cache. Every failure goes through `Database::make_error`, and names the file.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace SQLite {
class Database;
class Exception;
}  // namespace SQLite

namespace sqlite {

using Blob = std::span<const std::byte>;

[[nodiscard]] inline Blob make_blob(std::string_view bytes) {
  return std::as_bytes(std::span(bytes));
}

class Database;

/// A running statement. Text and blobs that it returns are valid until the next call of `next`.
class Rows {
 public:
  Rows(Rows&&) = default;
  Rows& operator=(Rows&&) = delete;
  ~Rows();

  /// Advances to the next row; the first call yields the first.
  [[nodiscard]] bool next();
  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t get_integer(int column) const;
  [[nodiscard]] double get_real(int column) const;
  [[nodiscard]] std::string_view get_text(int column) const;
  [[nodiscard]] Blob get_blob(int column) const;

  // Each of these reads the next column of the row. NULL reads as 0 or as empty, unless the result is optional.

  std::int64_t read_integer() { return get_integer(next_column_++); }
  double read_real() { return get_real(next_column_++); }
  std::string_view read_bytes() { return get_text(next_column_++); }
  std::string read_text() { return std::string(read_bytes()); }
  std::optional<std::int64_t> read_optional_integer();
  std::optional<double> read_optional_real();

 private:
  friend class Database;
  struct Statement;
  struct StatementDeleter {
    void operator()(Statement* statement) const;
  };
  using Cache = std::map<std::string, std::unique_ptr<Statement, StatementDeleter>, std::less<>>;

  Rows(Database& database, Cache::node_type statement) : database_(&database), statement_(std::move(statement)) {}
  [[nodiscard]] Statement& get_statement() const { return *statement_.mapped(); }

  void bind_integer(int index, std::int64_t value);
  void bind(int index, std::integral auto value) { bind_integer(index, static_cast<std::int64_t>(value)); }
  void bind(int index, double value);
  void bind(int index, std::string_view value);
  void bind(int index, Blob value);
  /// These leave the parameter NULL.
  void bind(int /*index*/, std::nullptr_t) {}
  template <class T>
  void bind(int index, const std::optional<T>& value) {
    if (value) bind(index, *value);
  }

  void bind_all(const auto&... arguments) {
    [[maybe_unused]] int index = 0;
    (bind(++index, arguments), ...);
  }

  Database* database_;
  Cache::node_type statement_;
  int next_column_ = 0;
  bool borrows_blobs_ = false;
};

enum class Access { read, write, create };

/// One connection, for one thread at a time. The busy timeout is 10 s. It must outlive its Rows.
class Database {
 public:
  Database(std::string path, Access access);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database();

  /// Runs any number of statements that take no parameters.
  void run_script(const std::string& script);

  /// Starts one statement, which is prepared once per connection. The arguments are copied.
  template <class... Arguments>
  [[nodiscard]] Rows query(std::string_view sql, const Arguments&... arguments) {
    Rows rows = prepare(sql);
    rows.bind_all(arguments...);
    return rows;
  }

  /// Like `query`, but positioned on the first row. Throws if there is none.
  template <class... Arguments>
  [[nodiscard]] Rows query_row(std::string_view sql, const Arguments&... arguments) {
    Rows rows = query(sql, arguments...);
    if (!rows.next()) throw_error(0, "no row from " + std::string(sql));
    return rows;
  }

  /// Runs one statement to completion, and returns the number of changed rows.
  template <class... Arguments>
  std::int64_t run_statement(std::string_view sql, const Arguments&... arguments) {
    Rows rows = prepare(sql);
    rows.borrows_blobs_ = true;
    rows.bind_all(arguments...);
    while (rows.next()) {
    }
    return get_change_count();
  }

  [[nodiscard]] std::int64_t get_last_rowid() const;
  [[nodiscard]] const std::string& get_path() const { return path_; }
  void load_extension(const std::string& library);

 protected:
  /// The subclass must call `open_connection`.
  explicit Database(std::string path);

  /// Connects to `file`, and returns the previous connection. No Rows may exist.
  std::unique_ptr<SQLite::Database> open_connection(const std::string& file, Access access);
  [[nodiscard]] SQLite::Database& get_connection() const { return *connection_; }

  /// Returns the exception for SQLite's result code `status`; by default a std::runtime_error.
  [[nodiscard]] virtual std::exception_ptr make_error(int status, const std::string& message) const;
  [[noreturn]] void throw_error(int status, const std::string& message) const;
  [[noreturn]] void throw_error(const SQLite::Exception& error) const;

 private:
  friend class Rows;
  friend class Transaction;

  Rows prepare(std::string_view sql);
  [[nodiscard]] std::int64_t get_change_count() const;

  std::string path_;
  std::unique_ptr<SQLite::Database> connection_;
  Rows::Cache idle_statements_;
};

/// Rolls back unless committed. With Access::read it is a snapshot; otherwise it takes the write lock immediately.
class Transaction {
 public:
  explicit Transaction(Database& database, Access access = Access::write);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database* active_database_;
};

}  // namespace sqlite
