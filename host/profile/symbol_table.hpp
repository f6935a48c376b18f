#pragma once
// The symbols and loaded bytes of an ELF file.

#include <vector>

#include "profile/elf_handle.hpp"

namespace host {

struct Symbol {
  std::uint64_t address = 0;
  std::uint64_t size_bytes = 0;
  std::string_view name;  ///< Mangled.
  int rank = 0;           ///< Of the aliases at an address, the lowest is kept.
  bool is_exported = false;
};

struct LoadedSection {
  std::uint64_t address = 0;
  std::uint64_t size_bytes = 0;
  std::string_view content;  ///< Empty if the file does not store it.
  bool is_linkage_table = false;
  bool is_writable = false;
};

/// A view of `file` and `debug_file`, which must outlive it. It leaves out whatever is damaged.
class SymbolTable {
 public:
  SymbolTable(const ElfHandle& file, const ElfHandle& debug_file);

  /// Each returns null if there is none. A slot of the global offset table has the name of its target.
  [[nodiscard]] const Symbol* find_symbol(std::uint64_t address) const;
  [[nodiscard]] const Symbol* find_symbol_by_name(std::string_view name) const;
  [[nodiscard]] const LoadedSection* find_section(std::uint64_t address) const;

  /// Returns at most `size_bytes` from `address`.
  [[nodiscard]] std::string_view read_bytes(std::uint64_t address, std::uint64_t size_bytes) const;

  /// Returns false if the file is stripped, so that only its exported functions have names.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  [[nodiscard]] bool is_x86_64() const { return is_x86_64_; }
  [[nodiscard]] bool has_fixed_addresses() const { return has_fixed_addresses_; }

 private:
  void read_sections(Elf* elf, bool is_debug_file);

  std::vector<Symbol> symbols_;
  std::vector<LoadedSection> sections_;
  bool is_complete_ = false;
  bool is_x86_64_ = false;
  bool has_fixed_addresses_ = false;
};

}  // namespace host
