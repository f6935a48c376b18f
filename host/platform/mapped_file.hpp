#pragma once

#include <string>
#include <string_view>

namespace host {

/// A read-only mapping of a regular file, for files that are too large to copy or are read only in part.
class MappedFile {
 public:
  /// Throws std::system_error, with `path` in the message.
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view get_content() const { return content_; }

 private:
  std::string_view content_;
};

}  // namespace host
