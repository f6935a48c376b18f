// How a Database that is open for reading recovers or migrates without writing its file.

#include <SQLiteCpp/Backup.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <filesystem>
#include <system_error>

#include "platform/files.hpp"
#include "platform/machine.hpp"
#include "platform/temporary_directory.hpp"
#include "store/database.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

struct TemporaryDirectory {
  TemporaryDirectory() {
    fs::create_directory(path);
    fs::permissions(path, fs::perms::owner_all);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path = get_temporary_directory() / ("bench-" + make_random_uuid());
};

/// Copies the database with its journal. Returns false if a writer recovered the database meanwhile.
bool copy_with_journal(const std::string& source, const std::string& target) try {
  const std::string journal = read_file(source + "-journal");
  fs::copy_file(source, target, fs::copy_options::overwrite_existing);
  fs::permissions(target, fs::perms::owner_write, fs::perm_options::add);
  write_file(target + "-journal", journal);
  return read_file(source + "-journal") == journal;
} catch (const std::system_error& error) {
  if (error.code() == std::errc::no_such_file_or_directory) return false;
  throw StorageError(fmt::format("cannot copy the history {} to undo an unfinished write: {}", source, error.what()));
}

}  // namespace

// A writer that was killed leaves a hot journal, and SQLite must roll that back before anything can be read.
void Database::recover_into_private_copy() {
  constexpr int max_attempt_count = 3;
  for (int attempt_count = 0; attempt_count < max_attempt_count; ++attempt_count) {
    const int status = get_connection().tryExec("PRAGMA user_version");
    if (get_connection().getExtendedErrorCode() != SQLITE_READONLY_ROLLBACK) return check_status(status);
    const TemporaryDirectory directory;
    const std::string copy = directory.path / "history.sqlite";
    if (!copy_with_journal(fs::canonical(get_path()), copy)) continue;
    connect(copy, Access::write);
    return switch_to_private_copy();
  }
}

void Database::switch_to_private_copy() try {
  // SQLite keeps a database with an empty name in memory, and spills it to a file that is already deleted.
  const std::unique_ptr<SQLite::Database> source = connect("", Access::create);
  const int status = SQLite::Backup(get_connection(), *source).executeStep();
  if (status != SQLITE_DONE) throw_error(status, sqlite3_errstr(status));
} catch (const SQLite::Exception& error) {
  throw_error(error);
}

}  // namespace host
