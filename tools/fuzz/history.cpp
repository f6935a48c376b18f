// Any bytes, in one column of a release's history: "table column value". Its runs are refused as damaged, or can be
// judged and compared. The pages of the file are SQLite's to check.

#include "store/history.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "analysis/evaluation.hpp"
#include "harness.hpp"
#include "model/error.hpp"
#include "store/archive.hpp"

using namespace host;

namespace {

struct Copy {
  Copy() {
    std::filesystem::copy_file(RELEASED_HISTORY, path);
    database = &history.emplace(path, History::Access::write).database();
    database->run_script("PRAGMA journal_mode = MEMORY");
    for (Rows row = database->query("SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c"
                                    " WHERE t.name IN ('runs', 'results', 'rounds', 'run_builds', 'contents')");
         row.next();) {
      const std::string table = row.read_text();
      const std::string column = row.read_text();
      // Only the first rounds, so that they differ from the others.
      updates[fmt::format("{} {} ", table, column)] =
          fmt::format("UPDATE {} SET {} = CAST(? AS {}) {}", table, column, row.read_text(),
                      table == "rounds" ? "WHERE number < 2" : "");
    }
  }
  Copy(const Copy&) = delete;
  Copy& operator=(const Copy&) = delete;
  ~Copy() { unlink(path.c_str()); }

  std::string path = std::filesystem::temp_directory_path() / fmt::format("fuzz-history-{}", getpid());
  std::optional<History> history;
  Database* database;
  std::map<std::string, std::string> updates;
};

void refused_or_done(const auto& work) try { work(); } catch (const StorageError&) {
  return;
} catch (const InputError&) {
  return;
}

}  // namespace

void fuzz(std::string_view input) {
  static Copy copy;
  History& history = *copy.history;
  for (const auto& [prefix, update] : copy.updates) {
    if (!input.starts_with(prefix)) continue;
    const Transaction undone(*copy.database, Transaction::write);
    const char* sql = update.c_str();
    refused_or_done([&] { copy.database->run_statement(sql, sqlite::make_blob(input.substr(prefix.size()))); });
    refused_or_done([&] { (void)history.load_headers(); });
    refused_or_done([&] { (void)history.load_outlines(); });
    refused_or_done([&] { (void)history.load_result(1); });
    refused_or_done([&] {
      const Run first = history.load(1);
      const Run second = history.load(2);
      (void)evaluate(second, second.policy);
      (void)evaluate_against(first, second, first.policy);
      for (const Build& build : first.get_builds()) {
        for (const BuildFile& file : build.files) (void)read_content(*copy.database, file.digest);
      }
    });
  }
}
