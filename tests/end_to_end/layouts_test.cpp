// Each round runs the plugin's code at other addresses, and the code still works.

#include <set>

#include "end_to_end/session.hpp"

namespace {

const std::string movable_source = R"(#include <bench/bench.hpp>
#include <fstream>
#include <stdexcept>
extern "C" int apply_library(int kind, int value);
extern "C" void* get_library_function();
thread_local int call_count = 0;
struct Shape { virtual int get_sides() const = 0; };
struct Square : Shape { int get_sides() const override { return 4; } };
[[gnu::noinline]] int reject(int value) { throw std::range_error(std::to_string(value)); }
int (*volatile stored_function)(int) = reject;
BENCH_TRIAL("addresses", trial) {
  const Shape* volatile shape = new Square;
  int sum = shape->get_sides() + ++call_count;
  for (int kind = 0; kind < 7; ++kind) sum += apply_library(kind, 12);
  try { stored_function(7); } catch (const std::range_error& error) { sum += std::stoi(error.what()); }
  trial.check(sum == 4 + 1 + (13 + 36 + 7 + 6 + 48 + 2 + 0) + 7 && stored_function == reject, "the sum is right");
  std::ofstream("offsets", std::ios::app) << reinterpret_cast<std::uintptr_t>(reject) % 64 << " "
      << reinterpret_cast<std::uintptr_t>(apply_library) % 64 << "\n";
  trial.check(reinterpret_cast<std::uintptr_t>(get_library_function()) % 64 == 0, "aligned code stays aligned");
})";

const std::string library_source = R"(
extern "C" [[gnu::aligned(64), gnu::section(".text.aligned")]] int divide(int left, int right) { return left / right; }
extern "C" void* get_library_function() { return reinterpret_cast<void*>(divide); }
extern "C" int apply_library(int kind, int value) {
  switch (kind) {
    case 0: return value + 1;
    case 1: return value * 3;
    case 2: return value - 5;
    case 3: return divide(value, 2);
    case 4: return value << 2;
    case 5: return value % 5;
    default: return 0;
  }
})";

}  // namespace

TEST_CASE("rounds cover every offset of a plugin and its library, also from the archive") {
#if !defined(__x86_64__)
  SKIP_UNLESS(false, "layouts need x86-64");
#endif
  const test::Session session;
  test::Arguments flags{GENERATE("-fuse-ld=bfd", "-fuse-ld=lld"), GENERATE("-fplt", "-fno-plt"),
                        "-Wl,--emit-relocs,--build-id", "-T", test::get_source_path("sdk/include/bench/layout.ld")};
  session.compile("libmath", library_source, flags);
  flags.insert(flags.end(), {"-L.", "-lmath", "-Wl,-rpath," + session.path().string()});
  session.compile("movable", movable_source, flags);
  session.write("config.yaml", "{plugins: [movable.so], sampling: {trials: 4}, thresholds: {time: off, p95: off}}");
  REQUIRE(session.run_json({"run", "config.yaml"}).status == 0);
  std::set<std::string> plugin_offsets;
  std::set<std::string> library_offsets;
  for (const std::string& line : test::read_lines(session / "offsets")) {
    plugin_offsets.insert(line.substr(0, line.find(' ')));
    library_offsets.insert(line.substr(line.find(' ')));
  }
  CHECK(plugin_offsets.size() == 4);
  CHECK(library_offsets.size() == 4);

  const auto comparison = session.run_json({"run", "config.yaml", "--against", "1"});
  CHECK(comparison.status == 0);
  CHECK(comparison.get_change("addresses")["layouts"].get_number() == 4);
}

TEST_CASE("a function's offset in a cache line does not depend on the code that precedes it") {
#if !defined(__x86_64__)
  SKIP_UNLESS(false, "layouts need x86-64");
#endif
  const test::Session session;
  session.compile("padded", R"(#include <bench/bench.hpp>
#include <fstream>
[[gnu::noipa]] static int first(int value) { asm volatile(".fill 16, 1, 0x90"); return value + 1; }
[[gnu::noipa]] static int second(int value) { asm volatile(".fill 160, 1, 0x90"); return first(value) * 2; }
[[gnu::noipa]] static int third(int value) { return second(value + 1); }
BENCH_TRIAL("offsets", trial) {
  trial.check(third(1) == 6, "calls that have no relocation reach their targets");
  std::ofstream("offsets", std::ios::app) << reinterpret_cast<std::uintptr_t>(first) % 64 << " "
      << reinterpret_cast<std::uintptr_t>(second) % 64 << "\n";
})",
                  {"-Wl,--emit-relocs,--build-id", "-T", test::get_source_path("sdk/include/bench/layout.ld")});
  session.write("config.yaml", "{plugins: [padded.so], sampling: {trials: 4}}");
  REQUIRE(session.run_json({"run", "config.yaml"}).status == 0);
  CHECK(test::read_lines(session / "offsets") == host::Names{"16 16", "32 32", "48 48", "0 0"});
}
