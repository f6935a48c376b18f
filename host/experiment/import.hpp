#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/run.hpp"

namespace host {

struct ImportRequest {
  Names paths;
  std::string history_path;
  Names command;
  // Each of these replaces what a file says. They do not apply to the runs of a history.
  std::string label;
  std::string commit;
  std::optional<std::int64_t> started_ms;
  std::string batch;  ///< If set, the shards of other batches are left out.
};

struct ImportSummary {
  std::vector<RunHeader> runs;  ///< The history's runs that the files hold, whether or not they are new.
  std::size_t added = 0;
  std::vector<std::int64_t> joined;  ///< Those of `runs` that are made of the files' shards.
  std::size_t updated = 0;           ///< Those of `runs` that were known, and got another label, commit or date.
  /// Why the files' shards cannot pass, whatever the joined runs show: one sentence for each cause.
  Names shard_failures;
};

/// Adds the runs in exports, histories and other tools' files, all or none, and joins the shards among them. A run that
/// the history has already is replaced only by a more complete copy. Executes nothing.
[[nodiscard]] ImportSummary import_files(const ImportRequest& request);

}  // namespace host
