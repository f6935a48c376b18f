#pragma once
// Makes layouts: copies of a program or library that differ only in the addresses of their code.

#include <elf.h>

#include <string>

#include "binary/code_references.hpp"

namespace host {

struct MovedBlock {
  std::uint64_t address = 0;
  std::uint64_t size_bytes = 0;
  std::uint64_t linked_address = 0;
};

class MovableCode {
 public:
  /// Returns std::nullopt unless `map_code` can map the ELF file `content`.
  [[nodiscard]] static std::optional<MovableCode> analyze(std::string_view content);

  /// Returns the address of each block in a layout. `number` modulo `layout_offset_count` selects the offset of every
  /// function within a cache line. A hash of it selects the first cache line and the order of neighbouring functions.
  [[nodiscard]] std::vector<std::uint64_t> place_blocks(std::uint32_t number) const;

  /// Returns the blocks of layout `number`, sorted by their address in it.
  [[nodiscard]] std::vector<MovedBlock> list_moved_blocks(std::uint32_t number) const;

  /// Returns a loadable file with no section headers, whose blocks are at `block_addresses`.
  [[nodiscard]] std::string make_layout(const std::vector<std::uint64_t>& block_addresses) const;

  /// Returns where that layout has what the linker put at `address`.
  [[nodiscard]] std::uint64_t translate_address(const std::vector<std::uint64_t>& block_addresses,
                                                std::uint64_t address) const;

 private:
  MovableCode() = default;

  CodeMap map_;
  std::string image_;                 // The file up to the end of its last segment.
  std::vector<Elf64_Phdr> segments_;  // With one note left out, whose entry the moved code takes.
  std::uint64_t end_address_ = 0;
};

}  // namespace host
