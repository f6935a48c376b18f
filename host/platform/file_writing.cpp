#include "platform/file_writing.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <system_error>

#include "model/error.hpp"
#include "model/units.hpp"
#include "platform/file_roles.hpp"
#include "platform/machine.hpp"
#include "platform/process.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

int check_system_call(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

void write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = write(descriptor, content.data(), content.size());
    if (count < 0 && errno != EINTR) check_system_call(-1);
    if (count > 0) content.remove_prefix(static_cast<std::size_t>(count));
  }
}

/// The descriptor of this process that a resolved path names, as /dev/stdout does.
std::optional<int> find_own_descriptor(const fs::path& path) {
  std::error_code ignored_error;
  if (path.parent_path().filename() != "fd" || !fs::equivalent(path.parent_path(), "/proc/self/fd", ignored_error))
    return std::nullopt;
  return static_cast<int>(parse_integer(path.filename().string()).value_or(-1));
}

/// A new file in the directory of `target`, which is removed unless it was renamed.
struct SiblingFile {
  SiblingFile(const fs::path& target, mode_t mode)
      : path(target.parent_path() / (".bench-host-" + make_random_uuid())),
        descriptor(check_system_call(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode))) {}
  SiblingFile(const SiblingFile&) = delete;
  SiblingFile& operator=(const SiblingFile&) = delete;
  ~SiblingFile() { unlink(path.c_str()); }

  fs::path path;
  Descriptor descriptor;
};

void create_atomically(const fs::path& target, std::string_view content, mode_t mode) {
  SiblingFile file(target, mode);
  write_all(file.descriptor.get(), content);
  file.descriptor.close();
  check_system_call(rename(file.path.c_str(), target.c_str()));
}

void replace_atomically(const fs::path& target, std::string_view content, const struct stat& existing) {
  const SiblingFile file(target, 0600);
  const int descriptor = file.descriptor.get();
  write_all(descriptor, content);
  // Only root may keep another user's ownership, and some file systems have neither owners nor modes.
  if (fchown(descriptor, existing.st_uid, existing.st_gid) != 0)
    std::ignore = fchown(descriptor, static_cast<uid_t>(-1), existing.st_gid);
  std::ignore = fchmod(descriptor, existing.st_mode & 0777);
  check_system_call(fsync(descriptor));
  check_system_call(rename(file.path.c_str(), target.c_str()));
}

/// For a file that cannot be renamed over. The space is reserved first, so that a full disk leaves the content intact.
void overwrite_in_place(const fs::path& target, std::string_view content, const struct stat& existing) {
  const Descriptor file(check_system_call(open(target.c_str(), O_WRONLY | O_CLOEXEC)));
  const auto size = static_cast<off_t>(content.size());
  if (const int error = size > 0 ? posix_fallocate(file.get(), 0, size) : 0; error != 0) {
    std::ignore = ftruncate(file.get(), existing.st_size);
    throw std::system_error(error, std::generic_category());
  }
  write_all(file.get(), content);
  check_system_call(ftruncate(file.get(), size));
}

void replace_regular_file(const fs::path& target, std::string_view content, const struct stat& existing) {
  check_system_call(faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS));
  try {
    replace_atomically(target, content, existing);
  } catch (const std::system_error& error) {
    // The directory is read-only or sticky, or the file is a mount point, as in a container.
    const int code = error.code().value();
    if (code != EACCES && code != EPERM && code != EROFS && code != EBUSY) throw;
    overwrite_in_place(target, content, existing);
  }
}

}  // namespace

std::string resolve_symlinks(const std::string& path) {
  constexpr int max_link_count = 40;  // The kernel's limit; the caller's system call then reports the loop.
  fs::path resolved = fs::absolute(path);
  for (int link_count = 0; link_count < max_link_count; ++link_count) {
    std::error_code error;
    const fs::path directory = fs::weakly_canonical(resolved.parent_path(), error);
    if (!error) resolved = directory / resolved.filename();
    if (find_own_descriptor(resolved) || !fs::is_symlink(resolved, error)) break;
    resolved = resolved.parent_path() / fs::read_symlink(resolved);
  }
  return resolved;
}

void write_file(const std::string& path, std::string_view content, bool executable) try {
  fs::create_directories(fs::absolute(path).parent_path());
  const fs::path target = resolve_symlinks(path);
  struct stat existing{};
  if (stat(target.c_str(), &existing) != 0) {
    if (errno != ENOENT) check_system_call(-1);
    return create_atomically(target, content, executable ? 0777 : 0666);
  }
  register_output(path);
  if (const auto descriptor = find_own_descriptor(target)) return write_all(*descriptor, content);
  if (S_ISREG(existing.st_mode)) return replace_regular_file(target, content, existing);
  write_all(Descriptor(check_system_call(open(target.c_str(), O_WRONLY | O_CLOEXEC))).get(), content);
} catch (const std::system_error& error) {
  throw std::system_error(error.code(), "cannot write " + path);
}

void require_writable(const std::string& path) {
  register_output(path);
  require_write_permission(path);
}

// Opening would end a FIFO's reader, and closing would drop this process's SQLite locks on a history.
void require_write_permission(const std::string& path) try {
  fs::create_directories(fs::absolute(path).parent_path());
  const fs::path target = resolve_symlinks(path);
  if (fs::is_directory(target)) throw std::system_error(std::make_error_code(std::errc::is_a_directory));
  if (const auto descriptor = find_own_descriptor(target)) {
    if ((check_system_call(fcntl(*descriptor, F_GETFL)) & O_ACCMODE) == O_RDONLY)
      throw std::system_error(std::make_error_code(std::errc::bad_file_descriptor));
  } else if (fs::exists(target)) {
    check_system_call(faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS));
  } else {
    const SiblingFile probe(target, 0600);
  }
} catch (const std::system_error& error) {
  throw InputError(fmt::format("cannot write {}: {}", path, error.code().message()));
}

}  // namespace host
