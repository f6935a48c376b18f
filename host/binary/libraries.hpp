#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace host {

struct Library {
  std::string name;  ///< What the code asks for: a soname, or a path.
  std::string path;  ///< Empty where it cannot be found.
};

[[nodiscard]] bool is_elf(std::string_view content);

/// Returns true for a part of glibc. These must match the run-time linker, so the machine's own are always used.
[[nodiscard]] bool belongs_to_glibc(std::string_view name);

/// The shared libraries that a program or library loads, directly or not, apart from the C library's own.
/// `variables` are set while they are looked up. Throws an InputError if they cannot be listed.
[[nodiscard]] std::vector<Library> list_libraries_needed(const std::string& path,
                                                         std::map<std::string, std::string> variables);
/// The same for a program that is started with a preloaded library, which is among them if it can be loaded.
[[nodiscard]] std::vector<Library> list_libraries_with_preload(const std::string& preloaded, const std::string& program,
                                                               std::map<std::string, std::string> variables);

}  // namespace host
