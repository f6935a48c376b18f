#pragma once
// The sections and symbols of an x86-64 ELF file.

#include <elf.h>

#include <optional>

#include "binary/elf_tables.hpp"

namespace host {

/// A view of a file's content, which must outlive it. Its functions throw std::out_of_range if the file is damaged.
class ElfImage {
 public:
  /// Returns std::nullopt unless `content` is an x86-64 ELF file with a symbol table.
  [[nodiscard]] static std::optional<ElfImage> open(std::string_view content);

  [[nodiscard]] std::string_view get_content() const { return content_; }
  [[nodiscard]] const Elf64_Ehdr& get_header() const { return header_; }
  [[nodiscard]] const std::vector<Elf64_Shdr>& get_sections() const { return sections_; }
  [[nodiscard]] const std::vector<Elf64_Sym>& get_symbols() const { return symbols_; }

  [[nodiscard]] std::string_view get_name(const Elf64_Shdr& section) const;
  [[nodiscard]] std::string_view get_name(const Elf64_Sym& symbol) const;
  [[nodiscard]] std::string_view read_string(std::size_t table_index, std::uint64_t offset) const;

  template <class Entry>
  [[nodiscard]] std::vector<Entry> read_entries(const Elf64_Shdr& section) const {
    return read_elf_table<Entry>(content_, section.sh_offset, section.sh_size);
  }

  /// Each returns null if there is none. Thread-local sections have no address.
  [[nodiscard]] const Elf64_Sym* find_symbol(std::string_view name) const;
  [[nodiscard]] const Elf64_Shdr* find_section(std::uint64_t address) const;

  /// Returns the bytes from `address` to the end of its section; empty if the file does not store them.
  [[nodiscard]] std::string_view read_from(std::uint64_t address) const;

 private:
  ElfImage() = default;

  std::string_view content_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
  std::vector<Elf64_Sym> symbols_;
  std::size_t symbol_names_index_ = 0;
};

}  // namespace host
