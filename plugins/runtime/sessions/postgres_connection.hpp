#pragma once
// libpq behind RAII. Every failure is a std::runtime_error that holds no password.

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct pg_conn;
struct pg_result;

namespace runtime::postgres {

/// Rows in the server's binary format.
class Result {
 public:
  explicit Result(pg_result* result);
  [[nodiscard]] int size() const;
  /// Of a bigint column; 0 for NULL.
  [[nodiscard]] std::int64_t integer(int row, int column) const;
  /// Of a text or bytea column; empty for NULL.
  [[nodiscard]] std::string bytes(int row, int column) const;

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

/// A parameter in the server's binary format: a bigint, or a text or bytea.
struct Argument {
  Argument(std::int64_t number);
  Argument(std::string_view text) : bytes(text) {}
  std::string bytes;
};

class Connection {
 public:
  /// Takes a URL or libpq's `key=value` form. Gives up after 5 s, unless the URL sets `connect_timeout`.
  explicit Connection(const std::string& url);

  /// Runs any number of statements as one transaction.
  void execute(const std::string& script);
  /// Runs one statement as one transaction. It is prepared once, so `sql` must be a literal.
  Result query(const char* sql, std::initializer_list<Argument> arguments = {});
  [[nodiscard]] std::string quoted_name(const std::string& name) const;

 private:
  Result checked(pg_result* result) const;

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  std::map<const char*, std::string> prepared_;
};

}  // namespace runtime::postgres
