#include "runtime/sessions/postgres_connection.hpp"

#include <endian.h>
#include <libpq-fe.h>

#include <array>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace runtime::postgres {
namespace {

constexpr int binary_format = 1;

std::string last_error(const PGconn* connection) {
  const std::string message = PQerrorMessage(connection);
  return message.substr(0, message.find('\n'));
}

// libpq quotes a URL that it cannot parse, and takes the rest of a password after "@" or "/" for a host or port,
// which it quotes too.
void refuse_malformed(const std::string& url) {
  PQconninfoOption* options = PQconninfoParse(url.c_str(), nullptr);
  bool malformed = options == nullptr;
  PQconninfoFree(options);
  if (url.starts_with("postgres://") || url.starts_with("postgresql://")) {
    const auto user_end = url.find_first_of("@/", url.find("://") + 3);
    malformed = malformed || (user_end != std::string::npos && url.find('@', user_end + 1) != std::string::npos);
  }
  if (malformed) {
    throw std::runtime_error(
        "the PostgreSQL URL is malformed: it starts with postgresql://, and any @, / or % inside one of its parts is "
        "percent-encoded");
  }
}

}  // namespace

Result::Result(pg_result* result) : result_(result, PQclear) {}

int Result::size() const {
  return PQntuples(result_.get());
}

std::int64_t Result::integer(int row, int column) const {
  if (PQgetisnull(result_.get(), row, column) != 0) return 0;
  std::uint64_t big_endian = 0;
  if (PQgetlength(result_.get(), row, column) != sizeof big_endian) throw std::logic_error("not a bigint column");
  std::memcpy(&big_endian, PQgetvalue(result_.get(), row, column), sizeof big_endian);
  return static_cast<std::int64_t>(be64toh(big_endian));
}

std::string Result::bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column), static_cast<std::size_t>(PQgetlength(result_.get(), row, column))};
}

Argument::Argument(std::int64_t number) {
  const std::uint64_t big_endian = htobe64(static_cast<std::uint64_t>(number));
  bytes.assign(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
}

Connection::Connection(const std::string& url) : connection_(nullptr, PQfinish) {
  refuse_malformed(url);
  const std::array<const char*, 4> keys{"connect_timeout", "fallback_application_name", "dbname", nullptr};
  const std::array<const char*, 4> values{"5", "bench-host runtime", url.c_str(), nullptr};
  connection_.reset(PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1));
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    throw std::runtime_error("cannot connect to PostgreSQL: " + last_error(connection_.get()));
  }
}

void Connection::execute(const std::string& script) {
  checked(PQexec(connection_.get(), script.c_str()));
}

Result Connection::query(const char* sql, std::initializer_list<Argument> arguments) {
  if (!prepared_.contains(sql)) {
    const std::string name = "s" + std::to_string(prepared_.size());
    checked(PQprepare(connection_.get(), name.c_str(), sql, 0, nullptr));
    prepared_.emplace(sql, name);
  }
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const Argument& argument : arguments) {
    values.push_back(argument.bytes.data());
    lengths.push_back(static_cast<int>(argument.bytes.size()));
  }
  const std::vector<int> formats(values.size(), binary_format);
  return checked(PQexecPrepared(connection_.get(), prepared_.at(sql).c_str(), static_cast<int>(values.size()),
                                values.data(), lengths.data(), formats.data(), binary_format));
}

std::string Connection::quoted_name(const std::string& name) const {
  const std::unique_ptr<char, void (*)(void*)> quoted(PQescapeIdentifier(connection_.get(), name.data(), name.size()),
                                                      PQfreemem);
  if (!quoted) throw std::runtime_error("PostgreSQL: " + last_error(connection_.get()));
  return quoted.get();
}

Result Connection::checked(pg_result* result) const {
  Result owner(result);
  if (const auto status = PQresultStatus(result); status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
    throw std::runtime_error("PostgreSQL: " + last_error(connection_.get()));
  }
  return owner;
}

}  // namespace runtime::postgres
