#pragma once
// The files of an import, read and checked.

#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "experiment/import.hpp"
#include "store/history.hpp"

namespace host {

/// A history's runs are loaded one at a time, as they may not all fit in memory.
struct PendingImport {
  std::int64_t started_ms = 0;
  std::string uuid;
  std::string description;
  std::function<Run()> load;  ///< Call it at most once. The run's credentials are hidden.
};

class ImportSources {
 public:
  /// Throws an InputError if a file is unknown or damaged, or holds no run that has ended.
  explicit ImportSources(const ImportRequest& request);

  /// Oldest first, so that a baseline comes before the runs that name it.
  [[nodiscard]] const std::vector<PendingImport>& get_pending_imports() const { return pending_; }
  /// Checked against its digest, because a history keeps one copy of each content for all of its runs.
  [[nodiscard]] std::string read_archived_file(const BuildFile& file);

 private:
  void add_history(const std::string& path, const ImportRequest& request);
  void add_file(const std::string& path, const ImportRequest& request);

  std::vector<PendingImport> pending_;
  std::list<History> histories_;
  std::list<Run> files_;
  std::map<std::string, std::string> contents_;
};

}  // namespace host
