#include "support/program.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "spawn/spawn.hpp"

namespace test {

Program::Program(const Arguments& argv, const Variables& variables, const std::string& directory) {
  Arguments command{"env", "-u", "COLUMNS"};  // It would wrap the output that tests search.
  for (const auto& [name, value] : variables) command.push_back(std::string(name).append("=").append(value));
  command.insert(command.end(), argv.begin(), argv.end());
  const spawn::Options options{.descriptors = {{STDIN_FILENO, spawn::File{"/dev/null", O_RDONLY}},
                                               {STDOUT_FILENO, spawn::File{output_.write("out", ""), O_WRONLY}},
                                               {STDERR_FILENO, spawn::File{output_.write("err", ""), O_WRONLY}}},
                               .working_directory = directory};
  pid_ = spawn::spawn_process(command, options, "cannot start " + argv.front());
}

Program::~Program() {
  if (pid_ == 0) return;
  signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Program::signal(int number) const {
  if (pid_ != 0) kill(pid_, number);
}

std::string Program::read_stdout() const {
  return read_file(output_ / "out");
}

std::string Program::read_stderr() const {
  return read_file(output_ / "err");
}

ProcessResult Program::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  constexpr int signal_status_base = 128;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : signal_status_base + WTERMSIG(status), read_stdout(),
          read_stderr()};
}

ProcessResult run(const Arguments& argv, const Variables& variables, const std::string& directory) {
  return Program(argv, variables, directory).wait();
}

ProcessResult run_bench_host(const TempDir& directory, Arguments arguments, Variables variables) {
  arguments.insert(arguments.begin(), get_build_path("bin/bench-host"));
  variables.try_emplace("BENCH_HOST_DB", directory / "history.sqlite");
  variables.try_emplace("TMPDIR", directory.path());
  return run(arguments, variables, directory.path());
}

bool wait_until(const std::function<bool()>& condition) {
  constexpr std::chrono::seconds timeout{30};
  constexpr std::chrono::milliseconds poll_interval{10};
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(poll_interval);
  }
  return true;
}

}  // namespace test
