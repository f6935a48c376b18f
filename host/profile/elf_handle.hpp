#pragma once

#include <memory>
#include <string>

#include "platform/process.hpp"

struct Elf;

namespace host {

/// An ELF file that libelf has open.
class ElfHandle {
 public:
  explicit ElfHandle(const std::string& path);
  ElfHandle(const ElfHandle&) = delete;
  ElfHandle& operator=(const ElfHandle&) = delete;
  ~ElfHandle();

  /// Returns null if the file is missing or is no ELF file.
  [[nodiscard]] Elf* get() const { return elf_; }

  /// Returns the path at which a distribution installs this file's symbols; empty if it has no build ID.
  [[nodiscard]] std::string get_debug_file_path() const;

 private:
  Descriptor descriptor_;
  Elf* elf_ = nullptr;
};

}  // namespace host
