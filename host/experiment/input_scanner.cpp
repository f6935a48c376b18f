#include "experiment/input_scanner.hpp"

#include <algorithm>
#include <climits>
#include <filesystem>
#include <utility>

#include "measure/dependencies.hpp"
#include "platform/machine.hpp"
#include "protocol/child_variables.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

bool is_virtual_path(const std::string& path) {
  return any_glob_matches({"/proc/*", "/sys/*", "/dev/*"}, path) && !path.starts_with("/dev/shm/");
}

/// Returns the libraries of a program or library that are not the system's.
Names list_user_libraries(const std::string& path) {
  Names paths;
  if (is_system_path(path) || !is_code_file(path)) return paths;
  for (const Library& library : list_libraries_needed(path, {})) {
    if (!library.path.empty() && !is_system_path(library.path)) paths.push_back(fs::absolute(library.path));
  }
  return paths;
}

}  // namespace

InputScanner::InputScanner(Names excluded_paths, const Redactor& redactor)
    : excluded_paths_(std::move(excluded_paths)), redactor_(redactor), started_ms_(get_epoch_ms()) {
  excluded_paths_.push_back(fs::current_path());
}

InputReference InputScanner::make_reference(InputFile input, const std::string& directory, const Build& build,
                                            bool accepts_directory) const {
  std::error_code absent;
  fs::path path = fs::path(directory) / input.path;
  // A plugin that opens the text itself starts from the working directory.
  if (!fs::exists(path, absent) && fs::is_regular_file(input.path, absent)) path = fs::absolute(input.path);
  path = path.lexically_normal();
  input.path = redactor_(input.path);
  InputReference reference{std::move(input), path};

  const fs::file_type type = fs::status(path, absent).type();
  const bool is_directory = type == fs::file_type::directory && accepts_directory;
  if ((type != fs::file_type::regular && !is_directory) || is_virtual_path(path)) return reference;
  // `/home` or `/` is more likely a URL's path, and a directory around the project holds the new build too.
  const bool is_top_level = (path / "").parent_path().parent_path() == "/";
  const auto is_inside = [&path](const std::string& other) { return is_within(other, path); };
  reference.is_tracked =
      std::ranges::none_of(excluded_paths_, is_inside) &&
      !(is_directory && (is_top_level || is_system_path(path) || is_inside(directory) || is_inside(build.source_path)));
  return reference;
}

void InputScanner::add_words(const std::string& setting, const std::string& text, const std::string& directory,
                             const Build& build, std::vector<InputReference>& references) const {
  const Names words = split_path_words(text);
  for (std::string word : words) {
    if (names_declared_file(word, words, build)) continue;
    // A pattern stands for the directory that it searches.
    if (const std::size_t star = word.find('*'); star != std::string::npos) word.erase(word.rfind('/', star) + 1);
    // A bare word, such as `test` or `build`, is more likely a subcommand than the directory of that name.
    const bool accepts_directory = word.find('/') != std::string::npos;
    if (!word.empty())
      references.push_back(
          make_reference({InputFile::Source::argument, setting, word}, directory, build, accepts_directory));
  }
}

void InputScanner::add_value(Param& param, Value& value, const Build& build,
                             std::vector<InputReference>& references) const {
  for (Value& item : value.items) add_value(param, item, build, references);
  const std::string& text = value.text;
  if (!value.is_scalar() || text.empty() || names_declared_file(text, {}, build)) return;
  if (text.size() < PATH_MAX && text.find('\0') == std::string::npos) {
    InputReference reference =
        make_reference({InputFile::Source::parameter, param.name, text}, param.directory, build, true);
    reference.param = &param;
    reference.value = &value;
    references.push_back(std::move(reference));
    if (references.back().is_tracked) return;
  }
  if (value.kind == Value::Kind::text) add_words(param.name, text, param.directory, build, references);
}

std::vector<InputReference> InputScanner::list_named(Job& job, const Build& build) const {
  std::vector<InputReference> references;
  for (Param& param : job.params) add_value(param, param.value, build, references);
  for (const LaunchVariable& variable : build.launch.env) {
    // What these locate is archived, or is reported by the process.
    if (!contains({"PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "HOME", "TMPDIR", protocol::directory_variable,
                   protocol::revision_variable},
                  variable.name))
      add_words(variable.name, variable.value.spelling(), fs::current_path(), build, references);
  }
  return references;
}

std::vector<InputReference> InputScanner::take_used(Result& result, const Names& named_paths) {
  std::vector<InputReference> references;
  const auto add_path = [&](const std::string& path) {
    InputReference reference = make_reference({InputFile::Source::process, "", path}, "/", {}, false);
    if (reference.is_tracked) references.push_back(std::move(reference));
  };
  for (const std::string& path : std::exchange(result.metadata.dependencies, {})) {
    const auto contains_path = [&](const std::string& named) { return is_within(path, named); };
    if (!is_code_file(path) && std::ranges::any_of(named_paths, contains_path)) continue;
    add_path(path);
    if (!libraries_.contains(path)) libraries_[path] = list_user_libraries(path);
    for (const std::string& library : libraries_[path]) add_path(library);
  }
  return references;
}

const FileTree& InputScanner::get_tree(const std::string& path) {
  // A program that the scenario rebuilds is read again. Data that it appends to would be read after every round.
  const std::pair key{path, is_code_file(path) ? get_modification_ms(path) : 0};
  const auto known = trees_.find(key);
  return known != trees_.end() ? known->second : trees_[key] = read_file_tree(path);
}

bool InputScanner::is_output(const std::string& path) const {
  const std::int64_t modified_ms = get_modification_ms(path);
  return modified_ms > started_ms_ && modified_ms <= get_epoch_ms() && !is_code_file(path);
}

Names list_tracked_paths(const std::vector<InputReference>& references) {
  Names paths;
  for (const InputReference& reference : references) {
    if (reference.is_tracked) paths.push_back(reference.path);
  }
  return paths;
}

std::string get_input_directory(const std::string& digest) {
  return "inputs/" + digest.substr(0, 32);
}

std::string get_base_name(const std::string& path) {
  return (fs::path(path).lexically_normal() / "").parent_path().filename();
}

bool is_same_input(const InputFile& first, const InputFile& second) {
  return first.source == second.source && first.setting == second.setting && first.path == second.path;
}

}  // namespace host
