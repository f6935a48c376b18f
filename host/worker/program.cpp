#include "worker/program.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "protocol/child_variables.hpp"
#include "protocol/messages.hpp"

namespace host::worker {

void exec_program(const std::string& path, const std::string& scratch_directory, int supervisor_socket) {
  for (const int descriptor : {protocol::worker_descriptor, supervisor_socket}) fcntl(descriptor, F_SETFD, 0);
  const char* preload = std::getenv("LD_PRELOAD");
  const std::string worker = "/proc/self/fd/" + std::to_string(protocol::preload_descriptor);
  setenv("LD_PRELOAD", (preload != nullptr ? preload + (":" + worker) : worker).c_str(), 1);
  setenv(scratch_variable, scratch_directory.c_str(), 1);
  setenv(socket_variable, std::to_string(supervisor_socket).c_str(), 1);
  setenv(protocol::program_variable, path.c_str(), 1);
  // The file log interposes the `exec` functions, and would record this as a program that the scenario starts.
  const std::array<const char*, 2> arguments{path.c_str(), nullptr};
  syscall(SYS_execve, path.c_str(), arguments.data(), environ);
  std::perror(path.c_str());
  std::_Exit(1);
}

std::string find_plugin_layout(const std::string& path) {
  const char* directory = std::getenv(protocol::layout_variable);
  return directory != nullptr && *directory != '\0' ? directory + path.substr(path.rfind('/')) : path;
}

}  // namespace host::worker
