#include "binary/movable_code.hpp"

#include <bit>
#include <cstring>
#include <numeric>
#include <random>

#include "binary/code_graph.hpp"
#include "model/run.hpp"

namespace host {
namespace {

constexpr std::uint64_t page_bytes = 4096;
constexpr std::uint64_t cache_line_bytes = 64;

std::uint64_t round_up_to_page(std::uint64_t value) {
  return (value + page_bytes - 1) / page_bytes * page_bytes;
}

template <class T>
void write_entries(std::string& file, std::uint64_t offset, const std::vector<T>& entries) {
  const std::size_t size_bytes = entries.size() * sizeof(T);
  file.replace(offset, size_bytes, reinterpret_cast<const char*>(entries.data()), size_bytes);
}

}  // namespace

std::optional<MovableCode> MovableCode::analyze(std::string_view content) {
  std::optional<CodeMap> map = map_code(content);
  if (!map || map->alignment > page_bytes || !std::has_single_bit(map->alignment)) return std::nullopt;
  MovableCode code;
  code.map_ = std::move(*map);
  const auto header = read_elf_value<Elf64_Ehdr>(content, 0);
  code.segments_ = read_elf_table<Elf64_Phdr>(content, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  std::uint64_t size_bytes = 0;
  for (const Elf64_Phdr& segment : code.segments_) {
    size_bytes = std::max(size_bytes, segment.p_offset + segment.p_filesz);
    code.end_address_ = std::max(code.end_address_, segment.p_vaddr + segment.p_memsz);
  }
  const auto note = std::ranges::find(code.segments_, std::uint32_t{PT_NOTE}, &Elf64_Phdr::p_type);
  const auto is_within_image = [&](const CodeReference& reference) {
    if (reference.location == fixed_region) return reference.file_offset + reference.size_bytes <= size_bytes;
    const CodeBlock& block = code.map_.blocks[reference.location];
    return reference.file_offset - code.map_.file_offset + code.map_.address - block.address < block.size_bytes;
  };
  if (note == code.segments_.end() || size_bytes > content.size() || code.end_address_ > INT32_MAX ||
      code.map_.file_offset + code.map_.size_bytes > size_bytes || header.e_phoff > size_bytes ||
      code.map_.unwind_table_offset > size_bytes || !std::ranges::all_of(code.map_.references, is_within_image))
    return std::nullopt;
  code.segments_.erase(note);
  code.image_ = content.substr(0, size_bytes);
  return code;
}

// Functions stay near their neighbours, so that the hot code spans about as many pages as when it was linked.
std::vector<std::uint64_t> MovableCode::place_blocks(std::uint32_t number) const {
  constexpr std::ptrdiff_t shuffled_count = 16;
  std::mt19937_64 random(number);
  std::uint64_t address = round_up_to_page(end_address_) + random() % page_bytes / cache_line_bytes * cache_line_bytes;
  std::vector<std::size_t> order(map_.blocks.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::ptrdiff_t first = 0; first < std::ssize(order); first += shuffled_count)
    std::shuffle(order.begin() + first, order.begin() + std::min(first + shuffled_count, std::ssize(order)), random);

  const std::uint64_t line_offset = number % layout_offset_count * (cache_line_bytes / layout_offset_count);
  std::vector<std::uint64_t> addresses(order.size());
  for (const std::size_t index : order) {
    const CodeBlock& block = map_.blocks[index];
    const std::uint64_t offset = line_offset - line_offset % block.alignment + block.address % block.alignment;
    addresses[index] = address + (offset - address) % std::max(block.alignment, cache_line_bytes);
    address = addresses[index] + std::max(block.size_bytes, traced_entry_bytes);
  }
  return addresses;
}

std::vector<MovedBlock> MovableCode::list_moved_blocks(std::uint32_t number) const {
  const std::vector<std::uint64_t> addresses = place_blocks(number);
  std::vector<MovedBlock> blocks;
  for (std::size_t index = 0; index < addresses.size(); ++index)
    blocks.push_back({addresses[index], map_.blocks[index].size_bytes, map_.blocks[index].address});
  std::ranges::sort(blocks, {}, &MovedBlock::address);
  return blocks;
}

std::uint64_t MovableCode::translate_address(const std::vector<std::uint64_t>& block_addresses,
                                             std::uint64_t address) const {
  const CodeBlock* block = find_containing(map_.blocks, address);
  return block != nullptr ? block_addresses[block - map_.blocks.data()] + address - block->address : address;
}

// The code is copied to a new last segment. The original stays mapped, and nothing refers to it.
std::string MovableCode::make_layout(const std::vector<std::uint64_t>& block_addresses) const {
  const std::uint64_t start = round_up_to_page(end_address_);
  const auto last = std::ranges::max_element(block_addresses);
  const std::uint64_t size_bytes =
      round_up_to_page(*last + map_.blocks[last - block_addresses.begin()].size_bytes + sizeof(std::uint64_t) - start);
  const Elf64_Phdr segment{.p_type = PT_LOAD,
                           .p_flags = PF_R | PF_X,
                           .p_offset = round_up_to_page(image_.size()),
                           .p_vaddr = start,
                           .p_paddr = start,
                           .p_filesz = size_bytes,
                           .p_memsz = size_bytes,
                           .p_align = page_bytes};
  std::string file;
  file.reserve(segment.p_offset + size_bytes);
  file.append(image_).resize(segment.p_offset + size_bytes);
  const auto get_address_shift = [&](Region region) -> std::uint64_t {
    return region != fixed_region ? block_addresses[region] - map_.blocks[region].address : 0;
  };
  const auto get_new_offset = [&](Region region, std::uint64_t file_offset) {
    if (region == fixed_region) return file_offset;
    return file_offset - map_.file_offset + map_.address + get_address_shift(region) - start + segment.p_offset;
  };
  for (Region region = 0; region < map_.blocks.size(); ++region) {
    const CodeBlock& block = map_.blocks[region];
    const std::uint64_t file_offset = block.address - map_.address + map_.file_offset;
    image_.copy(&file[get_new_offset(region, file_offset)], block.size_bytes, file_offset);
  }
  for (const CodeReference& reference : map_.references) {
    char* field = &file[get_new_offset(reference.location, reference.file_offset)];
    std::uint64_t value = 0;
    std::memcpy(&value, field, reference.size_bytes);
    value += get_address_shift(reference.target) - get_address_shift(reference.base);
    std::memcpy(field, &value, reference.size_bytes);
  }
  auto unwind_table =
      read_elf_table<UnwindEntry>(file, map_.unwind_table_offset, map_.unwind_entry_count * sizeof(UnwindEntry));
  std::ranges::stable_sort(unwind_table, {}, &UnwindEntry::function);
  write_entries(file, map_.unwind_table_offset, unwind_table);

  auto header = read_elf_value<Elf64_Ehdr>(file, 0);
  header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
  write_entries(file, 0, std::vector{header});
  std::vector<Elf64_Phdr> segments = segments_;
  segments.push_back(segment);
  write_entries(file, header.e_phoff, segments);
  return file;
}

}  // namespace host
