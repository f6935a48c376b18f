// bench-cc: runs a compiler or linker command of a project that `diff` builds, so that its programs use the SDK's
// Google Benchmark header, and have movable code and line tables. It is called as `bench-cc COMMAND...`, or through a
// link that has a compiler's name.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "spawn/spawn.hpp"

namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

/// Only the real Google Benchmark libraries, and library.cpp in their place, hold this symbol's name.
constexpr std::string_view google_symbol = "_ZN9benchmark22RunSpecifiedBenchmarksEv";

bool is_google_source(const fs::path& path) {
  std::error_code absent;
  return path.extension() == ".cc" && fs::exists(path.parent_path() / "benchmark_register.cc", absent);
}

/// Returns "benchmark" or "benchmark_main" if `argument` links that library of Google's, and otherwise "".
std::string identify_google_library(const std::string& argument) {
  const std::string file_name = fs::path(argument).filename();
  for (const std::string name : {"benchmark", "benchmark_main"}) {
    if (argument == "-l" + name) return name;
    if (!file_name.starts_with("lib" + name + ".")) continue;
    std::ostringstream content;
    content << std::ifstream(argument).rdbuf();
    if (content.view().find(google_symbol) != std::string_view::npos) return name;
  }
  return "";
}

/// Returns true for an option that would drop the relocations, or keep the worker from being preloaded.
bool is_incompatible_link_option(const std::string& argument) {
  for (const char* option :
       {"-s", "-Wl,-s", "-Wl,--strip-all", "-static", "-fuse-ld=gold", "-fuse-ld=mold", "-Wl,--gdb-index"}) {
    if (argument == option) return true;
  }
  return argument.starts_with("-Wl,--icf") || argument == "-static-pie";
}

void adapt_link(Arguments& arguments, const fs::path& shim, const fs::path& include) {
  std::erase_if(arguments, is_incompatible_link_option);
  for (auto argument = arguments.begin() + 1; argument != arguments.end(); ++argument) {
    const std::string library = argument[-1] == "-o" ? "" : identify_google_library(*argument);
    if (!library.empty()) *argument = shim / "lib" / ("lib" + library + ".a");
  }
  arguments.emplace_back("-Wl,--export-dynamic-symbol=bench_plugin_entry");
#if defined(__x86_64__)
  if (std::ranges::none_of(
          arguments, [](const std::string& each) { return each.starts_with("-T") || each.starts_with("-Wl,-T"); }))
    arguments.insert(arguments.end(), {"-Wl,--emit-relocs,--build-id", "-T", include / "bench/layout.ld"});
#endif
}

/// Adds what a profile needs to name lines and inlined functions. That changes no instruction.
void add_line_tables(Arguments& arguments) {
  const auto is_clang = [](const std::string& each) { return fs::path(each).filename().string().starts_with("clang"); };
  const bool uses_clang = std::any_of(
      arguments.begin(), std::ranges::find(arguments, '-', [](const std::string& each) { return each[0]; }), is_clang);
  if (std::ranges::none_of(arguments, [](const std::string& each) { return each.starts_with("-g"); })) {
    arguments.emplace_back("-g1");
    if (uses_clang) arguments.emplace_back("-fdebug-info-for-profiling");
  }
  if (const char* map = std::getenv("BENCH_DEBUG_PREFIX_MAP"))
    arguments.push_back(std::string("-fdebug-prefix-map=") + map);
}

void adapt_command(Arguments& arguments, const fs::path& private_directory) {
  const fs::path shim = private_directory / "google";
  const fs::path include = private_directory.parent_path().parent_path() / "include";
  const auto has_any = [&](std::initializer_list<std::string_view> options) {
    return std::ranges::find_first_of(arguments, options) != arguments.end();
  };
  if (!has_any({"-c", "-o", "-M", "-MM"}) || has_any({"-r"})) return;  // An archiver, say.
  const bool is_compile = has_any({"-c", "-E", "-S", "-M", "-MM"});
  const auto source = std::ranges::find_if(arguments, is_google_source);
  if (is_compile && source != arguments.end()) *source = shim / "library.cpp";
  if (!is_compile) adapt_link(arguments, shim, include);
  if (!has_any({"-E", "-M", "-MM"})) add_line_tables(arguments);
  // Before any other include directory, and after a launcher such as ccache.
  arguments.insert(std::ranges::find_if(arguments, [](const std::string& each) { return each.starts_with('-'); }),
                   {"-I" + (include / "bench/google").string(), "-DBENCH_DETAIL_FOREIGN_FLAGS"});
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = fs::path(argv[0]).filename();
  Arguments arguments(argv + 1, argv + argc);
  if (name != "bench-cc") {
    arguments.insert(arguments.begin(), name);
    if (const char* path = std::getenv("BENCH_COMPILER_PATH")) setenv("PATH", path, 1);
  }
  if (arguments.empty() || (name != "bench-cc" && std::getenv("BENCH_COMPILER_PATH") == nullptr)) {
    std::fputs("bench-cc is a part of bench-host, which starts it.\n", stderr);
    return 2;
  }
  adapt_command(arguments, fs::read_symlink("/proc/self/exe").parent_path());
  execvp(arguments.front().c_str(), spawn::make_exec_array(arguments).data());
  std::perror(arguments.front().c_str());
  return 1;
}
