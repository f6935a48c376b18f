#include "platform/temporary_directory.hpp"

#include <fmt/format.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "model/error.hpp"

namespace host {

std::filesystem::path get_temporary_directory() {
  const char* variable = std::getenv("TMPDIR");
  const std::string directory = variable != nullptr && *variable != '\0' ? variable : "/tmp";
  if (access((directory + "/").c_str(), W_OK | X_OK) != 0) {
    throw InputError(fmt::format("cannot write to the temporary directory {}: {}; set TMPDIR to another", directory,
                                 std::strerror(errno)));
  }
  return std::filesystem::canonical(directory);
}

std::filesystem::path get_executable_temporary_directory() {
  std::filesystem::path directory = get_temporary_directory();
  struct statvfs filesystem{};
  if (statvfs(directory.c_str(), &filesystem) == 0 && (filesystem.f_flag & ST_NOEXEC) != 0) {
    throw InputError(
        fmt::format("the temporary directory {} is mounted noexec, so the copies of plugins cannot run there; set "
                    "TMPDIR to another",
                    directory.string()));
  }
  return directory;
}

}  // namespace host
