#include "platform/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <system_error>
#include <vector>

#include "platform/files.hpp"
#include "spawn/spawn.hpp"

namespace host {
namespace {

Names build_environment(const std::map<std::string, std::string>& variables) {
  Names environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains(std::string(*entry, std::strcspn(*entry, "=")))) environment.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) environment.push_back(name + "=" + value);
  return environment;
}

}  // namespace

void Descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

DescriptorPair make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

DescriptorPair make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket pair");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Child::Child(const LaunchOptions& launch) {
  spawn::Options options{.environment = build_environment(launch.variables),
                         .working_directory = launch.working_directory,
                         .creates_process_group = true,
                         .resets_ignored_signals = true};
  options.descriptors.insert(launch.descriptors.begin(), launch.descriptors.end());
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    options.descriptors.try_emplace(standard, spawn::File{"/dev/null", O_RDWR});
  pid_ = spawn::spawn_process(launch.argv, options, "cannot start " + launch.argv.front());
}

int Child::wait() {
  while (pid_ != 0 && waitpid(pid_, &status_, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status_;
}

CommandOutput capture_command(const Names& argv, const std::map<std::string, std::string>& variables) {
  try {
    DescriptorPair pipe = make_pipe();
    // A file, so that the child never blocks on it while we read the pipe.
    const Descriptor errors(memfd_create("stderr", MFD_CLOEXEC));
    if (errors.get() < 0) throw std::system_error(errno, std::generic_category(), "cannot create a memory file");
    Child child({argv, variables, {{STDOUT_FILENO, pipe.child_end.get()}, {STDERR_FILENO, errors.get()}}});
    pipe.child_end.close();
    std::string output = read_to_end(pipe.parent_end.get());
    const bool succeeded = child.wait() == 0;
    lseek(errors.get(), 0, SEEK_SET);
    return {succeeded, std::move(output), read_to_end(errors.get())};
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;
    return {};
  }
}

std::string describe_wait_status(int wait_status) {
  if (WIFEXITED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
  const int signal = WTERMSIG(wait_status);
  const char* name = sigabbrev_np(signal);
  return fmt::format("was killed by {} ({})", name != nullptr ? fmt::format("SIG{}", name) : "a signal",
                     strsignal(signal));
}

ProcessTree read_process_tree(pid_t pid) {
  ProcessTree tree{.processes = 1};
  std::error_code ignored_error;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", pid), ignored_error), end; task != end;
       task.increment(ignored_error)) {
    double cpu_ns = 0;
    std::ifstream(task->path() / "schedstat") >> cpu_ns;
    tree.cpu_ns += cpu_ns;
    ++tree.threads;
    std::string stat;
    std::getline(std::ifstream(task->path() / "stat"), stat);
    std::istringstream fields(stat.substr(stat.rfind(')') + 1));
    const Names words{std::istream_iterator<std::string>(fields), {}};
    constexpr std::size_t child_faults_index = 8;  // cminflt in proc(5)
    if (words.size() <= child_faults_index) continue;
    tree.runnable += words.front() == "R" ? 1 : 0;
    tree.has_reaped_children = words[child_faults_index] != "0";
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) {
      const ProcessTree subtree = read_process_tree(child);
      tree = {tree.processes + subtree.processes, tree.threads + subtree.threads, tree.runnable + subtree.runnable,
              tree.cpu_ns + subtree.cpu_ns, tree.has_reaped_children};
    }
  }
  return tree;
}

bool has_generated_code(pid_t pid) {
  std::ifstream mappings(fmt::format("/proc/{}/maps", pid));
  for (std::string line; std::getline(mappings, line);) {
    const bool is_executable = line.at(line.find(' ') + 3) == 'x';
    if (is_executable && (line.find_first_of("/[") == std::string::npos || line.ends_with("(deleted)"))) return true;
  }
  return false;
}

}  // namespace host
