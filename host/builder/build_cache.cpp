#include "builder/build_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "model/value.hpp"
#include "platform/files.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

fs::path get_user_directory(const char* variable, const char* path_in_home) {
  if (const char* path = std::getenv(variable); path != nullptr && *path == '/') return fs::path(path) / "bench-host";
  const char* home = std::getenv("HOME");
  return fs::absolute(fs::path(home != nullptr ? home : "/") / path_in_home / "bench-host");
}

/// `variable` names the environment variable that selects another location.
void create_user_directory(const fs::path& directory, const char* variable) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (!error && access(directory.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (error) {
    throw InputError(fmt::format("cannot write to {}: {}; set {} to a writable directory", directory.string(),
                                 error.message(), variable));
  }
}

fs::path get_cache_root() {
  return get_user_directory("XDG_CACHE_HOME", ".cache");
}

std::string make_directory_key(const fs::path& directory) {
  constexpr std::size_t key_length = 16;
  return compute_sha256_hex(directory.string()).substr(0, key_length);
}

/// The lock file is beside the entry and is never deleted, so that all processes lock one inode.
Descriptor try_lock_entry(const fs::path& directory) {
  const std::string path = directory.string() + ".lock";
  Descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (lock.get() < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + path);
  return flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(lock) : Descriptor();
}

std::uint64_t measure_tree_bytes(const fs::path& directory) {
  std::uint64_t size_bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(directory, error), end; entry != end; entry.increment(error)) {
    if (!entry->is_symlink(error) && entry->is_regular_file(error)) size_bytes += entry->file_size(error);
  }
  return size_bytes;
}

struct CachedProject {
  fs::path directory;
  fs::file_time_type last_use;
  std::uint64_t size_bytes = 0;
};

/// Returns the least recently used first.
std::vector<CachedProject> list_cached_projects() {
  std::vector<CachedProject> projects;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(get_cache_root(), absent)) {
    if (!fs::exists(entry.path().string() + ".lock")) continue;
    CachedProject& project = projects.emplace_back(CachedProject{entry.path(), entry.last_write_time(absent)});
    if (!(std::ifstream(entry.path() / "size") >> project.size_bytes))
      project.size_bytes = measure_tree_bytes(entry.path());
  }
  std::ranges::sort(projects, {}, &CachedProject::last_use);
  return projects;
}

bool remove_if_unused(const CachedProject& project, bool is_dry_run) {
  const Descriptor lock = try_lock_entry(project.directory);
  if (lock.get() < 0) return false;
  if (is_dry_run) return true;
  // Without its manifests, what an interrupted removal leaves is never taken for a complete tree.
  for (const auto& slot : fs::directory_iterator(project.directory)) {
    if (slot.is_directory()) fs::remove(slot.path() / "manifest");
  }
  fs::remove_all(project.directory);
  return true;
}

double read_size_limit_bytes() {
  const char* setting = std::getenv("BENCH_CACHE_SIZE");
  const auto limit = parse_quantity(setting != nullptr ? setting : "10GiB");
  if (!limit || limit->dimension != Dimension::size) throw InputError("BENCH_CACHE_SIZE must be a size, such as 10GiB");
  return limit->value;
}

}  // namespace

CacheEntry::CacheEntry(const fs::path& repository_root)
    : directory_(get_cache_root() / make_directory_key(repository_root)) {
  constexpr auto lock_timeout = 1s;  // A killed diff holds the lock until its compilers have ended.
  (void)read_size_limit_bytes();
  create_user_directory(directory_.parent_path(), "XDG_CACHE_HOME");
  for (const auto deadline = std::chrono::steady_clock::now() + lock_timeout;
       (lock_ = try_lock_entry(directory_)).get() < 0;) {
    if (std::chrono::steady_clock::now() > deadline)
      throw InputError(
          fmt::format("another `bench-host diff` is running in {}; wait until it ends", repository_root.string()));
    std::this_thread::sleep_for(20ms);
  }
  fs::create_directory(directory_);
  fs::permissions(directory_, fs::perms::owner_all);
  directory_ = fs::canonical(directory_);
  fs::remove(directory_ / "size");
}

void CacheEntry::enforce_size_limit() const {
  write_file(directory_ / "size", std::to_string(measure_tree_bytes(directory_)));
  const std::vector<CachedProject> projects = list_cached_projects();
  double excess_bytes = -read_size_limit_bytes();
  for (const CachedProject& project : projects) excess_bytes += static_cast<double>(project.size_bytes);
  for (const CachedProject& project : projects) {
    if (excess_bytes > 0 && remove_if_unused(project, false)) excess_bytes -= static_cast<double>(project.size_bytes);
  }
}

std::uint64_t prune_build_cache(Nanoseconds min_age, bool is_dry_run) {
  std::uint64_t size_bytes = 0;
  for (const CachedProject& project : list_cached_projects()) {
    if (fs::file_time_type::clock::now() - project.last_use >= min_age && remove_if_unused(project, is_dry_run))
      size_bytes += project.size_bytes;
  }
  return size_bytes;
}

std::string get_external_history_path() {
  return get_user_directory("XDG_STATE_HOME", ".local/state") / make_directory_key(fs::current_path()) /
         "history.sqlite";
}

void create_external_history_directory() {
  create_user_directory(fs::path(get_external_history_path()).parent_path(), "XDG_STATE_HOME");
}

}  // namespace host
