#include "platform/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/sha.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "model/error.hpp"
#include "platform/file_roles.hpp"
#include "platform/process.hpp"

namespace host {

namespace fs = std::filesystem;

std::string read_to_end(int descriptor, std::size_t limit_bytes) {
  std::string content;
  std::array<char, 65536> buffer;
  if (struct stat file{}; fstat(descriptor, &file) == 0) {
    // Unused capacity is never paged in, whereas growing the string would copy it.
    const bool fills_limit = !S_ISREG(file.st_mode) && limit_bytes != any_size;
    content.reserve(fills_limit ? limit_bytes + buffer.size()
                                : std::min(static_cast<std::size_t>(file.st_size), limit_bytes));
  }
  for (ssize_t count = 0;
       content.size() <= limit_bytes && (count = read(descriptor, buffer.data(), buffer.size())) != 0;) {
    if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category());
    if (count > 0) content.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return content;
}

std::string read_file(const std::string& path, std::size_t limit_bytes) {
  try {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.get() < 0) throw std::system_error(errno, std::generic_category());
    return read_to_end(file.get(), limit_bytes);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot read " + path);
  }
}

std::string read_input(const std::string& path, std::size_t limit_bytes) {
  register_input(path);
  try {
    std::error_code size_error;
    if (fs::file_size(path, size_error) <= limit_bytes || size_error) {
      std::string content = read_file(path, limit_bytes);
      if (content.size() <= limit_bytes) return content;
    }
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
  throw InputError(fmt::format("{} is larger than the limit of {} MiB", path, limit_bytes >> 20));
}

std::string compute_sha256_hex(std::string_view content) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(content.data()), content.size(), digest.data());
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::string get_programs_directory() {
  static const std::string directory = fs::read_symlink("/proc/self/exe").parent_path();
  return directory;
}

std::string get_installed_path(std::string_view relative) {
  return fs::path(get_programs_directory()).parent_path() / BENCH_PRIVATE_DIR / relative;
}

}  // namespace host
