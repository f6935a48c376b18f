// Any bytes, as the replies of CMake and CTest: the model, a target, the cache and the tests, with a line for each.
// They are refused with an error of ours, or give targets.

#include <unistd.h>

#include <sstream>

#include "builder/cmake_replies.hpp"
#include "harness.hpp"
#include "model/error.hpp"
#include "platform/files.hpp"

using namespace host;
namespace fs = std::filesystem;

namespace {

struct BuildDirectory {
  BuildDirectory() {
    write_file(replies / "index-1.json",
               R"({"reply": {"codemodel-v2": {"jsonFile": "model"}, "cache-v2": {"jsonFile": "cache"}}})");
    write_file(path / "ctest", "#!/bin/sh\nexec /bin/cat \"$2/.cmake/api/v1/reply/tests\"\n");
    fs::permissions(path / "ctest", fs::perms::owner_all);
    setenv("PATH", path.c_str(), 1);
  }
  BuildDirectory(const BuildDirectory&) = delete;
  BuildDirectory& operator=(const BuildDirectory&) = delete;
  ~BuildDirectory() {
    std::error_code ignored_error;
    fs::remove_all(path, ignored_error);
  }

  fs::path path = fs::temp_directory_path() / ("fuzz-cmake-" + std::to_string(getpid()));
  fs::path replies = path / ".cmake/api/v1/reply";
};

}  // namespace

void fuzz(std::string_view input) {
  static const BuildDirectory directory;
  std::istringstream lines{std::string(input)};
  for (const char* name : {"model", "target", "cache", "tests"}) {
    std::string line;
    std::getline(lines, line);
    write_file(directory.replies / name, line);
  }
  try {
    (void)list_disabled_options(directory.path);
    for (const BuildTarget& target : read_cmake_targets(directory.path)) require(target.path.is_absolute());
  } catch (const InputError&) {
    return;
  }
}
