#pragma once
// Running and timing the programs that a benchmark compares.

#include <string>

#include "model/value.hpp"

namespace tools {

[[nodiscard]] std::string build_path(const std::string& relative);
[[nodiscard]] std::string source_path(const std::string& relative);

struct Timed {
  host::Value document;
  double seconds = 0;  ///< Of the whole process.
};

/// Throws unless the program prints JSON, or succeeds and prints nothing.
Timed run_for_json(const host::Names& argv);

/// A history in a temporary directory.
class ScratchHistory {
 public:
  ScratchHistory();
  ScratchHistory(const ScratchHistory&) = delete;
  ScratchHistory& operator=(const ScratchHistory&) = delete;
  ~ScratchHistory();

  [[nodiscard]] const std::string& directory() const { return directory_; }
  [[nodiscard]] std::string path() const { return directory_ + "/history.sqlite"; }
  /// Runs the built bench-host on this history, with JSON output.
  Timed bench_host(host::Names arguments) const;

 private:
  std::string directory_;
};

}  // namespace tools
