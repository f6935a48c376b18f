#include "worker/tool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "protocol/messages.hpp"
#include "worker/serve.hpp"

namespace host::worker {
namespace {

// Holds LD_PRELOAD while the tool starts, so that the tool does not load the plugin's allocator or sanitizer.
constexpr const char* deferred_preload = "BENCH_PRELOAD";

bool rename_variable(const char* from, const char* to) {
  const char* value = std::getenv(from);
  return value != nullptr && setenv(to, value, 1) == 0 && unsetenv(from) == 0;
}

[[noreturn]] void exec_or_exit(char** argv) {
  execvp(argv[0], argv);
  std::perror(argv[0]);
  constexpr int command_not_found_status = 127;
  std::_Exit(command_not_found_status);
}

}  // namespace

void exec_tool(std::vector<std::string> tool, const std::string& scratch_directory, int supervisor_socket) {
  for (const int descriptor : {protocol::worker_descriptor, supervisor_socket}) fcntl(descriptor, F_SETFD, 0);
  rename_variable("LD_PRELOAD", deferred_preload);
  tool.insert(tool.end(), {std::filesystem::read_symlink("/proc/self/exe"), "serve", scratch_directory,
                           std::to_string(supervisor_socket)});
  std::vector<char*> argv;
  for (std::string& argument : tool) argv.push_back(argument.data());
  argv.push_back(nullptr);
  exec_or_exit(argv.data());
}

void serve_under_tool(char** argv) {
  // A tool that preloads something itself, as valgrind does, has replaced the allocator and would not follow an exec.
  if (std::getenv("LD_PRELOAD") == nullptr && rename_variable(deferred_preload, "LD_PRELOAD")) exec_or_exit(argv);
  const int supervisor_socket = std::stoi(argv[3]);
  for (const int descriptor : {protocol::worker_descriptor, supervisor_socket}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  serve(argv[2], supervisor_socket);
}

void set_foreground_group(pid_t group) {
  const auto previous_handler = std::signal(SIGTTOU, SIG_IGN);
  tcsetpgrp(STDIN_FILENO, group);
  std::signal(SIGTTOU, previous_handler);
}

}  // namespace host::worker
