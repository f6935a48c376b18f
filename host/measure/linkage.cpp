#include "measure/linkage.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "binary/elf.hpp"
#include "binary/libraries.hpp"
#include "measure/dependencies.hpp"
#include "platform/file_tree.hpp"
#include "platform/mapped_file.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

void analyse_plugin(const fs::path& directory, const std::string& file, Linkage& linkage) {
  const MappedFile plugin(directory / file);
  const ElfInfo info = parse_elf(plugin.get_content());
  linkage.is_program = info.is_program;
  linkage.defines_malloc = info.exports_malloc && !info.is_program;
  for (const std::string_view name : info.needed) {
    if (name.starts_with("libc.so")) break;
    const fs::path library = directory / get_library_file(std::string(name));
    if (fs::is_regular_file(library) && parse_elf(MappedFile(library).get_content()).exports_malloc)
      linkage.allocators.emplace_back(name);
  }
  for (const std::string& word : split_path_words(info.read_only_data)) {
    if (word.find('/') != std::string::npos && is_code_file(word) && !is_system_path(word))
      linkage.named_programs.push_back(fs::absolute(word).lexically_normal());
  }
}

/// Adds the archived libraries that `info` needs, directly or not, to `libraries`.
void collect_program_libraries(const fs::path& directory, const ElfInfo& info, std::set<std::string>& libraries,
                               Linkage& linkage) {
  for (const std::string_view name : info.needed) {
    const std::string file = get_library_file(std::string(name));
    if (!fs::is_regular_file(directory / file)) continue;
    if (info.has_rpath || name.find('/') != std::string_view::npos) linkage.programs_need_audit = true;
    if (!libraries.insert(file).second) continue;
    const MappedFile library(directory / file);
    collect_program_libraries(directory, parse_elf(library.get_content()), libraries, linkage);
  }
}

}  // namespace

std::string get_library_file(std::string name) {
  std::ranges::replace(name, '/', '%');
  return "lib/" + name;
}

Linkage prepare_linkage(const Build& build, const std::string& directory) {
  Linkage linkage;
  std::set<std::string> program_libraries;
  bool script_sets_library_path = false;
  for (const BuildFile& file : build.files) {
    const bool is_plugin = file.path == build.name + ".so";
    const bool is_declared = file.path.starts_with(build.name + ".files/");
    const MappedFile mapping(directory + "/" + file.path);
    const std::string_view content = mapping.get_content();
    const ElfInfo info = parse_elf(content);
    linkage.tls_bytes += info.tls_bytes;
    if (is_plugin) analyse_plugin(directory, file.path, linkage);
    if (is_plugin || file.path.starts_with("lib/")) {
      if (auto code = MovableCode::analyze(content))
        linkage.movable_files[file.path] = std::make_shared<MovableCode>(std::move(*code));
    }
    if (!is_declared) continue;
    collect_program_libraries(directory, info, program_libraries, linkage);
    if (info.is_static_program) linkage.has_static_program = true;
    if (info.imports_dlopen) linkage.programs_need_audit = true;
    if (is_script(file.path, content) && content.find("LD_LIBRARY_PATH") != std::string_view::npos)
      script_sets_library_path = true;
  }
  // A sanitizer's reports need the symbols of the code as it was linked.
  const auto is_sanitizer = [](const BuildFile& file) { return glob_matches("lib/lib*san*.so*", file.path); };
  linkage.is_sanitized = std::ranges::any_of(build.files, is_sanitizer);
  linkage.has_layouts = linkage.movable_files.contains(build.name + ".so") && !linkage.is_sanitized;
  linkage.has_program_libraries = !program_libraries.empty();
  if (linkage.has_program_libraries && script_sets_library_path) linkage.programs_need_audit = true;
  for (const fs::path library : program_libraries) {
    const fs::path link = fs::path(directory) / program_library_directory / library.filename();
    fs::create_directories(link.parent_path());
    if (!fs::exists(link)) fs::create_symlink(".." / library, link);
  }
  return linkage;
}

}  // namespace host
