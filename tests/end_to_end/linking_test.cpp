// A plugin's and a declared program's libraries behave as they do outside bench-host.

#include "end_to_end/session.hpp"

using test::Session;

namespace {

/// Builds libpool.so, an allocator with as much static thread-local storage as jemalloc has.
void build_pool_allocator(const Session& session, int version = 1) {
  session.compile("libpool", R"(extern "C" {
void* __libc_malloc(unsigned long);
__thread long calls[400] __attribute__((tls_model("initial-exec")));
void* malloc(unsigned long size) { ++calls[0]; return __libc_malloc(size); }
long get_call_count() { return calls[0]; }
int get_version() { return )" + std::to_string(version) +
                                 "; } }");
}

}  // namespace

TEST_CASE("a linked allocator gets every malloc, and allocations are still counted") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer replaces the allocator");
  const Session session;
  build_pool_allocator(session);
  const bool is_linked_by_path = GENERATE(false, true);
  const test::Arguments flags = is_linked_by_path ? test::Arguments{session / "libpool.so"}
                                                  : test::Arguments{"-L.", "-lpool", "-Wl,-rpath,$ORIGIN"};
  session.compile("user", R"(#include <bench/bench.hpp>
extern "C" long get_call_count();
BENCH_SCENARIO("allocate", state) {
  const long before = get_call_count();
  bench::keep(std::malloc(8));
  bench::keep(new int);
  const long call_count = get_call_count() - before;
  state.metric("pool_calls", call_count);
  state.check(std::system("! grep -q libpool /proc/self/maps") == 0, "children keep their own allocator");
  for (auto _ : state) { void* block = std::malloc(64); bench::keep(block); std::free(block); }
})",
                  flags);
  session.write("short.yaml", "sampling: {min_rounds: 2, time: 10ms}");
  const auto run = session.run_json({"run", "short.yaml", "user.so"});
  CAPTURE(run.err);
  CHECK(run.status == 0);
  CHECK(run.get_value("allocate", "pool_calls") == 2);
  CHECK(run.get_value("allocate", "allocations") == 1);
  CHECK(session.run_text({"debug", "user.so", "--iterations", "1"}).status == 0);
}

TEST_CASE("a declared program loads its archived libraries, with the audit module only where it needs one") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer replaces the allocator");
  const Session session;
  const auto [tags, variables, audit] =
      GENERATE(table<std::string, std::string, std::string>({{"--enable-new-dtags", "", "0"},
                                                             {"--disable-new-dtags", "", "1"},
                                                             {"--enable-new-dtags", "LD_LIBRARY_PATH: .", "1"}}));
  CAPTURE(tags, variables);
  build_pool_allocator(session, 1);
  session.write("tool.c", R"(#include <stdio.h>
#include <stdlib.h>
int get_version(void);
int main(void) { return fprintf(fopen(getenv("LOG"), "a"), "version %d, audit %d\n", get_version(), !!getenv("LD_AUDIT")) < 0; })");
  const test::Arguments compile{
      "cc", "tool.c", "-o", "tool", "-L.", "-lpool", "-Wl," + tags + ",-rpath," + session.path().string()};
  REQUIRE(test::run(compile, {}, session.path()).status == 0);
  session.write("tool.yaml",
                "{plugins: [{path: command, files: [tool]}], sampling: {trials: 1}, "
                "scenarios: [{match: command, params: {run: tool, env: {" +
                    variables + "}}}]}");
  REQUIRE(session.run_text({"run", "tool.yaml"}, {{"LOG", session / "first.log"}}).status == 0);
  build_pool_allocator(session, 2);
  session.run_text({"run", "tool.yaml", "--against", "1"}, {{"LOG", session / "second.log"}});
  CHECK_THAT(test::read_lines(session / "second.log"),
             Catch::Matchers::UnorderedEquals(host::Names{"version 1, audit " + audit, "version 2, audit " + audit}));
}
