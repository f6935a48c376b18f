#include "support/programs.hpp"

#include <chrono>
#include <filesystem>

#include "json/json.hpp"
#include "platform/machine.hpp"
#include "platform/process.hpp"

namespace tools {

std::string build_path(const std::string& relative) {
  return BINARY_DIR "/" + relative;
}

std::string source_path(const std::string& relative) {
  return SOURCE_DIR "/" + relative;
}

Timed run_for_json(const host::Names& argv) {
  const auto started = std::chrono::steady_clock::now();
  const host::CommandOutput run = host::capture_command(argv);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;
  if (run.output.empty() && !run.succeeded) throw std::runtime_error("this failed: " + host::join(argv, " "));
  return {run.output.empty() ? host::Value() : host::parse_json(run.output), took.count()};
}

ScratchHistory::ScratchHistory() : directory_(std::filesystem::temp_directory_path() / host::make_random_uuid()) {
  std::filesystem::create_directory(directory_);
}

ScratchHistory::~ScratchHistory() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

Timed ScratchHistory::bench_host(host::Names arguments) const {
  arguments.insert(arguments.begin(), build_path("bin/bench-host"));
  arguments.insert(arguments.end(), {"--db", path(), "--format", "json"});
  return run_for_json(arguments);
}

}  // namespace tools
