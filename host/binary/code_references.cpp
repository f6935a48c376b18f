#include "binary/code_references.hpp"

#include <cstddef>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

namespace host {
namespace {

constexpr std::uint8_t rel32_bytes = 4;
constexpr std::uint8_t address_bytes = 8;

/// Returns true if the bytes before a 32-bit field make it relative to the instruction pointer. The linker may have
/// rewritten the instruction that a relocation was made for.
bool follows_relative_opcode(std::string_view content, std::uint64_t field_offset) {
  const auto last = read_elf_value<std::uint8_t>(content, field_offset - 1);
  const auto previous = read_elf_value<std::uint8_t>(content, field_offset - 2);
  const bool is_rip_operand = (last & 0xC7) == 0x05;
  const bool is_call_or_jump = last == 0xE8 || last == 0xE9;
  const bool is_conditional_jump = previous == 0x0F && (last & 0xF0) == 0x80;
  return is_rip_operand || is_call_or_jump || is_conditional_jump;
}

class CodeMapper {
 public:
  explicit CodeMapper(const ElfImage& image)
      : image_(image), content_(image.get_content()), sections_(image.get_sections()) {}

  std::optional<CodeMap> map() {
    if (!find_regions()) return std::nullopt;
    bool has_code_relocations = false;
    // Code comes first, because its references tell where jump tables begin.
    for (const bool is_code_pass : {true, false}) {
      for (const Elf64_Shdr& section : sections_) {
        if (section.sh_type != SHT_RELA || (section.sh_flags & SHF_ALLOC) != 0) continue;
        const Elf64_Shdr& target = sections_.at(section.sh_info);
        if ((target.sh_flags & SHF_ALLOC) == 0 || image_.get_name(target) == ".eh_frame") continue;
        if (((target.sh_flags & SHF_EXECINSTR) != 0) != is_code_pass) continue;
        has_code_relocations = has_code_relocations || section.sh_info == text_index_;
        for (const Elf64_Rela& relocation : image_.read_entries<Elf64_Rela>(section)) {
          if (!add_relocation(target, relocation)) return std::nullopt;
        }
      }
    }
    for (const Elf64_Shdr& section : sections_) {
      if (image_.get_name(section) == ".eh_frame_hdr" && !add_unwind_table(section)) return std::nullopt;
      add_dynamic_references(section);
    }
    add_absolute(offsetof(Elf64_Ehdr, e_entry), address_bytes, fixed_region);
    for (const auto& [offset, reference] : references_) map_.references.push_back(reference);
    return has_code_relocations ? std::optional(std::move(map_)) : std::nullopt;
  }

 private:
  bool find_regions() {
    const Elf64_Sym* marker = image_.find_symbol("bench_sorted_code");
    if (marker == nullptr) return false;
    text_index_ = marker->st_shndx;
    const Elf64_Shdr& text = sections_.at(text_index_);
    if (slice_bytes(content_, text.sh_offset, text.sh_size).size() != text.sh_size) return false;
    const std::vector<Function> functions = decode_functions(image_, text);
    map_ = {text.sh_addr, text.sh_offset, text.sh_size, text.sh_addralign, find_code_blocks(image_, text, functions)};
    for (const Function& function : functions) {
      for (const RelativeOperand& operand : function.operands) {
        const Region location = find_region(function.address);
        const Region target = find_region(operand.target);
        if (target == fixed_region || !function.is_decoded || operand.field_bytes != rel32_bytes) continue;
        add_reference({operand.field_address - text.sh_addr + text.sh_offset, rel32_bytes, location, location, target});
      }
    }
    return !map_.blocks.empty();
  }

  [[nodiscard]] Region find_region(std::uint64_t address) const {
    const CodeBlock* block = find_containing(map_.blocks, address);
    return block != nullptr ? static_cast<Region>(block - map_.blocks.data()) : fixed_region;
  }

  void add_reference(const CodeReference& reference) {
    (void)content_.at(reference.file_offset + reference.size_bytes - 1);
    if (reference.base != reference.target) references_.try_emplace(reference.file_offset, reference);
  }

  void add_absolute(std::uint64_t offset, std::uint8_t size_bytes, Region location) {
    const std::uint64_t address = size_bytes == address_bytes ? read_elf_value<std::uint64_t>(content_, offset)
                                                              : read_elf_value<std::uint32_t>(content_, offset);
    add_reference({offset, size_bytes, location, fixed_region, find_region(address)});
  }

  void add_relative_operand(std::uint64_t offset, std::uint64_t address) {
    const std::uint64_t target = address + rel32_bytes + read_elf_value<std::int32_t>(content_, offset);
    if (find_region(target) == fixed_region) referenced_data_.insert(target);
    add_reference({offset, rel32_bytes, find_region(address), find_region(address), find_region(target)});
  }

  /// An entry of a jump table is relative to the table's start, which code refers to. Others are relative to
  /// themselves.
  void add_relative_data(std::uint64_t offset, std::uint64_t address) {
    const bool continues_table = table_start_ && address == table_end_;
    table_start_ = referenced_data_.contains(address) ? std::optional(address)
                   : continues_table                  ? table_start_
                                                      : std::nullopt;
    table_end_ = address + rel32_bytes;
    const std::uint64_t target = table_start_.value_or(address) + read_elf_value<std::int32_t>(content_, offset);
    add_reference({offset, rel32_bytes, fixed_region, fixed_region, find_region(target)});
  }

  /// Returns false for a relocation whose effect is unknown.
  bool add_relocation(const Elf64_Shdr& section, const Elf64_Rela& relocation) {
    const std::uint64_t address = relocation.r_offset;
    const std::uint64_t offset = address - section.sh_addr + section.sh_offset;
    const bool is_code = (section.sh_flags & SHF_EXECINSTR) != 0;
    const bool names_code = image_.get_symbols().at(ELF64_R_SYM(relocation.r_info)).st_shndx == text_index_;
    switch (ELF64_R_TYPE(relocation.r_info)) {
      case R_X86_64_NONE:
      case R_X86_64_TPOFF32:
      case R_X86_64_DTPOFF32:
      case R_X86_64_DTPOFF64:
      case R_X86_64_TLSDESC_CALL:
      case R_X86_64_SIZE32:
      case R_X86_64_SIZE64: return true;
      case R_X86_64_64:
        if (names_code) add_absolute(offset, address_bytes, find_region(address));
        return true;
      case R_X86_64_32:
      case R_X86_64_32S:
        if (names_code) add_absolute(offset, rel32_bytes, find_region(address));
        return true;
      case R_X86_64_PC32:
      case R_X86_64_GOTPC32:
        if (is_code) add_relative_operand(offset, address);
        if (!is_code && names_code) add_relative_data(offset, address);
        return true;
      case R_X86_64_TLSGD:
        // The linker may have replaced the call that follows with `add offset(%rip), %rax`.
        if (slice_bytes(content_, offset + 5, 3) == "\x48\x03\x05") add_relative_operand(offset + 8, address + 8);
        break;
      case R_X86_64_GOTPCRELX:
        // lld turns `jmp *slot(%rip)` into `jmp target; nop`, whose operand starts one byte earlier.
        if (read_elf_value<std::uint8_t>(content_, offset - 2) != 0xE9) break;
        add_relative_operand(offset - 1, address - 1);
        return true;
      case R_X86_64_PLT32:
      case R_X86_64_GOTPCREL:
      case R_X86_64_REX_GOTPCRELX:
      case R_X86_64_GOTTPOFF:
      case R_X86_64_TLSLD:
      case R_X86_64_GOTPC32_TLSDESC: break;
      default: return false;
    }
    if (is_code && follows_relative_opcode(content_, offset)) add_relative_operand(offset, address);
    return is_code || !names_code;
  }

  /// Adds the addresses that the run-time linker reads, and those that the linker has put into the GOT.
  void add_dynamic_references(const Elf64_Shdr& section) {
    const auto for_each_entry = [&]<class Entry>(Entry /*type*/, auto visit) {
      std::uint64_t offset = section.sh_offset;
      for (const Entry& entry : image_.read_entries<Entry>(section))
        visit(entry, std::exchange(offset, offset + sizeof entry));
    };
    if (section.sh_type == SHT_DYNSYM) {
      for_each_entry(Elf64_Sym{}, [&](const Elf64_Sym& symbol, std::uint64_t offset) {
        if (symbol.st_shndx == text_index_)
          add_absolute(offset + offsetof(Elf64_Sym, st_value), address_bytes, fixed_region);
      });
    } else if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC) != 0) {
      for_each_entry(Elf64_Rela{}, [&](const Elf64_Rela& relocation, std::uint64_t offset) {
        const auto type = ELF64_R_TYPE(relocation.r_info);
        add_absolute(offset + offsetof(Elf64_Rela, r_offset), address_bytes, fixed_region);
        if (type == R_X86_64_RELATIVE || type == R_X86_64_IRELATIVE)
          add_absolute(offset + offsetof(Elf64_Rela, r_addend), address_bytes, fixed_region);
      });
    } else if (image_.get_name(section) == ".got") {
      for_each_entry(std::uint64_t{}, [&](std::uint64_t /*value*/, std::uint64_t offset) {
        add_absolute(offset, address_bytes, fixed_region);
      });
    }
  }

  // The linker edits .eh_frame after relocating it, so its entries are found through the search table.
  bool add_unwind_table(const Elf64_Shdr& section) {
    constexpr std::string_view usual_encodings = "\x01\x1B\x03\x3B";
    constexpr std::uint64_t count_offset = 8;
    constexpr std::uint64_t function_field_offset = 8;  // Within a frame description.
    if (slice_bytes(content_, section.sh_offset, usual_encodings.size()) != usual_encodings) return false;
    map_.unwind_entry_count = read_elf_value<std::uint32_t>(content_, section.sh_offset + count_offset);
    map_.unwind_table_offset = section.sh_offset + count_offset + sizeof map_.unwind_entry_count;
    for (std::uint64_t index = 0; index < map_.unwind_entry_count; ++index) {
      const std::uint64_t offset = map_.unwind_table_offset + index * sizeof(UnwindEntry);
      const auto entry = read_elf_value<UnwindEntry>(content_, offset);
      const Region region = find_region(section.sh_addr + entry.function);
      const std::uint64_t field = entry.description + function_field_offset;
      if (field + read_elf_value<std::int32_t>(content_, section.sh_offset + field) !=
          static_cast<std::uint64_t>(entry.function))
        return false;
      add_reference({offset, rel32_bytes, fixed_region, fixed_region, region});
      add_reference({section.sh_offset + field, rel32_bytes, fixed_region, fixed_region, region});
    }
    return true;
  }

  const ElfImage& image_;
  std::string_view content_;
  const std::vector<Elf64_Shdr>& sections_;
  std::size_t text_index_ = 0;
  CodeMap map_;
  std::map<std::uint64_t, CodeReference> references_;  // By file offset.
  std::set<std::uint64_t> referenced_data_;
  std::optional<std::uint64_t> table_start_;
  std::uint64_t table_end_ = 0;
};

}  // namespace

std::optional<CodeMap> map_code(std::string_view content) try {
  const auto image = ElfImage::open(content);
  return image ? CodeMapper(*image).map() : std::nullopt;
} catch (const std::out_of_range&) {
  return std::nullopt;
}

}  // namespace host
