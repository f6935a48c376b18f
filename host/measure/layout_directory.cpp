#include "measure/layout_directory.hpp"

#include <filesystem>
#include <fstream>

namespace host {

LayoutDirectory::LayoutDirectory(const Workspace& workspace, const Snapshot& snapshot, std::uint32_t layout)
    : path_(snapshot.directory + "/" + workspace.make_unique_name("layout")) {
  namespace fs = std::filesystem;
  for (const auto& [name, code] : snapshot.linkage.movable_files) {
    const std::string content = code->make_layout(block_addresses_[name] = code->place_blocks(layout));
    size_bytes_ += content.size();
    const fs::path path = fs::path(path_) / name;
    fs::create_directories(path.parent_path());
    if (!(std::ofstream(path, std::ios::binary) << content << std::flush))
      throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    fs::permissions(path, fs::perms::owner_all);
  }
  // Code may look for its files beside itself.
  fs::create_directory_symlink(snapshot.files_directory(),
                               fs::path(path_) / fs::path(snapshot.files_directory()).filename());
}

const std::vector<std::uint64_t>* LayoutDirectory::find_block_addresses(const std::string& name) const {
  const auto found = block_addresses_.find(name);
  return found != block_addresses_.end() ? &found->second : nullptr;
}

LayoutDirectory::~LayoutDirectory() {
  std::error_code ignored_error;
  std::filesystem::remove_all(path_, ignored_error);
}

}  // namespace host
