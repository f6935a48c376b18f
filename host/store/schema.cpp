#include "store/schema.hpp"

#include <fmt/format.h>

#include <array>

namespace host {
namespace {

constexpr std::int64_t application_id = 0x424E4348;  // "BNCH"

// docs/history.md explains each column.
constexpr std::string_view version_1 = R"sql(
CREATE TABLE runs (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  uuid        TEXT NOT NULL UNIQUE,
  name        TEXT NOT NULL,
  label       TEXT,
  status      TEXT NOT NULL,
  passed      INTEGER,
  started_ms  INTEGER NOT NULL,
  finished_ms INTEGER,
  command     TEXT NOT NULL,
  git_commit  TEXT,
  git_dirty   INTEGER NOT NULL,
  version     TEXT NOT NULL,
  process     TEXT,
  environment TEXT NOT NULL,
  baseline    TEXT,
  selection   TEXT NOT NULL,
  policy      TEXT NOT NULL,
  config      TEXT NOT NULL
);

CREATE TABLE results (
  id       INTEGER PRIMARY KEY,
  run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  side     TEXT NOT NULL,
  scenario TEXT NOT NULL,
  params   TEXT NOT NULL,
  plugin   TEXT NOT NULL,
  shape    TEXT NOT NULL,
  status   TEXT NOT NULL,
  message  TEXT,
  details  TEXT NOT NULL,
  recipe   TEXT NOT NULL
);
CREATE INDEX results_by_run ON results (run_id);
CREATE INDEX results_by_scenario ON results (scenario, side, run_id, params);

CREATE TABLE rounds (
  result_id         INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  number            INTEGER NOT NULL,
  started_ms        INTEGER NOT NULL,
  operations        INTEGER NOT NULL,
  time_ns           REAL NOT NULL,
  concurrency       REAL NOT NULL,
  wait_ns           REAL NOT NULL,
  wait_discounted   INTEGER NOT NULL,
  clock_ns          REAL NOT NULL,
  peak_memory_bytes INTEGER NOT NULL,
  reference_ns      REAL NOT NULL,
  busy_share        REAL NOT NULL,
  slice_log_ratio   REAL,
  latency           BLOB NOT NULL,
  reported          TEXT,
  PRIMARY KEY (result_id, number)
) WITHOUT ROWID;

CREATE TABLE summaries (
  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  metric    TEXT NOT NULL,
  unit      TEXT NOT NULL,
  value     REAL,
  low       REAL,
  high      REAL,
  PRIMARY KEY (result_id, metric)
) WITHOUT ROWID;

CREATE TABLE changes (
  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  metric    TEXT NOT NULL,
  base      REAL,
  new       REAL,
  change    REAL,
  low       REAL,
  high      REAL,
  verdict   TEXT NOT NULL,
  PRIMARY KEY (result_id, metric)
) WITHOUT ROWID;

CREATE TABLE run_builds (
  run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  side        TEXT NOT NULL,
  plugin      TEXT NOT NULL,
  source_path TEXT NOT NULL,
  compiler    TEXT NOT NULL,
  flags       TEXT NOT NULL,
  launch      TEXT NOT NULL,
  build       TEXT NOT NULL,
  UNIQUE (run_id, side, plugin)
);

CREATE TABLE build_files (
  build      TEXT NOT NULL,
  path       TEXT NOT NULL,
  content    TEXT NOT NULL,
  executable INTEGER NOT NULL,
  PRIMARY KEY (build, path)
) WITHOUT ROWID;

CREATE TABLE contents (
  digest     TEXT NOT NULL PRIMARY KEY,
  size_bytes INTEGER NOT NULL,
  zstd       BLOB NOT NULL
);

CREATE VIEW run_list AS
SELECT id AS run, name, label, status, passed, datetime(started_ms / 1000, 'unixepoch') AS started,
       (finished_ms - started_ms) / 1000.0 AS seconds, git_commit, git_dirty,
       json_extract(environment, '$.cpu') AS cpu, command
FROM runs;

CREATE VIEW metric_values AS
SELECT run, started, git_commit, label, scenario, params, metric, unit, value, low, high
FROM run_list JOIN results ON run_id = run JOIN summaries ON result_id = results.id
WHERE side = 'new';

CREATE VIEW round_times AS
SELECT run_id AS run, side, scenario, params, number AS round, operations, time_ns / operations AS ns_per_op,
       peak_memory_bytes
FROM results JOIN rounds ON result_id = results.id;

CREATE VIEW verdicts AS
SELECT run_id AS run, json_extract(baseline, '$.description') AS against, scenario, params, metric,
       base, new, change, low, high, verdict
FROM runs JOIN results ON run_id = runs.id JOIN changes ON result_id = results.id;
)sql";

// A run has a list of variants, each with its builds. A round has its layout and its slice timings, in place of a
// ratio.
constexpr std::string_view version_2 = R"sql(
CREATE TABLE variants (
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  number INTEGER NOT NULL,
  role   TEXT NOT NULL,
  source TEXT NOT NULL,
  PRIMARY KEY (run_id, number)
) WITHOUT ROWID;
INSERT INTO variants SELECT id, 0, 'new', '{"description":""}' FROM runs;
INSERT INTO variants SELECT id, 1, 'base', baseline FROM runs WHERE baseline IS NOT NULL;

DROP VIEW verdicts;
ALTER TABLE runs DROP COLUMN baseline;
ALTER TABLE runs ADD COLUMN kind TEXT NOT NULL DEFAULT 'measurement';

ALTER TABLE results ADD COLUMN variant INTEGER NOT NULL DEFAULT 0;
UPDATE results SET variant = 1 WHERE side = 'base';

CREATE TABLE variant_builds (
  run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  variant     INTEGER NOT NULL,
  plugin      TEXT NOT NULL,
  source_path TEXT NOT NULL,
  compiler    TEXT NOT NULL,
  flags       TEXT NOT NULL,
  launch      TEXT NOT NULL,
  build       TEXT NOT NULL,
  UNIQUE (run_id, variant, plugin)
);
INSERT INTO variant_builds
SELECT run_id, side = 'base', plugin, source_path, compiler, flags, launch, build FROM run_builds ORDER BY rowid;
DROP TABLE run_builds;
ALTER TABLE variant_builds RENAME TO run_builds;

ALTER TABLE rounds ADD COLUMN layout INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rounds ADD COLUMN slice_times TEXT;
-- A stored ratio becomes one slice on each side, with that ratio.
UPDATE rounds SET slice_times = json_array(rounds.time_ns / rounds.operations)
WHERE slice_log_ratio IS NOT NULL;
UPDATE rounds SET slice_times = json_array(candidate.time_ns / candidate.operations / exp(candidate.slice_log_ratio))
FROM results AS base
JOIN results AS other ON (other.run_id, other.scenario, other.side) = (base.run_id, base.scenario, 'new')
  AND (other.params = base.params OR NOT EXISTS (SELECT key, value FROM json_each(other.params)
                                                 EXCEPT SELECT key, value FROM json_each(base.params)))
JOIN rounds AS candidate ON candidate.result_id = other.id
WHERE base.side = 'base' AND rounds.result_id = base.id AND rounds.number = candidate.number
  AND candidate.slice_log_ratio IS NOT NULL;
ALTER TABLE rounds DROP COLUMN slice_log_ratio;

DROP VIEW round_times;
CREATE VIEW round_times AS
SELECT results.run_id AS run, side, scenario, params, rounds.number AS round, operations,
       time_ns / operations AS ns_per_op, peak_memory_bytes, json_extract(source, '$.description') AS variant, layout
FROM results JOIN rounds ON result_id = results.id
JOIN variants ON (variants.run_id, variants.number) = (results.run_id, results.variant);

CREATE VIEW verdicts AS
SELECT results.run_id AS run, json_extract(source, '$.description') AS against, scenario, params, metric,
       base, new, change, low, high, verdict
FROM results JOIN changes ON result_id = results.id
JOIN variants ON variants.run_id = results.run_id AND role = 'base';
)sql";

// A regression has its cause.
constexpr std::string_view version_3 = R"sql(
CREATE TABLE causes (
  result_id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
  cause     TEXT NOT NULL
);

CREATE VIEW cause_functions AS
SELECT run_id AS run, scenario, params, entry.key + 1 AS position, json_extract(entry.value, '$.name') AS function,
       json_extract(entry.value, '$.location') AS location, json_extract(entry.value, '$.base') AS base,
       json_extract(entry.value, '$.new') AS new, json_extract(entry.value, '$.code_changed') AS code_changed
FROM results JOIN causes ON result_id = results.id, json_each(cause, '$.functions') AS entry;
)sql";

/// Returns the number of migration scripts that have been applied.
std::size_t read_schema_version(Database& database, std::size_t latest) {
  const std::int64_t stored_application_id = database.query_integer("PRAGMA application_id");
  const auto version = static_cast<std::size_t>(database.query_integer("PRAGMA user_version"));
  const bool is_empty =
      stored_application_id == 0 && version == 0 && database.query_integer("SELECT count(*) FROM sqlite_master") == 0;
  if (stored_application_id != application_id && !is_empty) {
    throw StorageError(database.get_path() + " is another program's SQLite file, not a bench-host history");
  }
  if (version > latest) {
    throw StorageError(
        fmt::format("{} was written by a newer bench-host (format {}; this one reads up to {}); upgrade bench-host",
                    database.get_path(), version, latest));
  }
  return version;
}

}  // namespace

std::span<const std::string_view> get_migrations() {
  static constexpr std::array scripts{version_1, version_2, version_3};
  return scripts;
}

bool needs_migration(Database& database, std::span<const std::string_view> scripts) {
  const Transaction read_transaction(database, Transaction::read);
  return read_schema_version(database, scripts.size()) != scripts.size();
}

void migrate(Database& database, std::span<const std::string_view> scripts) {
  if (!needs_migration(database, scripts)) return;
  if (database.query_integer("PRAGMA user_version") == 0) database.run_script("PRAGMA auto_vacuum = INCREMENTAL");
  Transaction transaction(database, Transaction::write);
  // Another process may have migrated the file in the meantime.
  for (const std::string_view script : scripts.subspan(read_schema_version(database, scripts.size())))
    database.run_script(std::string(script));
  database.run_script(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, scripts.size()));
  transaction.commit();
}

}  // namespace host
