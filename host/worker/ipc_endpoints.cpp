#include "worker/ipc_endpoints.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <fstream>

namespace host::worker {

std::set<std::string> list_ipc_endpoints() {
  std::set<std::string> endpoints;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", error)) {
    struct stat file{};
    if (stat(entry.path().c_str(), &file) == 0 && (S_ISSOCK(file.st_mode) || S_ISFIFO(file.st_mode)))
      endpoints.insert(std::to_string(file.st_ino));
  }
  std::ifstream mappings("/proc/self/maps");
  for (std::string line; std::getline(mappings, line);) {
    const bool is_shared_memory = line.find(" /dev/shm/") != std::string::npos ||
                                  line.find(" /SYSV") != std::string::npos ||
                                  line.find(" /memfd:") != std::string::npos;
    if (is_shared_memory && line.find(" rw-s ") != std::string::npos) endpoints.insert(line);
  }
  return endpoints;
}

}  // namespace host::worker
