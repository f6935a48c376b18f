#include "profile/symbol_table.hpp"

#include <gelf.h>

#include <climits>

#include "binary/functions.hpp"

namespace host {
namespace {

std::string_view read_table_string(Elf* elf, std::size_t table_index, std::size_t offset) {
  const char* text = elf_strptr(elf, table_index, offset);
  return text != nullptr ? text : "";
}

void read_symbols(Elf* elf, Elf_Scn* section, const GElf_Shdr& header, std::vector<Symbol>& symbols) {
  Elf_Data* data = elf_getdata(section, nullptr);
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_size == 0 || (type != STT_FUNC && type != STT_OBJECT)) continue;
    const std::string_view name = read_table_string(elf, header.sh_link, symbol.st_name);
    // A C library defines its public names as aliases of longer, reserved ones.
    const bool is_obsolete = name == "cfree" || name.find('@') != std::string_view::npos;
    const int rank = is_obsolete ? INT_MAX : static_cast<int>(name.size());
    if (!name.empty()) symbols.push_back({symbol.st_value, symbol.st_size, name, rank, header.sh_type == SHT_DYNSYM});
  }
}

void read_slot_names(Elf* elf, Elf_Scn* section, const GElf_Shdr& header, std::vector<Symbol>& symbols) {
  Elf_Scn* table = elf_getscn(elf, header.sh_link);
  GElf_Shdr table_header;
  if (gelf_getshdr(table, &table_header) == nullptr) return;
  Elf_Data* data = elf_getdata(section, nullptr);
  GElf_Rela relocation;
  for (int index = 0; gelf_getrela(data, index, &relocation) != nullptr; ++index) {
    const auto type = GELF_R_TYPE(relocation.r_info);
    GElf_Sym symbol;
    if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
        gelf_getsym(elf_getdata(table, nullptr), static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol) != nullptr)
      symbols.push_back(
          {relocation.r_offset, sizeof(std::uint64_t), read_table_string(elf, table_header.sh_link, symbol.st_name)});
  }
}

}  // namespace

SymbolTable::SymbolTable(const ElfHandle& file, const ElfHandle& debug_file) {
  GElf_Ehdr header;
  if (gelf_getehdr(file.get(), &header) == nullptr) return;
  is_x86_64_ = header.e_machine == EM_X86_64;
  has_fixed_addresses_ = header.e_type == ET_EXEC;
  read_sections(file.get(), false);
  if (!is_complete_ && debug_file.get() != nullptr) read_sections(debug_file.get(), true);
  std::ranges::stable_sort(
      symbols_, {}, [](const Symbol& symbol) { return std::tuple(symbol.address, !symbol.is_exported, symbol.rank); });
  symbols_.erase(std::ranges::unique(symbols_, {}, &Symbol::address).begin(), symbols_.end());
  std::ranges::stable_sort(sections_, {}, &LoadedSection::address);
}

void SymbolTable::read_sections(Elf* elf, bool is_debug_file) {
  std::size_t names_index = 0;
  std::size_t file_bytes = 0;
  const char* content = elf_rawfile(elf, &file_bytes);
  if (content == nullptr || elf_getshdrstrndx(elf, &names_index) != 0) return;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    is_complete_ = is_complete_ || header.sh_type == SHT_SYMTAB;
    if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) read_symbols(elf, section, header, symbols_);
    if (is_debug_file || (header.sh_flags & (SHF_ALLOC | SHF_TLS)) != SHF_ALLOC || header.sh_size == 0) continue;
    if (header.sh_type == SHT_RELA && is_x86_64_) read_slot_names(elf, section, header, symbols_);
    sections_.push_back(
        {header.sh_addr, header.sh_size,
         header.sh_type == SHT_NOBITS ? "" : slice_bytes({content, file_bytes}, header.sh_offset, header.sh_size),
         read_table_string(elf, names_index, header.sh_name).starts_with(".plt"), (header.sh_flags & SHF_WRITE) != 0});
  }
}

const Symbol* SymbolTable::find_symbol(std::uint64_t address) const {
  return find_containing(symbols_, address);
}

const Symbol* SymbolTable::find_symbol_by_name(std::string_view name) const {
  const auto found = std::ranges::find(symbols_, name, &Symbol::name);
  return found != symbols_.end() ? &*found : nullptr;
}

const LoadedSection* SymbolTable::find_section(std::uint64_t address) const {
  return find_containing(sections_, address);
}

std::string_view SymbolTable::read_bytes(std::uint64_t address, std::uint64_t size_bytes) const {
  const LoadedSection* section = find_section(address);
  return section != nullptr ? slice_bytes(section->content, address - section->address, size_bytes) : "";
}

}  // namespace host
