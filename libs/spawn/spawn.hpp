#pragma once
// Starts a child process, with no shell.

#include <sys/types.h>

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace spawn {

/// A file that the child opens with the `flags` of open(2). A relative `path` starts from the parent's directory.
struct File {
  std::string path;
  int flags = 0;
};

struct Options {
  /// The child's descriptor numbers, each with a descriptor of the parent or a file. Others are inherited as by exec.
  std::map<int, std::variant<int, File>> descriptors;
  std::vector<std::string> environment;  ///< NAME=value. Empty: the parent's.
  std::string working_directory;         ///< Empty: the parent's.
  bool creates_process_group = false;
  bool resets_ignored_signals = false;
  bool unblocks_signals = false;
};

/// Starts `arguments[0]`, which is looked up on PATH. The caller must reap the returned process.
/// Throws std::system_error, with `error_prefix` before the cause, if the program cannot be started.
[[nodiscard]] pid_t spawn_process(const std::vector<std::string>& arguments, const Options& options,
                                  const std::string& error_prefix);

/// Returns the null-terminated array that exec takes. It points into `strings`.
[[nodiscard]] std::vector<char*> make_exec_array(const std::vector<std::string>& strings);

}  // namespace spawn
