#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/run.hpp"
#include "store/database.hpp"
#include "store/schema.hpp"

namespace host {

/// The file of recorded runs. Between transactions it is a single file, and it can be read in a read-only directory.
class History {
 public:
  using Access = Database::Access;

  /// Throws an InputError, and leaves the file as it was, if it is not a history or does not allow this access.
  /// With `Access::read` the file is never written: an older format is migrated in a temporary copy.
  History(const std::string& path, Access access, std::span<const std::string_view> scripts = get_migrations());

  /// Oldest first. A run whose process is gone reads as interrupted.
  [[nodiscard]] std::vector<RunHeader> load_headers();
  /// Throws an InputError if there is no such run.
  [[nodiscard]] Run load(std::int64_t id);

  /// The other runs that were running on the same machine at some time since this one started.
  [[nodiscard]] std::vector<std::int64_t> list_overlapping_runs(const Run& run);

  /// The number of the run with this uuid; 0 if there is none.
  [[nodiscard]] std::int64_t find_run_id(const std::string& uuid);
  /// The complete runs other than rankings, oldest first, without their config, policy, builds and results.
  [[nodiscard]] std::vector<Run> load_outlines();
  /// Within the caller's transaction. Credentials are hidden, except in its `recipe`.
  [[nodiscard]] Result load_result(std::int64_t id);

  [[nodiscard]] Database& database() { return database_; }

 private:
  Database database_;
};

}  // namespace host
