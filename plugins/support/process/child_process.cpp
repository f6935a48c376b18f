#include "process/child_process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "spawn/spawn.hpp"

namespace process {
namespace {

[[noreturn]] void throw_system_error(int error, const std::string& action) {
  throw std::system_error(error, std::generic_category(), action);
}

std::string read_to_end(std::FILE* file) {
  std::string text;
  std::array<char, 4096> buffer{};
  while (std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
  }
  return text;
}

}  // namespace

ChildProcess::ChildProcess(const Command& command) : program_(command.arguments.at(0)) {
  // A socket, since writing to a pipe whose reader has died would raise SIGPIPE.
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    throw_system_error(errno, "cannot run " + program_);
  socket_.reset(fdopen(sockets[0], "r"));
  const File child_socket(fdopen(sockets[1], "r"));
  error_file_.reset(fdopen(memfd_create("stderr", MFD_CLOEXEC), "r"));
  if (!socket_ || !child_socket || !error_file_) throw_system_error(errno, "cannot run " + program_);

  spawn::Options options{.descriptors = {{STDIN_FILENO, sockets[1]},
                                         {STDOUT_FILENO, sockets[1]},
                                         {STDERR_FILENO, fileno(error_file_.get())}},
                         .environment = command.environment,
                         .working_directory = command.working_directory};
  if (!command.input_file.empty()) options.descriptors[STDIN_FILENO] = spawn::File{command.input_file, O_RDONLY};
  if (!command.output_file.empty())
    options.descriptors[STDOUT_FILENO] = spawn::File{command.output_file, O_WRONLY | O_CREAT | O_TRUNC};
  pid_ =
      spawn::spawn_process(command.arguments, options,
                           "cannot run " + program_ + (command.input_file.empty() ? "" : " on " + command.input_file));
}

ChildProcess::~ChildProcess() {
  send_signal(SIGKILL);
  wait();
}

std::optional<std::string> ChildProcess::read_line(char delimiter) {
  std::string line;
  for (int c = 0; (c = std::getc(socket_.get())) != delimiter; line += static_cast<char>(c)) {
    if (c != EOF) continue;
    has_read_timed_out_ = std::ferror(socket_.get()) != 0 && errno == EAGAIN;
    return line.empty() || has_read_timed_out_ ? std::nullopt : std::optional(line);
  }
  return line;
}

void ChildProcess::set_read_timeout(std::chrono::microseconds timeout) {
  const auto count = std::max<std::int64_t>(timeout.count(), 1);  // 0 would disable it.
  const timeval time{count / std::micro::den, count % std::micro::den};
  setsockopt(fileno(socket_.get()), SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time);
}

void ChildProcess::write_line(const std::string& line, char delimiter) {
  const std::string text = line + delimiter;
  if (send(fileno(socket_.get()), text.data(), text.size(), MSG_NOSIGNAL) < 0) {
    throw_system_error(errno, "cannot write to " + program_);
  }
}

void ChildProcess::send_signal(int number) const {
  if (!status_) kill(pid_, number);
}

void ChildProcess::suspend() const {
  send_signal(SIGSTOP);
  siginfo_t info;
  while (waitid(P_PID, pid_, &info, WSTOPPED | WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
}

int ChildProcess::wait() {
  if (!status_) {
    int status = W_EXITCODE(255, 0);
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return *status_;
}

std::string ChildProcess::collect_output() {
  shutdown(fileno(socket_.get()), SHUT_WR);
  std::string output = read_to_end(socket_.get());
  if (wait() == 0) return output;
  const std::string error_output = read_error_tail();
  throw std::runtime_error(program_ + " exited with status " + std::to_string(wait()) +
                           (error_output.empty() ? "" : ": ") + error_output);
}

bool ChildProcess::is_running() const {
  siginfo_t info{};
  return !status_ && waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;
}

std::string ChildProcess::read_error_tail() const {
  return read_file_tail(fileno(error_file_.get()));
}

std::string read_file_tail(int file) {
  constexpr off_t max_tail_bytes = 4000;
  struct stat status{};
  fstat(file, &status);
  const off_t offset = std::max<off_t>(status.st_size - max_tail_bytes, 0);
  std::string text(static_cast<std::size_t>(status.st_size - offset), '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(pread(file, text.data(), text.size(), offset), 0)));
  // Drops the truncated first word, because the host cannot redact a partial secret.
  if (offset > 0) text.replace(0, text.find_first_of(" \n"), "...");
  return text.erase(text.find_last_not_of("\r\n") + 1);
}

std::string get_environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace process
