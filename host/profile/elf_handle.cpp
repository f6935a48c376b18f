#include "profile/elf_handle.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

namespace host {

ElfHandle::ElfHandle(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  elf_version(EV_CURRENT);
  if (descriptor_.get() >= 0) elf_ = elf_begin(descriptor_.get(), ELF_C_READ_MMAP, nullptr);
  if (elf_ == nullptr || elf_kind(elf_) == ELF_K_ELF) return;
  elf_end(std::exchange(elf_, nullptr));
}

ElfHandle::~ElfHandle() {
  elf_end(elf_);
}

std::string ElfHandle::get_debug_file_path() const {
  const void* data = nullptr;
  const ssize_t size_bytes = elf_ != nullptr ? dwelf_elf_gnu_build_id(elf_, &data) : 0;
  if (size_bytes < 2) return "";
  const std::span bytes(static_cast<const unsigned char*>(data), static_cast<std::size_t>(size_bytes));
  return fmt::format("/usr/lib/debug/.build-id/{:02x}/{:02x}.debug", bytes.front(), fmt::join(bytes.subspan(1), ""));
}

}  // namespace host
