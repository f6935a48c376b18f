#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "platform/process.hpp"

namespace host {

/// A run's temporary directory: snapshots, fixtures and scratch directories. A separate process removes it once the
/// host and all workers have exited, so it is removed even if the host is killed.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { hold_.close(); }

  [[nodiscard]] const std::string& directory() const { return directory_; }
  /// The directory stays while any process has this descriptor open.
  [[nodiscard]] int hold() const { return hold_.get(); }

  /// Returns a file name that starts with `prefix` and was not returned before. All have one length, so that the
  /// environments of a round's variants have one size.
  [[nodiscard]] std::string make_unique_name(const std::string& prefix) const {
    return prefix + "-" + std::to_string(next_number_++);
  }

 private:
  std::string directory_;
  Descriptor hold_;
  std::optional<Child> guard_;
  mutable std::atomic<std::uint64_t> next_number_ = 1'000'000'000;
};

}  // namespace host
