#include "binary/libraries.hpp"

#include <fmt/format.h>

#include <sstream>

#include "binary/elf.hpp"
#include "model/error.hpp"
#include "platform/mapped_file.hpp"
#include "platform/process.hpp"

namespace host {
namespace {

// The linker prints "\tname => path (0xaddress)", "\tname => not found" or "\tpath (0xaddress)".
std::vector<Library> read_trace(const std::string& trace) {
  std::vector<Library> libraries;
  std::istringstream lines(trace);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t address = line.rfind(" (0x");
    if (!line.starts_with('\t') || (arrow == std::string::npos && address == std::string::npos)) continue;
    const std::size_t path_start = arrow == std::string::npos ? 1 : arrow + 4;
    Library library{line.substr(1, std::min(arrow, address) - 1),
                    address == std::string::npos ? "" : line.substr(path_start, address - path_start)};
    if (!belongs_to_glibc(library.name)) libraries.push_back(std::move(library));
  }
  return libraries;
}

}  // namespace

bool belongs_to_glibc(std::string_view name) {
  static const Names patterns{"ld-linux*",     "ld64.so*",   "linux-vdso*", "linux-gate*",    "libc.so*",
                              "libm.so*",      "libdl.so*",  "librt.so*",   "libpthread.so*", "libutil.so*",
                              "libresolv.so*", "libanl.so*", "libmvec.so*", "libnsl.so.1",    "libnss_*"};
  return any_glob_matches(patterns, name.substr(name.rfind('/') + 1));
}

bool is_elf(std::string_view content) {
  return content.starts_with("\177ELF");
}

std::vector<Library> list_libraries_needed(const std::string& path, std::map<std::string, std::string> variables) {
  variables["LD_PRELOAD"] = "";
  const CommandOutput trace = capture_command({"ldd", "--", path}, variables);
  const MappedFile file(path);
  // ldd also fails on a static program, which needs nothing.
  for (const std::string_view name : parse_elf(file.get_content()).needed) {
    if (trace.succeeded && trace.output.find(name.substr(name.rfind('/') + 1)) != std::string::npos) continue;
    throw InputError(fmt::format("{0} cannot be archived: `ldd {0}` {1}, so its libraries are unknown", path,
                                 trace.succeeded ? fmt::format("does not list {}", name) : "failed or is not on PATH"));
  }
  return read_trace(trace.output);
}

std::vector<Library> list_libraries_with_preload(const std::string& preloaded, const std::string& program,
                                                 std::map<std::string, std::string> variables) {
  variables["LD_PRELOAD"] = preloaded;
  variables["LD_TRACE_LOADED_OBJECTS"] = "1";
  return read_trace(capture_command({program}, variables).output);
}

}  // namespace host
