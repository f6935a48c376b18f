#include "measure/workspace.hpp"

#include <filesystem>

#include "platform/files.hpp"
#include "platform/machine.hpp"
#include "platform/temporary_directory.hpp"
#include "protocol/messages.hpp"

namespace host {

namespace fs = std::filesystem;

// The guard starts before the directory exists, so that a kill at any time cannot leak it.
Workspace::Workspace() : directory_(get_executable_temporary_directory() / ("bench-" + make_random_uuid().substr(24))) {
  DescriptorPair pipe = make_pipe();
  guard_.emplace(LaunchOptions{.argv = {get_installed_path("bench-worker"), "guard", directory_},
                               .descriptors = {{protocol::guard_descriptor, pipe.parent_end.get()}}});
  hold_ = std::move(pipe.child_end);
  try {
    fs::create_directory(directory_);
    fs::permissions(directory_, fs::perms::owner_all);
  } catch (const fs::filesystem_error&) {
    hold_.close();
    throw;
  }
}

}  // namespace host
