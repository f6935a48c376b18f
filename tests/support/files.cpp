#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace test {

namespace fs = std::filesystem;

TempDir::TempDir() {
  std::string name = fs::temp_directory_path() / "bench-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view content) const {
  const fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::string get_source_path(std::string_view relative) {
  return fs::path(SOURCE_DIR) / relative;
}

std::string get_build_path(std::string_view relative) {
  return fs::path(BINARY_DIR) / relative;
}

std::optional<fs::path> find_external_data(std::string_view relative) {
  const char* root = std::getenv("BENCH_TEST_DATA");
  const fs::path path = fs::path(root != nullptr ? root : get_source_path("../shared/data")) / relative;
  return fs::exists(path) ? std::optional(path) : std::nullopt;
}

}  // namespace test
