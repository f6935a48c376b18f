#pragma once
// The files outside its snapshot that a worker uses: what it loads, opens and starts, and what its commands name.

#include <string>
#include <string_view>

#include "measure/snapshot.hpp"
#include "measure/worker_connection.hpp"

namespace host {

/// The file in which one worker and its descendants log their dependencies. A record is a list of non-empty fields,
/// each followed by NUL, and ends with another NUL:
///
///     library PATH                           from the audit module
///     command DIRECTORY SEARCH_PATH WORD...  from plugins/support/launch
///     opened DIRECTORY : PATH                from worker/file_log.c
///     started DIRECTORY SEARCH_PATH COMMAND  from worker/file_log.c
class DependencyLog {
 public:
  static constexpr const char* path_variable = "BENCH_DEPENDENCY_LOG";

  /// Both arguments must outlive the log.
  DependencyLog(const Workspace& workspace, const Snapshot& snapshot);
  DependencyLog(const DependencyLog&) = delete;
  DependencyLog& operator=(const DependencyLog&) = delete;
  ~DependencyLog();

  [[nodiscard]] const std::string& get_path() const { return path_; }
  /// Sets `dependencies` and `has_started_programs`.
  void read_into(ScenarioMetadata& metadata) const;

 private:
  const Workspace& workspace_;
  const Snapshot& snapshot_;
  std::string path_;
};

/// Returns the logging that covers the programs of `snapshot`, and those that `metadata` shows to have been started.
[[nodiscard]] ChildFileLogging select_child_file_logging(const Snapshot& snapshot, const ScenarioMetadata& metadata);

/// Splits a command line or script into the distinct words that could be paths.
[[nodiscard]] Names split_path_words(std::string_view text);

[[nodiscard]] bool is_script(std::string_view path, std::string_view content);

/// Returns true if `word`, one of `words`, refers to a declared file even where a live file has that relative
/// path: it is the bare name of a declared program, or the command changes its directory.
[[nodiscard]] bool names_declared_file(const std::string& word, const Names& words, const Build& build);

}  // namespace host
