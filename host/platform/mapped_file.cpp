#include "platform/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <system_error>

#include "platform/process.hpp"

namespace host {

MappedFile::MappedFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  const auto size_bytes = static_cast<std::size_t>(status.st_size);
  if (size_bytes == 0) return;
  const void* address = mmap(nullptr, size_bytes, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map " + path);
  content_ = {static_cast<const char*>(address), size_bytes};
}

MappedFile::~MappedFile() {
  if (!content_.empty()) munmap(const_cast<char*>(content_.data()), content_.size());
}

}  // namespace host
