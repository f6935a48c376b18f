#include "store/run_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <map>
#include <tuple>

namespace host {
namespace {

/// A lock does not conflict with a query through its own open file description, so each use has its own.
enum class LockUse : std::uint8_t { hold, query };

/// Never closed: closing any descriptor of a file drops all of this process's POSIX locks on it, SQLite's included.
int get_lock_descriptor(const std::string& path, LockUse use) {
  static std::map<std::tuple<dev_t, ino_t, LockUse>, int> descriptors;
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return -1;
  const auto entry = descriptors.try_emplace({file.st_dev, file.st_ino, use}, -1).first;
  if (entry->second < 0) entry->second = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  return entry->second;
}

/// Returns the lock's type after the `fcntl` command, or F_UNLCK if the command fails.
int control_run_lock(int descriptor, int command, short type, std::int64_t run_id) {
  constexpr off_t first_offset = off_t{1} << 48;  // Beyond SQLite's own locks and its largest file.
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = first_offset + run_id % first_offset, .l_len = 1};
  return fcntl(descriptor, command, &range) == 0 ? range.l_type : F_UNLCK;
}

}  // namespace

RunLock::RunLock(const std::string& history_path, std::int64_t run_id)
    : descriptor_(get_lock_descriptor(history_path, LockUse::hold)), run_id_(run_id) {
  control_run_lock(descriptor_, F_OFD_SETLK, F_RDLCK, run_id_);
}

RunLock::~RunLock() {
  control_run_lock(descriptor_, F_OFD_SETLK, F_UNLCK, run_id_);
}

bool is_run_locked(const std::string& history_path, std::int64_t run_id) {
  return control_run_lock(get_lock_descriptor(history_path, LockUse::query), F_OFD_GETLK, F_WRLCK, run_id) != F_UNLCK;
}

}  // namespace host
