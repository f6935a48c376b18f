#include "launch/command_line.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "launch/settings.hpp"
#include "launch/shell_script.hpp"
#include "launch/shell_syntax.hpp"

namespace launch {
namespace {

namespace fs = std::filesystem;

bool is_executable_file(const fs::path& path) {
  std::error_code ignored_error;
  return fs::is_regular_file(path, ignored_error) && access(path.c_str(), X_OK) == 0;
}

std::vector<std::string> read_arguments(const bench::Value& setting, const LaunchEnvironment& launch_environment) {
  if (launch_environment.uses_shell && !setting.is_list())
    return make_shell_command(setting.as<std::string>(), launch_environment.placeholder_values);
  std::vector<std::string> words;
  if (setting.is_list()) {
    for (const bench::Value word : setting) words.push_back(word.as<std::string>());
  } else {
    // A space within a placeholder's braces does not end the word.
    std::string line;
    for (const Segment& segment : split_placeholders(setting.as<std::string>()))
      line += segment.is_placeholder ? "{{" + segment.text + "}}" : segment.text;
    words = split_words(line);
  }
  for (std::string& word : words) word = expand_placeholders(word, launch_environment.placeholder_values);
  if (words.empty()) throw std::invalid_argument("names no program");
  return words;
}

std::string resolve_program(const std::string& program, const std::vector<fs::path>& directories,
                            const std::string& files) {
  const bool is_bare = program.find('/') == std::string::npos;
  if (is_bare && is_executable_file(fs::path(files) / program)) return fs::path(files) / program;
  for (const fs::path& directory : directories) {
    if (!is_bare && is_executable_file(directory / program)) return directory / program;
  }
  if (std::string path = is_bare ? find_on_path(program) : ""; !path.empty()) return path;
  throw std::invalid_argument("names the program " + program + ", which " +
                              (is_bare ? "is not on PATH" : "is missing or not executable"));
}

std::vector<std::string> build_environment(const StringMap& variables, bool is_archived) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = std::string_view(*entry).substr(0, std::string_view(*entry).find('='));
    if (variables.contains(name)) continue;
    // The audit module and the archived libraries serve only archived programs.
    if (!is_archived && name == "LD_AUDIT") continue;
    const char* user_path = std::getenv("BENCH_USER_LIBRARY_PATH");
    if (is_archived || name != "LD_LIBRARY_PATH" || user_path == nullptr) {
      environment.emplace_back(*entry);
    } else if (*user_path != '\0') {
      environment.push_back(std::string("LD_LIBRARY_PATH=") + user_path);
    }
  }
  for (const auto& [name, value] : variables) environment.push_back(name + "=" + value);
  return environment;
}

/// Reports the command to the host, which checks that a baseline still finds the programs and files that it had.
void log_command(const process::Command& command, const StringMap& variables) {
  const std::string log_path = process::get_environment_variable("BENCH_DEPENDENCY_LOG");
  if (log_path.empty()) return;
  const std::string search_path =
      variables.contains("PATH") ? variables.at("PATH") : process::get_environment_variable("PATH");
  std::vector<std::string> fields{"command", command.working_directory, search_path + ":"};
  fields.insert(fields.end(), command.arguments.begin(), command.arguments.end());
  std::string record;
  for (const std::string& field : fields) {
    if (!field.empty()) record += field + '\0';
  }
  std::ofstream log(log_path, std::ios::app);
  if (!(log << record + '\0' << std::flush)) throw std::runtime_error("cannot write " + log_path);
}

}  // namespace

std::string find_on_path(const std::string& name) {
  std::istringstream directories(process::get_environment_variable("PATH"));
  for (std::string directory; std::getline(directories, directory, ':');) {
    if (is_executable_file(fs::path(directory) / name)) return fs::absolute(fs::path(directory) / name);
  }
  return "";
}

CommandLine read_command(const bench::Value& setting, const LaunchEnvironment& launch_environment) {
  return attribute_errors(setting, [&] {
    const std::string& files = launch_environment.placeholder_values.at("files");
    CommandLine line{{read_arguments(setting, launch_environment), launch_environment.working_directory, "/dev/null"}};
    process::Command& command = line.command;
    if (std::ranges::any_of(command.arguments, [](auto& word) { return word.find('\0') != std::string::npos; }))
      throw std::invalid_argument("has the character U+0000 in an argument, which exec does not allow");
    if (command.working_directory.empty()) command.working_directory = setting.directory();
    command.arguments.front() =
        resolve_program(command.arguments.front(), {command.working_directory, setting.directory()}, files);
    line.is_archived = std::ranges::any_of(
        command.arguments, [&](const std::string& word) { return word.find(files) != std::string::npos; });
    command.environment = build_environment(launch_environment.variables, line.is_archived);
    log_command(command, launch_environment.variables);
    return line;
  });
}

}  // namespace launch
