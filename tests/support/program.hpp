#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace test {

using Arguments = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

struct ProcessResult {
  int status = 0;  ///< The exit status, or 128+N after signal N.
  std::string out;
  std::string err;
};

/// A real process with its output captured. It is killed if the test ends first.
class Program {
 public:
  explicit Program(const Arguments& argv, const Variables& variables = {}, const std::string& directory = ".");
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  void signal(int number) const;
  [[nodiscard]] std::string read_stdout() const;
  [[nodiscard]] std::string read_stderr() const;
  ProcessResult wait();

 private:
  TempDir output_;
  pid_t pid_ = 0;
};

ProcessResult run(const Arguments& argv, const Variables& variables = {}, const std::string& directory = ".");

/// Runs the built bench-host in `directory`, with its history and temporary files there too.
ProcessResult run_bench_host(const TempDir& directory, Arguments arguments, Variables variables = {});

/// Polls until `condition` holds; false if it still does not after 30 s.
[[nodiscard]] bool wait_until(const std::function<bool()>& condition);

}  // namespace test
