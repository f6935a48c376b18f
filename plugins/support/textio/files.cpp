#include "textio/files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>

#include "validation/utf8.hpp"

namespace textio {
namespace {

class InputFile {
 public:
  InputFile(const std::string& path, std::size_t max_size_mib) : path_(path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) throw_read_error(std::strerror(errno));
    if (!S_ISREG(status.st_mode))
      throw_read_error(S_ISDIR(status.st_mode) ? "it is a directory" : "it is a pipe or a device, and must be a file");
    remaining_bytes_ = static_cast<std::size_t>(status.st_size);
    if (remaining_bytes_ > max_size_mib << 20)
      throw_read_error("it is larger than the limit of " + std::to_string(max_size_mib) + " MiB");
    file_.reset(std::fopen(path.c_str(), "rbe"));
    if (!file_) throw_read_error(std::strerror(errno));
  }

  /// Appends up to `max_bytes`. Returns false at end of file.
  bool append_to(std::string& bytes, std::size_t max_bytes = SIZE_MAX) {
    const std::size_t start = bytes.size();
    bytes.resize(start + std::min(max_bytes, remaining_bytes_));
    const std::size_t count = std::fread(bytes.data() + start, 1, bytes.size() - start, file_.get());
    if (std::ferror(file_.get()) != 0) throw_read_error(std::strerror(errno));
    bytes.resize(start + count);
    remaining_bytes_ -= count;
    return count != 0;
  }

 private:
  struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  [[noreturn]] void throw_read_error(const std::string& reason) const {
    throw InvalidInput("cannot read " + path_ + ": " + reason);
  }

  const std::string& path_;
  std::unique_ptr<std::FILE, FileCloser> file_;
  std::size_t remaining_bytes_ = 0;
};

/// Removes the first line and its terminator from `rest`, and returns the line.
std::string_view take_line(std::string_view& rest) {
  const auto* end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(rest.begin(), end);
  rest.remove_prefix(line.size());
  rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
  return line;
}

}  // namespace

std::string read_text(const std::string& path, std::size_t max_size_mib) {
  std::string text;
  InputFile(path, max_size_mib).append_to(text);
  if (!validation::is_utf8_text(text)) {
    for_each_line(path, [](std::string_view, std::size_t) {}, max_size_mib);  // Throws with the line number.
    throw InvalidInput(path + " changed while it was read");
  }
  text.erase(0, text.size() - validation::strip_byte_order_mark(text).size());
  return text;
}

void for_each_line(const std::string& path, const std::function<void(std::string_view, std::size_t)>& callback,
                   std::size_t max_size_mib) {
  constexpr std::size_t chunk_bytes = 256 << 10;
  InputFile file(path, max_size_mib);
  std::string pending;
  std::size_t line_number = 1;
  try {
    for (bool has_more = true; has_more;) {
      has_more = file.append_to(pending, std::max(chunk_bytes, pending.size()));
      std::string_view rest = pending;
      while (!rest.empty()) {
        std::string_view next_lines = rest;
        std::string_view line = take_line(next_lines);
        if (line.size() > max_line_mib << 20)
          throw std::invalid_argument("the line is longer than the limit of " + std::to_string(max_line_mib) + " MiB");
        if (next_lines.empty() && has_more) break;  // The line or its CRLF may continue in the next chunk.
        if (!validation::is_utf8_text(line))
          throw std::invalid_argument("this is not UTF-8 text; save it so, not as UTF-16 or Latin-1");
        line = validation::strip_byte_order_mark(line);  // Concatenated files have one each.
        line = line.substr(0, line.find_last_not_of(" \t") + 1);
        if (!line.empty()) callback(line, line_number);
        rest = next_lines;
        ++line_number;
      }
      pending.erase(0, pending.size() - rest.size());
    }
  } catch (const std::invalid_argument& error) {
    throw InvalidInput(path + ":" + std::to_string(line_number) + ": " + error.what());
  }
}

}  // namespace textio
