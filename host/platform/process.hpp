#pragma once
// Child processes and the descriptors that reach them.

#include <sys/types.h>

#include <map>
#include <string>
#include <utility>

#include "model/names.hpp"

namespace host {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  void close();

 private:
  int number_;
};

/// Both ends are close-on-exec. For a pipe, `parent_end` is the read end.
struct DescriptorPair {
  Descriptor parent_end;
  Descriptor child_end;
};
[[nodiscard]] DescriptorPair make_pipe();
[[nodiscard]] DescriptorPair make_socket_pair();

struct LaunchOptions {
  Names argv;
  std::map<std::string, std::string> variables;  ///< Added to the host's environment.
  std::map<int, int>
      descriptors;  ///< The child's number, and the parent's. Of 0, 1 and 2, those left out are /dev/null.
  std::string working_directory;  ///< Empty for the host's.
};

/// A child in its own process group, which the terminal's signals do not reach. The destructor waits for it to exit.
class Child {
 public:
  /// Throws std::system_error if it cannot be started.
  explicit Child(const LaunchOptions& launch);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { wait(); }

  /// Returns the wait status.
  int wait();

 private:
  pid_t pid_ = 0;
  int status_ = 0;
};

struct CommandOutput {
  bool succeeded = false;
  std::string output;
  std::string error_output;
};

/// Runs a program to its end and returns what it printed. One that is not installed does not succeed.
[[nodiscard]] CommandOutput capture_command(const Names& argv,
                                            const std::map<std::string, std::string>& variables = {});

/// "was killed by SIGSEGV (Segmentation fault)" or "exited with status 0".
[[nodiscard]] std::string describe_wait_status(int wait_status);

/// A process with its threads and descendants.
struct ProcessTree {
  int processes = 0;
  int threads = 0;
  int runnable = 0;
  double cpu_ns = 0;
  bool has_reaped_children = false;
};
[[nodiscard]] ProcessTree read_process_tree(pid_t pid);

/// Returns true if the process has executable memory that no file backs, as the output of a JIT compiler is.
[[nodiscard]] bool has_generated_code(pid_t pid);

}  // namespace host
