#include "platform/file_roles.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "model/error.hpp"
#include "platform/file_writing.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

struct FileRoles {
  std::set<std::string> inputs;
  std::set<std::string> outputs;
};

FileRoles& get_file_roles() {
  static FileRoles roles;
  return roles;
}

/// A file that does not exist yet, such as a new history, is compared by its resolved path.
void require_distinct(const std::string& input, const std::string& output) {
  std::error_code error;
  const bool is_same = fs::exists(output, error)
                           ? fs::is_regular_file(output, error) && fs::equivalent(input, output, error)
                           : !fs::exists(input, error) && resolve_symlinks(input) == resolve_symlinks(output);
  if (!is_same) return;
  throw InputError(fmt::format("the output {} would overwrite the input {}; name another output file", output, input));
}

}  // namespace

void register_input(const std::string& path) {
  for (const std::string& output : get_file_roles().outputs) require_distinct(path, output);
  get_file_roles().inputs.insert(path);
}

void register_output(const std::string& path) {
  for (const std::string& input : get_file_roles().inputs) require_distinct(input, path);
  get_file_roles().outputs.insert(path);
}

}  // namespace host
