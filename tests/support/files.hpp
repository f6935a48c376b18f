#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace test {

/// A directory that is removed, with its contents, when the test ends.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ / name; }
  /// Writes a file, and creates its parent directories; returns its path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

[[nodiscard]] std::string read_file(const std::filesystem::path& path);
[[nodiscard]] std::string get_source_path(std::string_view relative);
[[nodiscard]] std::string get_build_path(std::string_view relative);
/// A path below the third-party test data (`BENCH_TEST_DATA`, or `../shared/data`); empty where it is absent.
[[nodiscard]] std::optional<std::filesystem::path> find_external_data(std::string_view relative);

}  // namespace test
