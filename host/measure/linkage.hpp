#pragma once
// What the run-time linker must be told so that a snapshot's code runs as it would in a program.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "binary/movable_code.hpp"
#include "model/run.hpp"

namespace host {

/// The subdirectory of a snapshot with links to the libraries of its declared programs.
inline constexpr std::string_view program_library_directory = "program-lib";

struct Linkage {
  bool is_program = false;  ///< The plugin is an executable, into which the worker is preloaded.
  bool is_sanitized = false;
  bool has_layouts = false;                                                 ///< `movable_files` includes the plugin.
  std::map<std::string, std::shared_ptr<const MovableCode>> movable_files;  ///< The plugin and libraries, by path.
  Names allocators;             ///< The libraries that define `malloc` and precede libc in the plugin's link order.
  bool defines_malloc = false;  ///< The plugin itself does, which does not replace the process's allocator.
  std::uint64_t tls_bytes = 0;  ///< Of the plugin and all libraries.
  bool has_program_libraries = false;
  bool has_static_program = false;  ///< Among its declared files.
  /// LD_LIBRARY_PATH cannot redirect the libraries of the declared programs, or would miss those that they `dlopen`.
  bool programs_need_audit = false;
  Names named_programs;  ///< The programs, outside the system's directories, whose paths are literals in the plugin.
};

/// Returns where a snapshot keeps the library that code requests as `name`.
[[nodiscard]] std::string get_library_file(std::string name);

/// Analyses a build that is laid out in `directory`, and fills its `program_library_directory`.
[[nodiscard]] Linkage prepare_linkage(const Build& build, const std::string& directory);

}  // namespace host
