#pragma once
// The file that the parameter `cases` names.

#include <cstdint>
#include <string>

#include "launch/placeholders.hpp"
#include "textio/files.hpp"

namespace command {

struct Case {
  std::string name;  ///< Its `id` or `name`, or else its line number.
  std::string json;
  launch::StringMap fields;  ///< As `case.FIELD`: strings verbatim, other values as JSON.
};

/// A JSON Lines file. Cases are not kept in memory, because this process's memory would count towards a command's peak
/// memory.
class CaseFile {
 public:
  /// Validates every line. Throws textio::InvalidInput.
  explicit CaseFile(std::string path);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Returns a hash of the cases that ignores white space.
  [[nodiscard]] std::uint64_t get_digest() const { return digest_; }
  [[nodiscard]] Case read_case(std::size_t index) const;

 private:
  std::string path_;
  std::size_t size_ = 0;
  std::uint64_t digest_ = 0xcbf29ce484222325;  // FNV-1a, which is the same in every build.
};

}  // namespace command
