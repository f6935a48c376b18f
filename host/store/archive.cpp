#include "store/archive.hpp"

#include <fmt/format.h>

#include "json/json.hpp"
#include "platform/compression.hpp"
#include "platform/files.hpp"

namespace host {
namespace {

std::optional<std::string> unpack_content(Database& database, const std::string& digest) {
  Rows row = database.query("SELECT zstd FROM contents WHERE digest = ?", digest);
  return row.next() ? decompress(row.read_bytes()) : std::nullopt;
}

/// The file list of a build is shared by every run that used the build.
void write_file_list(Database& database, const Build& build) {
  const auto is_stored = [&](const BuildFile& file) {
    return database.query_integer(
               "SELECT 1 FROM build_files WHERE build = ? AND path = ? AND content = ? AND executable = ?",
               build.digest, file.path, file.digest, file.executable) != 0;
  };
  const auto stored_count = database.query_integer("SELECT count(*) FROM build_files WHERE build = ?", build.digest);
  if (stored_count == std::ssize(build.files) && std::ranges::all_of(build.files, is_stored)) return;
  database.run_statement("DELETE FROM build_files WHERE build = ?", build.digest);
  for (const BuildFile& file : build.files) {
    database.run_statement("INSERT OR IGNORE INTO build_files VALUES (?, ?, ?, ?)", build.digest, file.path,
                           file.digest, file.executable);
  }
}

}  // namespace

void archive_files(Database& database, const Build& build, const ContentSource& source) {
  write_file_list(database, build);
  for (const BuildFile& file : build.files) {
    if (database.verified_digests.contains(file.digest)) continue;
    const auto stored = unpack_content(database, file.digest);
    if (!stored || compute_sha256_hex(*stored) != file.digest) {
      const std::string content = source(build, file);
      database.run_statement("INSERT OR REPLACE INTO contents VALUES (?, ?, ?)", file.digest, content.size(),
                             sqlite::make_blob(compress(content)));
    }
    database.verified_digests.insert(file.digest);
  }
}

void write_builds(Database& database, std::int64_t run_id, std::size_t variant, const std::vector<Build>& builds,
                  const ContentSource& source) {
  for (const Build& build : builds) {
    database.run_statement("INSERT INTO run_builds VALUES (?, ?, ?, ?, ?, ?, ?, ?)", run_id, variant, build.name,
                           build.source_path, build.compiler, build.flags,
                           to_json(serialize_launch_settings(build.launch)), build.digest);
    archive_files(database, build, source);
  }
}

std::vector<Build> read_builds(Database& database, std::int64_t run_id, std::size_t variant) {
  std::vector<Build> builds;
  Rows row = database.query(
      "SELECT plugin, source_path, compiler, flags, build, launch FROM run_builds"
      " WHERE run_id = ? AND variant = ? ORDER BY rowid",
      run_id, variant);
  while (row.next()) {
    Build& build =
        builds.emplace_back(Build{row.read_text(), row.read_text(), row.read_text(), row.read_text(), row.read_text()});
    build.launch = read_launch_settings(parse_json(row.read_bytes()));
    Rows file =
        database.query("SELECT path, content, executable FROM build_files WHERE build = ? ORDER BY path", build.digest);
    while (file.next()) build.files.push_back({file.read_text(), file.read_text(), file.read_integer() != 0});
  }
  return builds;
}

bool has_builds(Database& database, std::int64_t run_id) {
  return database.query_integer("SELECT 1 FROM run_builds WHERE run_id = ?", run_id) != 0;
}

std::vector<std::int64_t> list_paired_runs(Database& database, const std::string& base, const std::string& candidate) {
  std::vector<std::int64_t> ids;
  Rows row = database.query(
      "SELECT id FROM runs WHERE status = 'complete' AND kind = 'measurement' AND id IN"
      " (SELECT run_id FROM run_builds WHERE variant = 1 AND build = ?"
      " INTERSECT SELECT run_id FROM run_builds WHERE variant = 0 AND build = ?)",
      base, candidate);
  while (row.next()) ids.push_back(row.read_integer());
  return ids;
}

bool has_content(Database& database, const std::string& digest) {
  return database.query_integer("SELECT 1 FROM contents WHERE digest = ?", digest) != 0;
}

std::string read_content(Database& database, const std::string& digest) {
  if (auto content = unpack_content(database, digest)) return std::move(*content);
  throw StorageError(fmt::format(
      "the archived file {} in {} is missing or damaged; recording or importing the same build again repairs it",
      digest, database.get_path()));
}

void drop_unused_builds(Database& database) {
  database.verified_digests.clear();
  database.run_statement("DELETE FROM build_files WHERE build NOT IN (SELECT build FROM run_builds)");
  database.run_statement("DELETE FROM contents WHERE digest NOT IN (SELECT content FROM build_files)");
}

}  // namespace host
