#pragma once
// The code that runs measured: builds, and their files compressed and stored once by content.

#include <functional>
#include <string>
#include <vector>

#include "model/run.hpp"
#include "store/database.hpp"

namespace host {

/// Gives the bytes of a build's file.
using ContentSource = std::function<std::string(const Build&, const BuildFile&)>;

/// Within the caller's transaction. Asks `source` only for content that the history lacks or has in a damaged state.
void archive_files(Database& database, const Build& build, const ContentSource& source);

/// Links the builds to a run, and archives their files.
void write_builds(Database& database, std::int64_t run_id, std::size_t variant, const std::vector<Build>& builds,
                  const ContentSource& source);

[[nodiscard]] std::vector<Build> read_builds(Database& database, std::int64_t run_id, std::size_t variant);

[[nodiscard]] bool has_builds(Database& database, std::int64_t run_id);

/// Returns the complete runs that compared a build of digest `candidate` with a baseline build of digest `base`.
[[nodiscard]] std::vector<std::int64_t> list_paired_runs(Database& database, const std::string& base,
                                                         const std::string& candidate);

[[nodiscard]] bool has_content(Database& database, const std::string& digest);
[[nodiscard]] std::string read_content(Database& database, const std::string& digest);

/// Deletes the builds and contents that no run uses.
void drop_unused_builds(Database& database);

}  // namespace host
