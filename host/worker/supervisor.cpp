#include "worker/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <vector>

#include "protocol/channel.hpp"
#include "spawn/spawn.hpp"
#include "worker/child_environment.hpp"
#include "worker/serve.hpp"
#include "worker/tool.hpp"

namespace host::worker {
namespace {

namespace fs = std::filesystem;

/// Blocks the signals that would terminate this process before clean-up, and SIGCHLD; returns them.
sigset_t block_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT}) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void remove_tree(const fs::path& directory) {
  std::error_code error;
  fs::remove_all(directory, error);
  if (!error) return;
  for (fs::recursive_directory_iterator entry(directory, error), end; entry != end; entry.increment(error)) {
    if (!entry->is_symlink(error)) fs::permissions(*entry, fs::perms::owner_all, fs::perm_options::add, error);
  }
  fs::remove_all(directory, error);
}

/// Reaps the children that have exited. Returns the wait status of `expected`, if it is one of them.
std::optional<int> reap_children(pid_t expected) {
  std::optional<int> expected_status;
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (pid == expected) expected_status = status;
  }
  return expected_status;
}

// A subreaper inherits each orphaned descendant, so repeatedly killing its children kills all descendants.
void kill_descendants() {
  const std::string children_file = "/proc/self/task/" + std::to_string(getpid()) + "/children";
  for (pid_t reaped_pid = 0; (reaped_pid = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (reaped_pid > 0) continue;
    std::ifstream children(children_file);
    if (!children) return;
    bool killed = false;
    for (pid_t child = 0; children >> child;) {
      if (kill(child, SIGKILL) != 0) return;  // It has changed its user ID, so it cannot be signalled.
      killed = true;
    }
    // Waits for any child: a PID namespace's init process cannot exit until the others are reaped.
    if (killed) waitpid(-1, nullptr, 0);
  }
}

bool run_cleanup(const std::vector<std::string>& command) {
  constexpr std::chrono::seconds timeout{30};
  pid_t pid = 0;
  try {
    pid = spawn::spawn_process(command, {.unblocks_signals = true}, "cannot start " + command.front());
  } catch (const std::system_error&) {
    return false;
  }

  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  std::optional<int> status;
  for (const auto deadline = std::chrono::steady_clock::now() + timeout;
       !(status = reap_children(pid)) && std::chrono::steady_clock::now() < deadline;) {
    const timespec poll_interval{1, 0};
    sigtimedwait(&signals, nullptr, &poll_interval);
  }
  kill_descendants();
  return status == 0;
}

/// Returns the worker's wait status. Kills the worker if the host disconnects or a termination signal arrives.
int wait_for_worker(pid_t worker, const sigset_t& signals, protocol::Channel& requests, int requests_socket) {
  const int signal_descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
  std::array<pollfd, 3> poll_descriptors{
      {{protocol::supervisor_descriptor, POLLIN, 0}, {signal_descriptor, POLLIN, 0}, {requests_socket, POLLIN, 0}}};
  std::optional<int> status;
  while (!(status = reap_children(worker))) {
    poll(poll_descriptors.data(), poll_descriptors.size(), -1);
    signalfd_siginfo signal{};
    const bool signalled = poll_descriptors[1].revents != 0 && read(signal_descriptor, &signal, sizeof signal) > 0;
    if (poll_descriptors[0].revents != 0 || (signalled && signal.ssi_signo != SIGCHLD)) {
      kill(worker, SIGKILL);
      poll_descriptors[0].fd = -1;
    }
    if (poll_descriptors[2].revents != 0 && !requests.read_available()) poll_descriptors[2].fd = -1;
  }
  kill(-worker, SIGKILL);
  return *status;
}

}  // namespace

int supervise_worker(const std::string& run_directory, const std::vector<std::string>& tool) {
  for (const int descriptor :
       {protocol::worker_descriptor, protocol::supervisor_descriptor, protocol::guard_descriptor}) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }
  const std::string scratch_directory = run_directory + "/scratch-" + std::to_string(getpid());
  const sigset_t signals = block_signals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) return 1;

  const pid_t host_group = getpgid(getppid());
  const bool transfers_terminal = !tool.empty() && tcgetpgrp(STDIN_FILENO) == host_group;
  const pid_t worker = fork();
  if (worker < 0) return 1;
  if (worker == 0) {
    for (const int descriptor : {protocol::supervisor_descriptor, protocol::guard_descriptor, sockets[0]})
      close(descriptor);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_UNBLOCK, &signals, nullptr);
    if (transfers_terminal) set_foreground_group(getpid());
    if (!tool.empty()) exec_tool(tool, scratch_directory, sockets[1]);
    serve(scratch_directory, sockets[1]);
  }
  apply_child_environment({});
  close(protocol::worker_descriptor);
  close(sockets[1]);

  protocol::Channel requests(sockets[0]);
  protocol::WorkerExit worker_exit{wait_for_worker(worker, signals, requests, sockets[0])};
  kill_descendants();
  if (transfers_terminal) set_foreground_group(host_group);

  // stdout is a pipe to the host. If the host has exited, a clean-up command that prints would get SIGPIPE.
  if (pollfd output{STDOUT_FILENO, 0, 0}; poll(&output, 1, 0) > 0) {
    const int null_descriptor = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(null_descriptor, STDOUT_FILENO);
    dup2(null_descriptor, STDERR_FILENO);
  }
  shutdown(sockets[0], SHUT_RD);
  std::vector<protocol::Cleanup> cleanups;
  while (auto request = requests.receive()) cleanups.push_back(std::get<protocol::Cleanup>(*request));
  for (auto cleanup = cleanups.rbegin(); cleanup != cleanups.rend(); ++cleanup) {
    if (!run_cleanup(cleanup->command)) worker_exit.failed_cleanup = fs::path(cleanup->command.front()).filename();
  }
  remove_tree(scratch_directory);
  protocol::Channel(protocol::supervisor_descriptor).send(worker_exit);
  return 0;
}

int supervise_command(const std::vector<std::string>& command) try {
  for (const int descriptor : {protocol::supervisor_descriptor, protocol::guard_descriptor})
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  const sigset_t signals = block_signals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = spawn::spawn_process(command, {.creates_process_group = true, .unblocks_signals = true},
                                           "cannot start " + command.front());
  protocol::Channel no_requests(-1);
  const int status = wait_for_worker(child, signals, no_requests, -1);
  kill_descendants();
  return status == 0 ? 0 : 1;
} catch (const std::system_error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

int guard_directory(const std::string& run_directory) {
  block_signals();
  for (char byte = 0; read(protocol::guard_descriptor, &byte, 1) != 0 && errno == EINTR;) {
  }
  remove_tree(run_directory);
  return 0;
}

}  // namespace host::worker
