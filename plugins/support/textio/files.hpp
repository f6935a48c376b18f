#pragma once
// A user's text files: UTF-8, with or without a byte-order mark. Each process of a run reads them again, so a pipe or a
// device is rejected.

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace textio {

/// Input that cannot be used. The message names the location and the cause.
class InvalidInput : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

inline constexpr std::size_t max_document_mib = 64;
inline constexpr std::size_t max_line_file_mib = 256;
inline constexpr std::size_t max_line_mib = 16;

/// Returns the file's content without a byte-order mark. Throws InvalidInput.
[[nodiscard]] std::string read_text(const std::string& path, std::size_t max_size_mib = max_document_mib);

/// Calls `callback` for each line that is not blank, without trailing white space. Lines end with LF, CRLF or CR,
/// and count from 1. Throws InvalidInput; a std::invalid_argument from `callback` is converted, with the prefix
/// `path:line`.
void for_each_line(const std::string& path,
                   const std::function<void(std::string_view line, std::size_t line_number)>& callback,
                   std::size_t max_size_mib = max_line_file_mib);

}  // namespace textio
