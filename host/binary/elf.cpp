#include "binary/elf.hpp"

#include <link.h>

#include <algorithm>
#include <cstring>

#include "binary/elf_tables.hpp"
#include "binary/libraries.hpp"
#include "platform/files.hpp"

namespace host {
namespace {

using FileHeader = ElfW(Ehdr);
using SegmentHeader = ElfW(Phdr);
using SectionHeader = ElfW(Shdr);

bool is_native(const FileHeader& header) {
  static const FileHeader own = read_elf_table<FileHeader>(read_file("/proc/self/exe", 0), 0, sizeof header).at(0);
  return header.e_machine == own.e_machine && header.e_ident[EI_CLASS] == own.e_ident[EI_CLASS] &&
         header.e_ident[EI_DATA] == own.e_ident[EI_DATA];
}

void read_segments(std::string_view content, const FileHeader& header, ElfInfo& info) {
  const auto segments = read_elf_table<SegmentHeader>(content, header.e_phoff, header.e_phnum * sizeof(SegmentHeader));
  std::vector<ElfW(Dyn)> entries;
  for (const SegmentHeader& segment : segments) {
    if (segment.p_type == PT_INTERP) info.is_program = true;
    if (segment.p_type == PT_TLS) info.tls_bytes = segment.p_memsz + segment.p_align;
    if (segment.p_type == PT_DYNAMIC) entries = read_elf_table<ElfW(Dyn)>(content, segment.p_offset, segment.p_filesz);
  }
  std::string_view strings;
  for (const auto& entry : entries) {
    if (entry.d_tag != DT_STRTAB) continue;
    for (const SegmentHeader& segment : segments) {
      const std::uint64_t offset = entry.d_un.d_ptr - segment.p_vaddr;
      if (segment.p_type == PT_LOAD && offset < segment.p_filesz)
        strings = slice_bytes(content, segment.p_offset + offset);
    }
  }
  bool is_executable = header.e_type == ET_EXEC;
  for (const auto& entry : entries) {
    if (entry.d_tag == DT_NEEDED) info.needed.push_back(read_elf_string(strings, entry.d_un.d_val));
    if (entry.d_tag == DT_RPATH) info.has_rpath = true;
    if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE) != 0) is_executable = true;
  }
  info.is_static_program = is_executable && !info.is_program;
}

void read_sections(std::string_view content, const FileHeader& header, ElfInfo& info) {
  const auto sections = read_elf_table<SectionHeader>(content, header.e_shoff, header.e_shnum * sizeof(SectionHeader));
  const auto get_section = [&](std::size_t index) {
    return index < sections.size() ? slice_bytes(content, sections[index].sh_offset, sections[index].sh_size) : "";
  };
  for (const SectionHeader& section : sections) {
    if (read_elf_string(get_section(header.e_shstrndx), section.sh_name) == ".rodata")
      info.read_only_data = slice_bytes(content, section.sh_offset, section.sh_size);
    if (section.sh_type != SHT_DYNSYM) continue;
    for (const auto& symbol : read_elf_table<ElfW(Sym)>(content, section.sh_offset, section.sh_size)) {
      const std::string_view name = read_elf_string(get_section(section.sh_link), symbol.st_name);
      if (name == "malloc" && symbol.st_shndx != SHN_UNDEF) info.exports_malloc = true;
      if (name == "bench_plugin_entry" && symbol.st_shndx != SHN_UNDEF) info.exports_plugin_entry = true;
      if (name == "dlopen" && symbol.st_shndx == SHN_UNDEF) info.imports_dlopen = true;
    }
  }
}

}  // namespace

ElfInfo parse_elf(std::string_view content) {
  ElfInfo info;
  const auto headers = read_elf_table<FileHeader>(content, 0, sizeof(FileHeader));
  if (!is_elf(content) || headers.empty() || !is_native(headers.front())) return info;
  read_segments(content, headers.front(), info);
  read_sections(content, headers.front(), info);
  return info;
}

}  // namespace host
