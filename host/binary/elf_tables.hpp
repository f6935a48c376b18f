#pragma once
// Bounds-checked access to the bytes of an ELF file. Whatever lies beyond the end reads as absent.

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace host {

inline std::string_view slice_bytes(std::string_view content, std::uint64_t offset,
                                    std::uint64_t size_bytes = UINT64_MAX) {
  return content.substr(std::min<std::uint64_t>(offset, content.size()), size_bytes);
}

inline std::string_view read_elf_string(std::string_view table, std::uint64_t offset) {
  const std::string_view rest = slice_bytes(table, offset);
  return rest.substr(0, rest.find('\0'));
}

template <class Entry>
std::vector<Entry> read_elf_table(std::string_view content, std::uint64_t offset, std::uint64_t size_bytes) {
  const std::string_view bytes = slice_bytes(content, offset, size_bytes);
  std::vector<Entry> entries(bytes.size() / sizeof(Entry));
  bytes.copy(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(Entry));
  return entries;
}

/// Throws std::out_of_range unless `content` holds a whole T at `offset`.
template <class T>
T read_elf_value(std::string_view content, std::uint64_t offset) {
  T value{};
  (void)content.at(offset + sizeof value - 1);
  content.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

}  // namespace host
