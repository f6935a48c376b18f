#include "binary/elf_image.hpp"

namespace host {

std::optional<ElfImage> ElfImage::open(std::string_view content) {
  if (!content.starts_with(ELFMAG) || content.size() < sizeof(Elf64_Ehdr)) return std::nullopt;
  ElfImage image;
  image.content_ = content;
  const Elf64_Ehdr& header = image.header_ = read_elf_value<Elf64_Ehdr>(content, 0);
  if (header.e_machine != EM_X86_64 || header.e_ident[EI_CLASS] != ELFCLASS64) return std::nullopt;
  image.sections_ = read_elf_table<Elf64_Shdr>(content, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  const auto table = std::ranges::find(image.sections_, std::uint32_t{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == image.sections_.end()) return std::nullopt;
  image.symbols_ = image.read_entries<Elf64_Sym>(*table);
  image.symbol_names_index_ = table->sh_link;
  return image;
}

std::string_view ElfImage::read_string(std::size_t table_index, std::uint64_t offset) const {
  const Elf64_Shdr& table = sections_.at(table_index);
  return read_elf_string(slice_bytes(content_, table.sh_offset, table.sh_size), offset);
}

std::string_view ElfImage::get_name(const Elf64_Shdr& section) const {
  return read_string(header_.e_shstrndx, section.sh_name);
}

std::string_view ElfImage::get_name(const Elf64_Sym& symbol) const {
  return read_string(symbol_names_index_, symbol.st_name);
}

const Elf64_Sym* ElfImage::find_symbol(std::string_view name) const {
  const auto found = std::ranges::find(symbols_, name, [this](const Elf64_Sym& each) { return get_name(each); });
  return found != symbols_.end() ? &*found : nullptr;
}

const Elf64_Shdr* ElfImage::find_section(std::uint64_t address) const {
  const auto found = std::ranges::find_if(sections_, [address](const Elf64_Shdr& section) {
    return (section.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC && address - section.sh_addr < section.sh_size;
  });
  return found != sections_.end() ? &*found : nullptr;
}

std::string_view ElfImage::read_from(std::uint64_t address) const {
  const Elf64_Shdr* section = find_section(address);
  if (section == nullptr || section->sh_type == SHT_NOBITS) return {};
  return slice_bytes(slice_bytes(content_, section->sh_offset, section->sh_size), address - section->sh_addr);
}

}  // namespace host
