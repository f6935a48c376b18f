#include "store/history.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "json/json.hpp"
#include "model/enum_names.hpp"
#include "model/result_redaction.hpp"
#include "model/serialization.hpp"
#include "platform/file_roles.hpp"
#include "platform/files.hpp"
#include "platform/machine.hpp"
#include "store/archive.hpp"
#include "store/run_lock.hpp"

#define HEADER_COLUMNS                                                                                                 \
  "id, uuid, name, label, status, passed, started_ms, finished_ms, command, git_commit, git_dirty, version, process, " \
  "kind"
#define OUTLINE_COLUMNS HEADER_COLUMNS ", environment, selection"
#define RESULT_COLUMNS                                                                                                \
  "id, scenario, params, plugin, shape, recipe, status, message, details, (SELECT cause FROM causes WHERE result_id " \
  "= id)"

namespace host {
namespace {

std::string check_history_path(std::string path, History::Access access) {
  if (access != History::Access::create && !std::filesystem::exists(path)) {
    throw InputError(
        fmt::format("there is no history at {}; `bench-host run` starts one, and --db names another", path));
  }
  register_input(path);
  if (access != History::Access::read) require_write_permission(path);
  return path;
}

RunHeader read_header(const Database& database, Rows& row) {
  RunHeader header{row.read_integer(), row.read_text(), row.read_text(), row.read_text(),
                   parse_enum_name<RunStatus>(row.read_bytes())};
  if (const auto passed = row.read_optional_integer()) header.passed = *passed != 0;
  header.started_ms = row.read_integer();
  header.finished_ms = row.read_optional_integer();
  header.command = get_process_redactor()(row.read_bytes());  // Earlier releases redacted less.
  header.commit = row.read_text();
  header.dirty = row.read_integer() != 0;
  header.version = row.read_text();
  const std::string process = row.read_text();
  header.kind = parse_enum_name<RunKind>(row.read_bytes());
  // The process id covers a run of release 0.1.0, which takes no lock.
  if (header.status == RunStatus::running && !is_run_locked(database.get_path(), header.id) &&
      !is_process_alive(process))
    header.status = RunStatus::interrupted;
  return header;
}

void read_rounds(Database& database, Result& result) {
  Rows row = database.query(
      "SELECT started_ms, operations, time_ns, concurrency, wait_ns, wait_discounted, clock_ns, peak_memory_bytes,"
      " reference_ns, busy_share, layout, slice_times, latency, reported FROM rounds"
      " WHERE result_id = ? ORDER BY number",
      result.id);
  while (row.next()) {
    Round& round = result.rounds.emplace_back();
    round.started_ms = row.read_integer();
    round.operations = static_cast<std::uint64_t>(row.read_integer());
    round.time_ns = row.read_real();
    round.concurrency = row.read_real();
    round.wait_ns = row.read_real();
    round.wait_discounted = row.read_integer() != 0;
    round.clock_ns = row.read_real();
    round.peak_memory_bytes = static_cast<std::uint64_t>(row.read_integer());
    round.reference_ns = row.read_real();
    round.busy_share = row.read_real();
    round.layout = static_cast<std::uint32_t>(row.read_integer());
    if (const std::string_view times = row.read_bytes(); !times.empty())
      round.slice_times_ns = read_numbers(parse_json(times));
    round.latency = Histogram::from_bytes(row.read_bytes());
    if (const std::string_view reported = row.read_bytes(); !reported.empty())
      read_reported(parse_json(reported), round);
  }
}

Result read_result(Database& database, Rows& row) {
  Result result{row.read_integer(),
                row.read_text(),
                parse_json(row.read_bytes()),
                row.read_text(),
                parse_enum_name<Shape>(row.read_bytes()),
                row.read_text(),
                parse_enum_name<Status>(row.read_bytes()),
                row.read_text()};
  read_details(parse_json(row.read_bytes()), result);
  if (const std::string_view cause = row.read_bytes(); !cause.empty())
    result.cause = std::make_shared<const Cause>(read_cause(parse_json(cause)));
  read_rounds(database, result);
  return result;
}

void read_variant_content(Database& database, std::int64_t run_id, std::size_t number, Variant& variant) {
  variant.builds = read_builds(database, run_id, number);
  Rows row = database.query("SELECT " RESULT_COLUMNS " FROM results WHERE run_id = ? AND variant = ? ORDER BY id",
                            run_id, number);
  while (row.next()) variant.results.push_back(read_result(database, row));
}

Run read_outline(Database& database, Rows& row) {
  Run run{read_header(database, row), {}};
  run.environment = parse_json(row.read_bytes());
  run.selection = read_selection(parse_json(row.read_bytes()));
  Rows variant = database.query("SELECT source, role FROM variants WHERE run_id = ? ORDER BY number", run.id);
  while (variant.next())
    run.variants.push_back(
        {read_variant_source(parse_json(variant.read_bytes())), parse_enum_name<VariantRole>(variant.read_bytes())});
  if (run.variants.empty()) throw std::range_error("it has no variant");
  return run;
}

bool is_label_reused(Database& database, const RunHeader& run) {
  return !run.label.empty() && database.query_integer(
                                   "SELECT 1 FROM runs WHERE label = ?2 AND name = ?3 AND id != ?1 AND started_ms <= "
                                   "?4 AND status = 'complete'"
                                   " AND EXISTS (SELECT build FROM run_builds WHERE run_id = runs.id AND variant = 0"
                                   " EXCEPT SELECT build FROM run_builds WHERE run_id = ?1 AND variant = 0)",
                                   run.id, run.label, run.name, run.started_ms) != 0;
}

}  // namespace

History::History(const std::string& path, Access access, std::span<const std::string_view> scripts) try
    : database_(check_history_path(path, access), access) {
  if (access == Access::read && needs_migration(database_, scripts)) database_.switch_to_private_copy();
  database_.run_script("PRAGMA foreign_keys = ON");
  migrate(database_, scripts);
  if (access == Access::read) {
    database_.run_script("PRAGMA query_only = ON");
    return;
  }
  // A write that is rolled back: it needs a journal, so it finds a read-only directory before anything is measured.
  const Transaction write_probe(database_, Transaction::write);
  database_.run_script("PRAGMA user_version = 0");
} catch (const LockError&) {
  throw;
} catch (const StorageError& error) {
  throw InputError(error.what());
}

std::vector<RunHeader> History::load_headers() try {
  std::vector<RunHeader> headers;
  for (Rows row = database_.query("SELECT " HEADER_COLUMNS " FROM runs ORDER BY started_ms, id"); row.next();) {
    headers.push_back(read_header(database_, row));
  }
  return headers;
} catch (const std::range_error& error) {
  database_.throw_damaged("a run", error);
}

std::vector<std::int64_t> History::list_overlapping_runs(const Run& run) try {
  std::vector<std::int64_t> ids;
  Rows row = database_.query("SELECT " HEADER_COLUMNS
                             " FROM runs WHERE id != ? AND (status = 'running' OR finished_ms > ?)"
                             " AND json_extract(environment, '$.hostname') = ? ORDER BY id",
                             run.id, run.started_ms, run.environment["hostname"].get_text_or_empty());
  while (row.next()) {
    const RunHeader other = read_header(database_, row);
    if (other.status == RunStatus::running || other.finished_ms) ids.push_back(other.id);
  }
  return ids;
} catch (const LockError&) {
  return {};  // This only adds a warning, so a lock must not fail a measured run.
} catch (const std::range_error& error) {
  database_.throw_damaged("a run", error);
}

std::int64_t History::find_run_id(const std::string& uuid) {
  return database_.query_integer("SELECT id FROM runs WHERE uuid = ?", uuid);
}

std::vector<Run> History::load_outlines() try {
  std::vector<Run> runs;
  Rows row = database_.query("SELECT " OUTLINE_COLUMNS
                             " FROM runs WHERE status = 'complete' AND kind = 'measurement' ORDER BY started_ms, id");
  while (row.next()) runs.push_back(read_outline(database_, row));
  return runs;
} catch (const std::range_error& error) {
  database_.throw_damaged("a run", error);
}

Result History::load_result(std::int64_t id) try {
  Rows row = database_.query("SELECT " RESULT_COLUMNS " FROM results WHERE id = ?", id);
  if (!row.next()) throw StorageError(fmt::format("{} has no result {}", database_.get_path(), id));
  std::vector<Result> results;
  results.push_back(read_result(database_, row));
  redact_results(results, get_process_redactor(), results.front().recipe.empty());  // Earlier releases redacted less.
  return std::move(results.front());
} catch (const std::range_error& error) {
  database_.throw_damaged(fmt::format("result {}", id), error);
}

Run History::load(std::int64_t id) try {
  const Transaction read_transaction(database_, Transaction::read);
  Rows row = database_.query("SELECT " OUTLINE_COLUMNS ", policy, config FROM runs WHERE id = ?", id);
  if (!row.next()) throw InputError(fmt::format("{} has no run {}", database_.get_path(), id));
  Run run = read_outline(database_, row);
  run.policy = read_policy(parse_json(row.read_bytes()));
  run.config = row.read_text();
  run.is_label_reused = is_label_reused(database_, run);
  for (std::size_t number = 0; number < run.variants.size(); ++number)
    read_variant_content(database_, id, number, run.variants[number]);
  return run;
} catch (const std::range_error& error) {
  database_.throw_damaged(fmt::format("run {}", id), error);
}

}  // namespace host
