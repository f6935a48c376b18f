#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "platform/files.hpp"

namespace host::cli {
namespace {

namespace fs = std::filesystem;

/// `name` becomes a CMake project, a file name and a part of scenario names.
bool is_valid_project_name(const std::string& name) {
  const auto is_valid_character = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !name.empty() && name.front() != '-' && std::ranges::all_of(name, is_valid_character);
}

int execute_new(const Invocation& invocation) {
  fs::path directory = fs::path(invocation.operands.front()).lexically_normal();
  if (!directory.has_filename()) directory = directory.parent_path();
  const std::string name = directory.filename();
  if (!is_valid_project_name(name))
    throw InputError(fmt::format("the name \"{}\" must consist of letters, digits, - and _", name));
  if (fs::exists(directory) && !(fs::is_directory(directory) && fs::is_empty(directory)))
    throw InputError(directory.string() + " exists already; choose another name");
  require_writable(directory / "CMakeLists.txt");

  const fs::path starter = get_installed_path("starter");
  std::string prefix = starter.parent_path().parent_path().parent_path();
  for (const std::string special : {"\\", "\"", "$"}) boost::replace_all(prefix, special, "\\" + special);
  for (const auto& entry : fs::recursive_directory_iterator(starter)) {
    if (!entry.is_regular_file()) continue;
    std::string content = read_file(entry.path());
    boost::replace_all(content, "@NAME@", name);
    boost::replace_all(content, "@PREFIX@", prefix);
    write_file(directory / entry.path().lexically_relative(starter).replace_extension(), content);
  }
  write_file(directory / "bench.schema.json", read_file(get_installed_path("config.schema.json")));
  print_output(fmt::format(R"(Wrote a plugin project to {0}. Next:

  cd {0}
  cmake -B build && cmake --build build
  bench-host run bench.yaml                    # record a baseline
  bench-host run bench.yaml --against latest   # after a change: did it get slower?
)",
                           quote_for_shell(directory.string())));
  return 0;
}

}  // namespace

Command make_new_command() {
  return {
      .name = "new",
      .operands = "NAME",
      .min_operands = 1,
      .max_operands = 1,
      .summary = "Write a plugin project, with a config and a CI workflow",
      .examples = {{"lookup", "Create the directory lookup/"}},
      .action = execute_new,
  };
}

}  // namespace host::cli
