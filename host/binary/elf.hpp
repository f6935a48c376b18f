#pragma once
// What an ELF file requires of the run-time linker.

#include <cstdint>
#include <string_view>
#include <vector>

namespace host {

/// The views point into the file's content.
struct ElfInfo {
  std::vector<std::string_view> needed;  ///< DT_NEEDED, in link order.
  bool has_rpath = false;                ///< DT_RPATH, which takes precedence over LD_LIBRARY_PATH.
  std::uint64_t tls_bytes = 0;           ///< The thread-local segment, with its alignment.
  bool is_program = false;               ///< It names a run-time linker.
  bool is_static_program = false;        ///< It needs none, and so ignores LD_PRELOAD.
  bool exports_plugin_entry = false;
  bool exports_malloc = false;
  bool imports_dlopen = false;
  std::string_view read_only_data;  ///< The .rodata section.
};

/// Returns defaults for whatever is absent or truncated, and for a file of another architecture.
[[nodiscard]] ElfInfo parse_elf(std::string_view content);

}  // namespace host
