#include "support/catch.hpp"
#include "support/program.hpp"

TEST_CASE("bench_add_plugin keeps the allocator and data preemptible with every linker") {
  const std::string linker = GENERATE("bfd", "gold", "lld", "mold");
  const test::TempDir directory;
  // conda-forge's GCC passes every linker -disable-new-dtags, which gold rejects.
  const std::string link_command = "${CXX:-c++} -fuse-ld=$0 -shared -x c++ /dev/null -o empty.so";
  SKIP_UNLESS(test::run({"sh", "-c", link_command, linker}, {}, directory.path()).status == 0,
              "the compiler cannot link an empty library with " + linker);
  directory.write("caller.cpp", R"(#include <cstddef>
extern "C" { void* malloc(std::size_t); int own_function(); int own_data; }
void* call_all() { return own_function() + own_data ? malloc(1) : operator new(1); })");
  directory.write("callees.cpp", R"(#include <cstddef>
extern "C" void* __libc_malloc(std::size_t);
extern "C" int own_function() { return 1; }
extern "C" void* malloc(std::size_t size) { return __libc_malloc(size); }
void* operator new(std::size_t size) { return __libc_malloc(size); })");
  directory.write("plugin.cpp", "");
  directory.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(binding CXX)
find_package(BenchHost REQUIRED)
add_link_options(-fuse-ld=${linker})
add_library(library SHARED caller.cpp callees.cpp)
bench_add_plugin(plugin SOURCES plugin.cpp LIBRARIES library))");
  const auto built = test::run({"sh", "-c", "cmake -G Ninja -B build -Dlinker=$0 && cmake --build build", linker},
                               {{"CMAKE_PREFIX_PATH", test::get_build_path("")}}, directory.path());
  CAPTURE(linker, built.out, built.err);
  REQUIRE(built.status == 0);
  const std::string relocations =
      test::run({"readelf", "--use-dynamic", "--relocs", directory / "build/liblibrary.so"}).out;
  CHECK_THAT(relocations,
             ContainsSubstring(" malloc") && ContainsSubstring(" _Znwm") && ContainsSubstring(" own_data"));
  if (linker != "mold") CHECK_THAT(relocations, !ContainsSubstring("own_function"));
}
