#include "platform/file_tree.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "platform/files.hpp"
#include "platform/manifest.hpp"
#include "platform/mapped_file.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_tree_entries = 100'000;

bool has_execute_permission(const fs::path& path) {
  return (fs::status(path).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

std::int64_t get_entry_modification_ms(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return 0;
  const auto seconds = std::chrono::seconds(status.st_mtim.tv_sec);
  const auto fraction = std::chrono::floor<std::chrono::milliseconds>(std::chrono::nanoseconds(status.st_mtim.tv_nsec));
  return (seconds + fraction).count();
}

}  // namespace

FileTree read_file_tree(const std::string& root) try {
  FileTree tree;
  Names paths;
  if (fs::is_regular_file(root)) {
    paths.push_back(root);
  } else {
    std::size_t entry_count = 0;
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
      if (++entry_count > max_tree_entries) return {};
      if (entry.is_regular_file()) {
        paths.push_back(entry.path());
      } else if (entry.is_symlink() || !entry.is_directory() || fs::is_empty(entry)) {
        tree.has_only_files = false;
      }
    }
  }
  std::ranges::sort(paths);
  for (const std::string& path : paths) {
    const MappedFile file(path);
    tree.size_bytes += file.get_content().size();
    tree.files.push_back({path == root ? "" : fs::path(path).lexically_relative(root).string(),
                          compute_sha256_hex(file.get_content()), has_execute_permission(path)});
  }
  tree.digest = compute_manifest_digest(tree.files);
  return tree;
} catch (const std::system_error&) {
  return {};
}

std::int64_t get_modification_ms(const std::string& root) {
  std::int64_t newest_ms = get_entry_modification_ms(root);
  std::error_code error;
  std::size_t entry_count = 0;
  for (fs::recursive_directory_iterator entry(root, error), end; entry != end && ++entry_count <= max_tree_entries;
       entry.increment(error)) {
    newest_ms = std::max(newest_ms, get_entry_modification_ms(entry->path()));
  }
  return newest_ms;
}

bool is_within(const std::string& path, const std::string& directory) {
  if (path.empty() || directory.empty()) return false;
  std::error_code error;
  const auto resolve = [&](const std::string& each) { return fs::weakly_canonical(fs::absolute(each), error) / ""; };
  const std::string prefix = resolve(directory);
  return !error && resolve(path).string().starts_with(prefix);
}

bool is_system_path(const std::string& path) {
  static const Names patterns{"/bin/*",      "/sbin/*",     "/lib/*",       "/lib64/*",       "/usr/bin/*",
                              "/usr/sbin/*", "/usr/lib*/*", "/usr/share/*", "/usr/include/*", "/nix/store/*"};
  std::error_code error;
  return any_glob_matches(patterns, (fs::weakly_canonical(path, error) / "").string());
}

bool is_code_file(const std::string& path) {
  std::error_code ignored_error;
  return fs::is_regular_file(path, ignored_error) &&
         (has_execute_permission(path) || any_glob_matches({"*.so", "*.so.*"}, fs::path(path).filename().string()));
}

}  // namespace host
