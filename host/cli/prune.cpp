#include <fmt/format.h>

#include <filesystem>

#include "builder/build_cache.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "experiment/resolver.hpp"
#include "store/pruning.hpp"

namespace host::cli {
namespace {

int execute_prune(const Invocation& invocation) {
  Retention retention;
  if (const auto keep = invocation.get_value("keep")) retention.newest = read_count(*keep, 0, INT32_MAX);
  if (const auto age = invocation.get_value("older-than")) retention.age = read_duration(*age);
  const bool clears_cache = invocation.has_option("cache");
  if (!retention.newest && !retention.age && !clears_cache)
    throw InputError("prune requires --keep N, --older-than 90d, or both; or --cache");
  if (clears_cache && retention.newest) throw InputError("--keep applies to runs, and --cache deletes no run");
  const Output output(invocation);
  const bool dry_run = invocation.has_option("dry-run");
  if (clears_cache || retention.age) {
    const std::uint64_t size_bytes = prune_build_cache(retention.age.value_or(Nanoseconds()), dry_run);
    if (clears_cache || size_bytes > 0)
      fmt::print(stderr, "{} {} of the sources and builds that diff keeps.\n", dry_run ? "Would delete" : "Deleted",
                 format_value(static_cast<double>(size_bytes), "B"));
  }
  if (clears_cache) return 0;
  const std::string path = get_history_path(invocation);
  History history(path, dry_run ? History::Access::read : History::Access::write);

  retention.baseline_ids = list_latest_baselines(history);
  const std::vector<RunHeader> expired = list_expired_runs(history, retention);
  const std::string count = format_count(expired.size(), "run");
  output.write(make_runs_report(expired, expired.empty() ? "There is nothing to delete."
                                                         : (dry_run ? "Would delete " : "Deleting ") + count + ":"));
  if (dry_run || expired.empty()) return 0;

  const auto format_file_size = [&path] {
    return format_value(static_cast<double>(std::filesystem::file_size(path)), "B");
  };
  const std::string size_before = format_file_size();
  delete_runs(history, expired);
  fmt::print(stderr, "Deleted {}; the history went from {} to {}.\n", count, size_before, format_file_size());
  return 0;
}

}  // namespace

Command make_prune_command() {
  return {
      .name = "prune",
      .summary = "Delete old runs that have no label, and the code that only they used",
      .options = {{{"keep", "N", "Keep each config's newest N complete runs"},
                   {"older-than", "DURATION", "Keep the runs that are younger than this"},
                   {"cache", "", "Delete no runs, but the builds that diff keeps: all, or those --older-than"},
                   {"dry-run", "", "List the runs without deleting them"}},
                  make_output_options(),
                  make_history_options()},
      .examples = {{"--older-than 90d --dry-run", "List the runs that would be deleted"},
                   {"--older-than 90d --keep 30", "Delete what is old, but never the last 30"}},
      .action = execute_prune,
  };
}

}  // namespace host::cli
