#pragma once
// Child processes, started without a shell.

#include <sys/types.h>

#include <chrono>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace process {

struct Command {
  std::vector<std::string> arguments;    ///< The first is looked up on PATH.
  std::string working_directory;         ///< Empty: inherited.
  std::string input_file;                ///< Empty: the child reads what `ChildProcess::write_line` sends.
  std::string output_file;               ///< Empty: `ChildProcess::read_line` reads what the child prints.
  std::vector<std::string> environment;  ///< NAME=value. Empty: inherited.
};

/// A child process. The destructor kills and reaps it.
class ChildProcess {
 public:
  explicit ChildProcess(const Command& command);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Blocks until a line of output is available. Returns std::nullopt at end of file.
  std::optional<std::string> read_line(char delimiter = '\n');
  /// Bounds each read from the process. After a timeout, `read_line` returns std::nullopt and `has_read_timed_out`
  /// true.
  void set_read_timeout(std::chrono::microseconds timeout);
  [[nodiscard]] bool has_read_timed_out() const { return has_read_timed_out_; }
  void write_line(const std::string& line, char delimiter = '\n');
  void send_signal(int number) const;
  /// Sends SIGSTOP, and returns once the program has stopped.
  void suspend() const;
  /// Waits for the process to exit. Returns the exit status, or 128+N after signal N.
  int wait();
  [[nodiscard]] bool is_running() const;
  [[nodiscard]] pid_t get_pid() const { return pid_; }
  /// Returns the tail of its standard error.
  [[nodiscard]] std::string read_error_tail() const;
  /// Closes its input and returns the remaining output. Throws, quoting standard error, unless the exit status is 0.
  std::string collect_output();

 private:
  struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  using File = std::unique_ptr<std::FILE, FileCloser>;

  std::string program_;
  File socket_;
  File error_file_;
  pid_t pid_ = 0;
  bool has_read_timed_out_ = false;
  std::optional<int> status_;
};

/// Runs a command to completion, as `ChildProcess::collect_output` does.
inline std::string run_command(const Command& command) {
  return ChildProcess(command).collect_output();
}

/// Returns the last 4,000 bytes of the descriptor `file`, without trailing line breaks.
[[nodiscard]] std::string read_file_tail(int file);

/// Returns an empty string if the variable is not set.
[[nodiscard]] std::string get_environment_variable(const char* name);

}  // namespace process
