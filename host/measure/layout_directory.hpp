#pragma once

#include "measure/snapshot.hpp"

namespace host {

/// A temporary directory within a snapshot, with one layout of its plugin and of its movable libraries.
class LayoutDirectory {
 public:
  LayoutDirectory(const Workspace& workspace, const Snapshot& snapshot, std::uint32_t layout);
  LayoutDirectory(const LayoutDirectory&) = delete;
  LayoutDirectory& operator=(const LayoutDirectory&) = delete;
  ~LayoutDirectory();

  [[nodiscard]] const std::string& get_path() const { return path_; }
  [[nodiscard]] std::uint64_t get_size_bytes() const { return size_bytes_; }

  /// Returns the addresses of the blocks of the build's file `name`; null if it is not movable.
  [[nodiscard]] const std::vector<std::uint64_t>* find_block_addresses(const std::string& name) const;

 private:
  std::string path_;
  std::uint64_t size_bytes_ = 0;
  std::map<std::string, std::vector<std::uint64_t>> block_addresses_;
};

}  // namespace host
