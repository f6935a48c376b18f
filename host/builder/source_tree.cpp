#include "builder/source_tree.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "model/error.hpp"
#include "platform/files.hpp"
#include "platform/mapped_file.hpp"
#include "platform/process.hpp"
#include "platform/signals.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view submodule_mode = "160000";

bool has_same_content(const fs::path& source, const fs::path& copy) {
  const fs::file_status status = fs::symlink_status(source);
  const fs::file_status copy_status = fs::symlink_status(copy);
  if (status.type() != copy_status.type()) return false;
  if (fs::is_symlink(status)) return fs::read_symlink(source) == fs::read_symlink(copy);
  return status.permissions() == copy_status.permissions() &&
         MappedFile(source).get_content() == MappedFile(copy).get_content();
}

/// Returns text that changes whenever the file does.
std::string describe_file_state(const fs::path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return "absent";
  return fmt::format("{},{},{}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

class SourceUpdater {
 public:
  SourceUpdater(fs::path root, const fs::path& slot) : root_(std::move(root)), slot_(slot), source_(slot / "source") {
    const Names records = split_git_records(fs::exists(slot / "manifest") ? read_file(slot / "manifest") : "");
    for (std::size_t index = 0; index + 1 < records.size(); index += 2) previous_[records[index]] = records[index + 1];
    // An interrupted update leaves files that no manifest lists.
    if (!fs::remove(slot / "manifest")) fs::remove_all(slot);
    fs::create_directories(source_);
  }

  void add_commit(const fs::path& prefix, const std::string& commit) {
    const fs::path repository = root_ / prefix;
    const fs::path index = slot_ / ("index-" + compute_sha256_hex(prefix.string()).substr(0, 16));
    if (!previous_.contains(prefix / "./")) fs::remove(index);
    fs::create_directories(source_ / prefix);
    run_git(repository, {"--work-tree", source_ / prefix, "read-tree", "--reset", "-u", commit},
            {{"GIT_INDEX_FILE", index}});
    current_[prefix / "./"] = commit;
    // Each record is "MODE TYPE OBJECT\tPATH".
    for (const std::string& record : split_git_records(run_git(repository, {"ls-tree", "-r", "-z", commit}))) {
      if (!record.starts_with(submodule_mode)) continue;
      const std::size_t tab = record.find('\t');
      const std::size_t object = record.rfind(' ', tab) + 1;
      const fs::path path = prefix / record.substr(tab + 1);
      const std::string id = record.substr(object, tab - object);
      if (!fs::exists(root_ / path / ".git")) {
        add_missing_submodule(prefix, record.substr(tab + 1));
      } else if (capture_command({"git", "-C", root_ / path, "cat-file", "-e", id}).succeeded) {
        add_commit(path, id);
        mark_submodule(path);
      } else {
        throw InputError(
            fmt::format("the submodule {0} lacks the commit {1}; run `git -C {0} fetch`", path.string(), id));
      }
    }
  }

  void add_working_tree(const fs::path& prefix) {
    const fs::path repository = root_ / prefix;
    const Names untracked =
        split_git_records(run_git(repository, {"ls-files", "-z", "--others", "--exclude-standard"}));
    Names build_directories;
    for (const fs::path path : untracked) {
      if (path.filename() == "CMakeCache.txt" && path.has_parent_path())
        build_directories.push_back(path.parent_path() / "*");
    }
    Names paths = split_git_records(run_git(repository, {"ls-files", "-z"}));
    std::ranges::copy_if(untracked, std::back_inserter(paths),
                         [&](const std::string& path) { return !any_glob_matches(build_directories, path); });
    for (const std::string& path : paths) {
      check_signals();
      const fs::file_status status = fs::symlink_status(repository / path);
      if (fs::is_regular_file(status) || fs::is_symlink(status)) {
        copy_file(prefix / path);
      } else if (fs::exists(repository / path / ".git")) {
        add_working_tree(prefix / path);
        mark_submodule(prefix / path);
      } else if (fs::is_directory(status) && fs::is_empty(repository / path)) {
        add_missing_submodule(prefix, path);
      }
    }
  }

  SourceUpdate finish() {
    for (const auto& [path, state] : previous_) {
      if (current_.contains(path)) continue;
      update_.has_changed = true;
      std::error_code ignored_error;
      if (path.ends_with("/./")) {
        fs::remove_all((source_ / path).lexically_normal(), ignored_error);
      } else {
        fs::remove(source_ / path, ignored_error);
      }
    }
    std::string manifest;
    for (const auto& [path, state] : current_) {
      manifest += path + '\0' + state + '\0';
      if (path.ends_with("./") && previous_[path] != state) update_.has_changed = true;
    }
    write_file(slot_ / "manifest", manifest);
    return update_;
  }

 private:
  /// Build scripts test for `.git` to tell whether a submodule is initialised. git ignores an empty one.
  void mark_submodule(const fs::path& path) const { fs::create_directories(source_ / path / ".git"); }

  void copy_file(const fs::path& path) {
    const fs::path original = root_ / path;
    const fs::path copy = source_ / path;
    const auto describe_states = [&] { return describe_file_state(original) + ";" + describe_file_state(copy); };
    const auto known = previous_.find(path);
    if ((known == previous_.end() || known->second != describe_states()) && !has_same_content(original, copy)) {
      // A file may have become a directory, or a directory a file.
      fs::path parent = source_;
      for (const fs::path& name : path.parent_path()) {
        parent /= name;
        if (!fs::is_directory(fs::symlink_status(parent))) fs::remove(parent);
      }
      fs::remove_all(copy);
      fs::create_directories(copy.parent_path());
      fs::copy(original, copy, fs::copy_options::copy_symlinks);
      update_.has_changed = true;
    }
    current_[path] = describe_states();
  }

  /// Google Benchmark's own checkout is not needed, so a stand-in takes its place.
  void add_missing_submodule(const fs::path& prefix, const std::string& path) {
    const fs::path modules = source_ / prefix / ".gitmodules";
    const auto read_config = [&](const Names& arguments) {
      Names command{"git", "config", "--file", modules};
      command.insert(command.end(), arguments.begin(), arguments.end());
      return std::string(trim(capture_command(command).output));
    };
    const std::string key = read_config({"--name-only", "--fixed-value", "--get-regexp", "path$", path});
    const std::string url = read_config({"--get", key.substr(0, key.rfind('.')) + ".url"});
    if (!any_glob_matches({"*google/benchmark", "*google/benchmark.git", "*google/benchmark/"}, url))
      return update_.missing_submodules.push_back(prefix / path);
    const fs::path list = prefix / path / "CMakeLists.txt";
    if (!fs::exists(source_ / list))
      write_file(source_ / list, fmt::format("add_subdirectory([[{}]] shim)\n", get_installed_path("google")));
    mark_submodule(prefix / path);
    if (previous_.erase(prefix / path / "./") > 0) update_.has_changed = true;
    current_[prefix / path / "stand-in"] = "present";
  }

  fs::path root_;
  fs::path slot_;
  fs::path source_;
  // The state of each file, and under "PREFIX/./" the commit of each repository.
  std::map<std::string, std::string> previous_;
  std::map<std::string, std::string> current_;
  SourceUpdate update_;
};

}  // namespace

SourceUpdate update_source_tree(const fs::path& root, const Revision& revision, const fs::path& slot) {
  SourceUpdater updater(root, slot);
  revision.is_working_tree ? updater.add_working_tree("") : updater.add_commit("", revision.commit);
  return updater.finish();
}

}  // namespace host
