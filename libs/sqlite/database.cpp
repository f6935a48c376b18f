#include "sqlite/database.hpp"

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

#include <chrono>
#include <stdexcept>
#include <utility>
#include <vector>

namespace sqlite {
namespace {

constexpr std::chrono::milliseconds busy_timeout{10'000};

/// SQLiteCpp passes sizes as int, so a larger value would be truncated.
int check_size(std::size_t size_bytes) {
  if (!std::in_range<int>(size_bytes)) throw SQLite::Exception(sqlite3_errstr(SQLITE_TOOBIG), SQLITE_TOOBIG);
  return static_cast<int>(size_bytes);
}

}  // namespace

struct Rows::Statement : SQLite::Statement {
  using SQLite::Statement::Statement;

  /// A Column reads the current row, so it is reused; getColumn would copy a shared_ptr for every value.
  const SQLite::Column& get_column(int index) {
    if (!hasRow() || index < 0 || index >= std::ssize(columns)) [[unlikely]]
      load_columns(index);
    return columns[static_cast<std::size_t>(index)];
  }

  /// Throws unless there is a row with a column `index`.
  [[gnu::noinline]] void load_columns(int index) {
    getColumn(index);
    for (auto next = static_cast<int>(columns.size()); next <= index; ++next) columns.push_back(getColumn(next));
  }

  std::vector<SQLite::Column> columns;
  /// One reused buffer for each parameter, so that binding text allocates nothing.
  std::vector<std::string> text_buffers = std::vector<std::string>(static_cast<std::size_t>(getBindParameterCount()));
};

void Rows::StatementDeleter::operator()(Statement* statement) const {
  delete statement;
}

Rows::~Rows() {
  if (statement_.empty()) return;
  get_statement().tryReset();
  get_statement().clearBindings();
  database_->idle_statements_.insert(std::move(statement_));
}

bool Rows::next() try {
  next_column_ = 0;
  return !get_statement().isDone() && get_statement().executeStep();
} catch (const SQLite::Exception& error) {
  database_->throw_error(error);
}

bool Rows::is_null(int column) const try {
  return get_statement().isColumnNull(column);
} catch (const SQLite::Exception& error) {
  database_->throw_error(error);
}

std::int64_t Rows::get_integer(int column) const try {
  return get_statement().get_column(column).getInt64();
} catch (const SQLite::Exception& error) {
  database_->throw_error(error);
}

double Rows::get_real(int column) const try {
  return get_statement().get_column(column).getDouble();
} catch (const SQLite::Exception& error) {
  database_->throw_error(error);
}

std::string_view Rows::get_text(int column) const {
  const Blob bytes = get_blob(column);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Blob Rows::get_blob(int column) const try {
  const SQLite::Column& value = get_statement().get_column(column);
  const auto* data = static_cast<const std::byte*>(value.getBlob());
  return {data, static_cast<std::size_t>(value.getBytes())};
} catch (const SQLite::Exception& error) {
  database_->throw_error(error);
}

std::optional<std::int64_t> Rows::read_optional_integer() {
  const int column = next_column_++;
  return is_null(column) ? std::nullopt : std::optional(get_integer(column));
}

std::optional<double> Rows::read_optional_real() {
  const int column = next_column_++;
  return is_null(column) ? std::nullopt : std::optional(get_real(column));
}

void Rows::bind_integer(int index, std::int64_t value) try {
  get_statement().bind(index, value);
} catch (const SQLite::Exception& error) {
  database_->throw_error(error);
}

void Rows::bind(int index, double value) try {
  get_statement().bind(index, value);
} catch (const SQLite::Exception& error) {
  database_->throw_error(error);
}

void Rows::bind(int index, std::string_view value) try {
  Statement& statement = get_statement();
  check_size(value.size());
  if (index > std::ssize(statement.text_buffers)) database_->throw_error(SQLITE_RANGE, sqlite3_errstr(SQLITE_RANGE));
  statement.bindNoCopy(index, statement.text_buffers[static_cast<std::size_t>(index) - 1].assign(value));
} catch (const SQLite::Exception& error) {
  database_->throw_error(error);
}

// An empty span may hold a null pointer, which SQLite would bind as NULL.
void Rows::bind(int index, Blob value) try {
  const void* data = value.empty() ? static_cast<const void*>("") : value.data();
  const int size = check_size(value.size());
  borrows_blobs_ ? get_statement().bindNoCopy(index, data, size) : get_statement().bind(index, data, size);
} catch (const SQLite::Exception& error) {
  database_->throw_error(error);
}

Database::Database(std::string path) : path_(std::move(path)) {}

Database::Database(std::string path, Access access) : path_(std::move(path)) {
  open_connection(path_, access);
}

std::unique_ptr<SQLite::Database> Database::open_connection(const std::string& file, Access access) try {
  const int flags = SQLITE_OPEN_NOMUTEX | (access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                    (access == Access::create ? SQLITE_OPEN_CREATE : 0);
  idle_statements_.clear();
  return std::exchange(connection_,
                       std::make_unique<SQLite::Database>(file, flags, static_cast<int>(busy_timeout.count())));
} catch (const SQLite::Exception& error) {
  throw_error(error);
}

Database::~Database() = default;

void Database::run_script(const std::string& script) try {
  connection_->exec(script);
} catch (const SQLite::Exception& error) {
  throw_error(error);
}

std::int64_t Database::get_last_rowid() const {
  return connection_->getLastInsertRowid();
}

// SQLiteCpp's loadExtension discards the dynamic loader's message.
void Database::load_extension(const std::string& library) {
  // This enables only the C function; SQL's load_extension() stays disabled.
  sqlite3_db_config(connection_->getHandle(), SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 1, nullptr);
  char* message = nullptr;
  const int status = sqlite3_load_extension(connection_->getHandle(), library.c_str(), nullptr, &message);
  const std::unique_ptr<char, void (*)(void*)> owner(message, sqlite3_free);
  if (status != SQLITE_OK) throw_error(status, message != nullptr ? message : sqlite3_errstr(status));
}

// A running statement is not in the cache, so the same SQL can run in a nested loop.
Rows Database::prepare(std::string_view sql) try {
  auto found = idle_statements_.find(sql);
  if (found == idle_statements_.end()) {
    Rows::Cache::mapped_type statement(new Rows::Statement(*connection_, std::string(sql)));
    found = idle_statements_.emplace(sql, std::move(statement)).first;
  }
  return {*this, idle_statements_.extract(found)};
} catch (const SQLite::Exception& error) {
  throw_error(error);
}

std::int64_t Database::get_change_count() const {
  return connection_->getChanges();
}

std::exception_ptr Database::make_error(int /*status*/, const std::string& message) const {
  return std::make_exception_ptr(std::runtime_error(path_ + ": " + message));
}

void Database::throw_error(int status, const std::string& message) const {
  std::rethrow_exception(make_error(status, message));
}

void Database::throw_error(const SQLite::Exception& error) const {
  throw_error(error.getErrorCode(), error.what());
}

// SQLite::Transaction would parse BEGIN and COMMIT each time; `run_statement` caches them.
Transaction::Transaction(Database& database, Access access) : active_database_(&database) {
  database.run_statement(access == Access::read ? "BEGIN" : "BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  if (active_database_ != nullptr) active_database_->connection_->tryExec("ROLLBACK");
}

void Transaction::commit() {
  active_database_->run_statement("COMMIT");
  active_database_ = nullptr;
}

}  // namespace sqlite
