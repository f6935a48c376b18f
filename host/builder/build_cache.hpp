#pragma once
// The sources and build trees of `diff`: one directory for each repository, under $XDG_CACHE_HOME/bench-host.

#include <filesystem>
#include <optional>

#include "model/units.hpp"
#include "platform/process.hpp"

namespace host {

/// The locked cache directory of one repository.
class CacheEntry {
 public:
  /// Throws an InputError if another process holds the lock.
  explicit CacheEntry(const std::filesystem::path& repository_root);

  [[nodiscard]] const std::filesystem::path& get_directory() const { return directory_; }
  /// A process that inherits this descriptor holds the lock too.
  [[nodiscard]] int get_lock_descriptor() const { return lock_.get(); }

  /// Records this entry's size, and deletes the least recently used others until all fit $BENCH_CACHE_SIZE.
  void enforce_size_limit() const;

 private:
  std::filesystem::path directory_;
  Descriptor lock_;
};

/// Deletes the entries that are not in use and were last used over `min_age` ago. Returns their total size in bytes.
std::uint64_t prune_build_cache(Nanoseconds min_age, bool is_dry_run);

/// Returns the history that `diff` records in where the working directory has none, since it writes nothing there.
[[nodiscard]] std::string get_external_history_path();

/// Throws an InputError if the directory of that history cannot be written.
void create_external_history_directory();

}  // namespace host
