#include "measure/dependencies.hpp"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <span>
#include <sstream>
#include <utility>

#include "binary/elf.hpp"
#include "binary/libraries.hpp"
#include "platform/file_tree.hpp"
#include "platform/files.hpp"
#include "platform/mapped_file.hpp"
#include "protocol/child_variables.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_script_bytes = 256 << 10;

bool is_existing_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

const BuildFile* find_declared_file(const std::string& word, const Build& build) {
  const std::string suffix = "/" + fs::path(word).filename().string();
  const auto found = std::ranges::find_if(build.files, [&](const BuildFile& file) {
    return file.path.ends_with(suffix) && file.path.starts_with(build.name + ".files/");
  });
  return found != build.files.end() ? &*found : nullptr;
}

/// Finds the files that one command names, and the programs that its scripts name.
class CommandScanner {
 public:
  CommandScanner(const Snapshot& snapshot, fs::path directory, std::string search_path, std::set<std::string>& found)
      : snapshot_(snapshot), directory_(std::move(directory)), search_path_(std::move(search_path)), found_(found) {}

  void scan_arguments(std::span<const std::string> arguments) {
    const Names words = split_path_words(join({arguments.begin(), arguments.end()}, " "));
    for (const std::string& word : words) {
      if (!names_declared_file(word, words, snapshot_.build)) add_file(directory_ / word);
      add_file(find_program(word));
      scan_declared_script(word);
    }
    for (const std::string& argument : arguments) {  // A path may contain spaces.
      if (!contains(words, argument)) add_file(directory_ / argument);
    }
  }

 private:
  [[nodiscard]] fs::path find_program(const std::string& word) const {
    std::istringstream directories(word.find('/') == std::string::npos ? search_path_ : "");
    for (std::string directory; std::getline(directories, directory, ':');) {
      if (!directory.empty() && is_code_file(directory_ / directory / word)) return directory_ / directory / word;
    }
    return {};
  }

  void add_file(const fs::path& path) {
    if (!is_existing_file(path)) return;
    found_.insert(path.lexically_normal());
    if (!is_system_path(path)) scan_script(path);
  }

  void scan_declared_script(const std::string& word) {
    if (const BuildFile* file = find_declared_file(word, snapshot_.build))
      scan_script(fs::path(snapshot_.directory) / file->path);
  }

  // Most words of a script are not paths, so only those that name the user's own code count.
  void scan_script(const fs::path& path) {
    if (!scanned_.insert(path.lexically_normal()).second) return;
    std::string content;
    try {
      content = read_file(path, 0);
      if (!is_script(path.native(), content)) return;
      content = read_file(path, max_script_bytes);
    } catch (const std::system_error&) {
      return;  // It was in the worker's scratch directory, or the command could not read it either.
    }
    std::string code;
    std::istringstream lines(content);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("#!")) line.erase(0, 2);
      if (!trim(line).starts_with('#')) code += line + '\n';
    }
    const Names words = split_path_words(code);
    for (const std::string& word : words) {
      const bool is_declared = names_declared_file(word, words, snapshot_.build);
      for (const fs::path& file : {is_declared ? fs::path() : directory_ / word, find_program(word)}) {
        if ((is_code_file(file) || is_script(file.native(), "")) && !is_system_path(file)) add_file(file);
      }
      scan_declared_script(word);
    }
  }

  const Snapshot& snapshot_;
  fs::path directory_;
  std::string search_path_;
  std::set<std::string>& found_;
  std::set<std::string> scanned_;
};

/// Returns true for a file of the machine's programs, configuration or state, which all variants are meant to share.
bool belongs_to_machine(const std::string& path, const fs::path& directory) {
  static const Names patterns{"/etc/*", "/run/*", "/var/cache/*", "/opt/*", "/snap/*", "/usr/local/*"};
  const char* home = std::getenv("HOME");
  const bool is_shared =
      any_glob_matches(patterns, path) || (home != nullptr && path.starts_with(home + std::string("/.")));
  return is_system_path(path) ||
         (is_shared && (directory == "/" || directory == (home != nullptr ? home : "") || !is_within(path, directory)));
}

std::set<Names> read_log_records(const std::string& path) {
  std::set<Names> records;
  Names fields;
  std::istringstream log(is_existing_file(path) ? read_file(path) : "");
  for (std::string field; std::getline(log, field, '\0');) {
    if (field.empty()) {
      records.insert(std::exchange(fields, {}));
    } else {
      fields.push_back(field);
    }
  }
  return records;
}

}  // namespace

DependencyLog::DependencyLog(const Workspace& workspace, const Snapshot& snapshot)
    : workspace_(workspace),
      snapshot_(snapshot),
      path_(workspace.directory() + "/" + workspace.make_unique_name("dependencies")) {}

DependencyLog::~DependencyLog() {
  std::error_code absent;
  fs::remove(path_, absent);
}

void DependencyLog::read_into(ScenarioMetadata& metadata) const {
  const Names& named_programs = snapshot_.linkage.named_programs;
  std::set<std::string> paths(named_programs.begin(), named_programs.end());
  std::set<std::string> observed_paths;
  for (const Names& fields : read_log_records(path_)) {
    if (fields.size() > 3 && fields[0] != "opened") metadata.has_started_programs = true;
    if (fields.size() == 2 && fields[0] == "library") {
      const bool is_glibc = belongs_to_glibc(fields[1]) || fields[1].find("/gconv/") != std::string::npos;
      if (!is_glibc) paths.insert(fs::path(fields[1]).lexically_normal());
    } else if (fields.size() > 3 && fields[0] == "command") {
      CommandScanner(snapshot_, fields[1], fields[2], paths).scan_arguments(std::span(fields).subspan(3));
    } else if (fields.size() == 4 && fields[0] == "started") {
      CommandScanner(snapshot_, fields[1], fields[2], observed_paths).scan_arguments(std::span(fields).subspan(3));
    } else if (fields.size() == 4 && fields[0] == "opened") {
      observed_paths.insert((fs::path(fields[1]) / fields[3]).lexically_normal());
    }
  }
  fs::path directory = fs::current_path();
  for (const char* name : {protocol::directory_variable, protocol::revision_variable}) {
    const std::string value = snapshot_.build.launch.get_value(name);
    if (!value.empty() && (name == protocol::directory_variable || is_within(directory, value))) directory = value;
  }
  std::erase_if(observed_paths, [&](const std::string& path) { return belongs_to_machine(path, directory); });
  paths.merge(observed_paths);
  // A path such as /proc/self/exe would name one of the host's own files.
  std::erase_if(paths, [this](const std::string& path) {
    return any_glob_matches({"/proc/*", "/dev/fd/*", "/dev/std*"}, path) || is_within(path, workspace_.directory());
  });
  metadata.dependencies.assign(paths.begin(), paths.end());
}

ChildFileLogging select_child_file_logging(const Snapshot& snapshot, const ScenarioMetadata& metadata) {
  const auto is_static_program = [](const std::string& path) {
    return is_code_file(path) && access(path.c_str(), R_OK) == 0 &&
           parse_elf(MappedFile(path).get_content()).is_static_program;
  };
  return snapshot.linkage.has_static_program || std::ranges::any_of(metadata.dependencies, is_static_program)
             ? ChildFileLogging::all_programs
             : ChildFileLogging::dynamic_programs;
}

Names split_path_words(std::string_view text) {
  using namespace std::string_view_literals;
  constexpr std::string_view separators = " \t\r\n\"'`=:,;|&<>()[]@\0"sv;
  std::set<std::string> words;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_of(separators), text.size());
    if (length > 0 && length < PATH_MAX) words.emplace(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return {words.begin(), words.end()};
}

bool is_script(std::string_view path, std::string_view content) {
  static const Names patterns{"*.sh", "*.bash", "*.py", "*.pl", "*.rb", "*.js", "*.mjs"};
  return content.starts_with("#!") || any_glob_matches(patterns, path);
}

bool names_declared_file(const std::string& word, const Names& words, const Build& build) {
  const BuildFile* file = word.starts_with('/') ? nullptr : find_declared_file(word, build);
  if (file == nullptr) return false;
  return (file->executable && word.find('/') == std::string::npos) || std::ranges::binary_search(words, "cd");
}

}  // namespace host
