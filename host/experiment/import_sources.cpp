#include "experiment/import_sources.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "experiment/run_redaction.hpp"
#include "interchange/file.hpp"
#include "platform/files.hpp"
#include "platform/manifest.hpp"
#include "store/archive.hpp"

namespace host {
namespace {

Run load_checked_run(History& history, std::int64_t id) try {
  Run run = history.load(id);
  for (const Build& build : list_all_builds(run)) check_manifest(build, {history.database().get_path()});
  return redact_run(std::move(run));
} catch (const StorageError& error) {
  throw InputError(error.what());
}

}  // namespace

ImportSources::ImportSources(const ImportRequest& request) {
  for (const std::string& path : request.paths)
    is_database(path) ? add_history(path, request) : add_file(path, request);
  std::ranges::stable_sort(pending_, {}, &PendingImport::started_ms);
}

std::string ImportSources::read_archived_file(const BuildFile& file) {
  std::optional<std::string> found;
  if (const auto in_file = contents_.find(file.digest); in_file != contents_.end()) found = in_file->second;
  for (History& history : histories_) {
    if (!found && has_content(history.database(), file.digest)) found = read_content(history.database(), file.digest);
  }
  if (!found || compute_sha256_hex(*found) != file.digest)
    throw InputError(fmt::format("the archived file \"{}\" is missing or damaged, so nothing was imported", file.path));
  return std::move(*found);
}

void ImportSources::add_history(const std::string& path, const ImportRequest& request) {
  std::error_code absent;
  if (std::filesystem::equivalent(path, request.history_path, absent))
    throw InputError(path + " is the history that it would be imported into; name another with --db");
  if (!request.label.empty() || !request.commit.empty() || request.started_ms)
    throw InputError(path + " is a history, whose runs keep their own label, commit and date");
  History& history = histories_.emplace_back(path, History::Access::read);
  const std::vector<RunHeader> headers = history.load_headers();
  if (std::ranges::all_of(headers, [](const RunHeader& run) { return run.status == RunStatus::running; })) {
    throw InputError(
        fmt::format("{} holds no run{}, so nothing was imported", path,
                    headers.empty() ? "; the command that was to record one may have failed" : " that has ended"));
  }
  for (const RunHeader& header : headers) {
    pending_.push_back({header.started_ms, header.uuid, fmt::format("run {} of {}", header.id, path),
                        [&history, id = header.id] { return load_checked_run(history, id); }});
  }
}

void ImportSources::add_file(const std::string& path, const ImportRequest& request) {
  RunArchive archive = read_results_file(path);
  contents_.merge(archive.contents);
  Run& run = files_.emplace_back(std::move(archive.run));
  if (!request.label.empty()) run.label = request.label;
  if (!request.commit.empty()) run.commit = request.commit;
  run.started_ms = request.started_ms.value_or(run.started_ms);
  if (run.is_imported() && run.command.empty()) {
    run.command = join(request.command, " ");
    // The same figures at another commit are another run.
    run.uuid =
        derive_uuid(join({run.uuid, request.label, request.commit, std::to_string(request.started_ms.value_or(0))}));
  }
  pending_.push_back({run.started_ms, run.uuid, path, [&run] { return redact_run(std::move(run)); }});
}

}  // namespace host
