// Each documented way to build a plugin must give the library under test the code that it has in a program.

#include "end_to_end/session.hpp"

namespace {

/// `inlined_helper` is exported and hot. `other_helper` is in another file, so only the linker can bind its calls.
void write_library_sources(const test::Session& session) {
  session.write("library.cpp", R"(#include <cstdlib>
#include <new>
extern "C" int other_helper(int);
extern "C" int inlined_helper(int x) { return x * 3; }
extern "C" int library_entry(int x) { return inlined_helper(x) + other_helper(x); }
extern "C" void* library_allocate(int x) { return x ? std::malloc(x) : ::operator new(8); })");
  session.write("other.cpp", R"(#include <cstddef>
extern "C" void* __libc_malloc(std::size_t);
extern "C" int other_helper(int x) { return x + 1; }
extern "C" void* malloc(std::size_t size) { return __libc_malloc(size); }
void* operator new(std::size_t size) { return __libc_malloc(size); })");
  session.write("lookup.cpp", R"(extern "C" int library_entry(int);
extern "C" [[gnu::visibility("default")]] int plugin_entry(int x) { return library_entry(x); })");
}

void check_local_binding(const std::string& binary) {
  CAPTURE(binary);
  const std::string code = test::run({"objdump", "-d", "--disassemble=library_entry", binary}).out;
  CHECK_THAT(code, ContainsSubstring("<other_helper>"));
  CHECK_THAT(code, !ContainsSubstring("inlined_helper"));
  const std::string allocating_code = test::run({"objdump", "-d", "--disassemble=library_allocate", binary}).out;
  CHECK_THAT(allocating_code, ContainsSubstring("<malloc@plt>") && ContainsSubstring("<_Znwm@plt>"));
}

/// Returns the page's first `g++` command, with its continuation lines.
std::string read_compile_command(const std::string& page) {
  std::string command;
  for (const std::string& line : test::read_lines(test::get_source_path(page))) {
    if (command.empty() && !line.starts_with("g++ ")) continue;
    command += line + "\n";
    if (!line.ends_with('\\')) break;
  }
  return command.substr(0, command.size() - 1);
}

}  // namespace

TEST_CASE("the documented compiler commands inline exported helpers and leave the allocator preemptible") {
  const std::string page = GENERATE("README.md", "docs/sdk.md", "docs/install.md");
  const test::Session session;
  write_library_sources(session);
  std::filesystem::create_directory_symlink(test::get_source_path("sdk"), session / "sdk");
  const auto built = test::run({"sh", "-c", read_compile_command(page) + " library.cpp other.cpp"},
                               {{"PKG_CONFIG_PATH", test::get_build_path("lib/pkgconfig")}}, session.path());
  CAPTURE(page, built.err);
  REQUIRE(built.status == 0);
  check_local_binding(session / "lookup.so");
}

TEST_CASE("bench_add_plugin binds the static and shared libraries that a plugin links, directly or not") {
  const test::Session session;
  write_library_sources(session);
  session.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(binding CXX)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(BenchHost REQUIRED)
bench_add_plugin(with_static SOURCES lookup.cpp LIBRARIES facade)
bench_add_plugin(with_shared SOURCES lookup.cpp LIBRARIES project::shared)
add_subdirectory(libraries))");
  session.write("libraries/CMakeLists.txt", R"(add_library(static_library STATIC ../library.cpp ../other.cpp)
add_library(facade INTERFACE)
target_link_libraries(facade INTERFACE $<BUILD_INTERFACE:static_library>)
add_library(shared_library SHARED ../library.cpp ../other.cpp)
add_library(project::shared ALIAS shared_library))");
  const auto built =
      test::run({"sh", "-c", "cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build"},
                {{"CMAKE_PREFIX_PATH", test::get_build_path("")}}, session.path());
  CAPTURE(built.out, built.err);
  REQUIRE(built.status == 0);
  check_local_binding(session / "build/with_static.so");
  check_local_binding(session / "build/libraries/libshared_library.so");
}
