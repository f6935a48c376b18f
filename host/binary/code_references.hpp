#pragma once
// Finds every field of an x86-64 ELF file whose value depends on the address of its code. The file must be linked with
// --emit-relocs and sdk/include/bench/layout.ld, which puts the input sections that are aligned beyond 16 bytes first.

#include "binary/code_blocks.hpp"

namespace host {

/// An index into `CodeMap::blocks`, or `fixed_region` for everything but .text.
using Region = std::uint32_t;
inline constexpr Region fixed_region = UINT32_MAX;

/// A field that holds an address in `target`, less an address in `base`.
struct CodeReference {
  std::uint64_t file_offset = 0;
  std::uint8_t size_bytes = 0;
  Region location = fixed_region;  ///< Where the field itself is.
  Region base = fixed_region;
  Region target = fixed_region;
};

struct CodeMap {
  std::uint64_t address = 0;  ///< Of .text.
  std::uint64_t file_offset = 0;
  std::uint64_t size_bytes = 0;
  std::uint64_t alignment = 0;
  std::vector<CodeBlock> blocks;
  std::uint64_t unwind_table_offset = 0;  ///< The sorted search table in .eh_frame_hdr.
  std::uint32_t unwind_entry_count = 0;
  std::vector<CodeReference> references;
};

/// An entry of that search table. Both fields are relative to the start of .eh_frame_hdr.
struct UnwindEntry {
  std::int32_t function = 0;
  std::int32_t description = 0;
};

/// Returns std::nullopt if the file was linked in another way, is damaged, or has a reference of an unknown kind.
[[nodiscard]] std::optional<CodeMap> map_code(std::string_view content);

}  // namespace host
