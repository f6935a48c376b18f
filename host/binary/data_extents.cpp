#include "binary/data_extents.hpp"

namespace host {

DataExtents::DataExtents(const ElfImage& image, std::vector<std::uint64_t> referenced_addresses)
    : image_(image), boundaries_(std::move(referenced_addresses)) {
  std::vector<DataExtent> objects;
  for (const Elf64_Sym& symbol : image.get_symbols()) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size > 0 && symbol.st_shndx != SHN_UNDEF)
      objects.push_back({symbol.st_value, symbol.st_size, image.get_name(symbol)});
  }
  // Code walks through a section with a custom name from its start to its end.
  for (const Elf64_Shdr& section : image.get_sections()) {
    if ((section.sh_flags & SHF_ALLOC) != 0 && !image.get_name(section).starts_with('.'))
      objects.push_back({section.sh_addr, section.sh_size, image.get_name(section)});
  }
  std::ranges::stable_sort(objects, {}, &DataExtent::address);
  for (const DataExtent& object : objects) {
    if (objects_.empty() || object.address >= objects_.back().address + objects_.back().size_bytes) {
      objects_.push_back(object);
      boundaries_.push_back(object.address);
    }
    DataExtent& merged = objects_.back();
    merged.size_bytes = std::max(merged.size_bytes, object.address + object.size_bytes - merged.address);
  }
  std::ranges::sort(boundaries_);
}

DataExtent DataExtents::find_extent(std::uint64_t address, std::uint64_t access_bytes) const {
  if (const DataExtent* object = find_containing(objects_, address)) return *object;
  const std::string_view rest = image_.read_from(address);
  if (access_bytes > 0 || rest.empty()) return {address, access_bytes};
  const auto next_boundary = std::ranges::upper_bound(boundaries_, address);
  const std::uint64_t bounded_bytes = next_boundary != boundaries_.end() ? *next_boundary - address : rest.size();
  // The linker stores a string that is the suffix of another within that one.
  const auto is_text = [](unsigned char byte) { return byte != 0 && byte != UINT8_MAX; };
  const auto text_end = std::ranges::find_if_not(rest, is_text);
  const std::uint64_t text_bytes = text_end != rest.end() && *text_end == '\0' ? text_end - rest.begin() : 0;
  return {address, std::min(std::max(bounded_bytes, text_bytes), rest.size())};
}

}  // namespace host
