#include "end_to_end/session.hpp"

TEST_CASE("keep takes any value, changes none and copies none, with both compilers and standards") {
  SKIP_UNLESS(test::sanitizer.empty(), "it needs plugins that are not sanitized");
  const auto [compiler, standard] =
      GENERATE(table<std::string, std::string>({{"g++", "-std=c++17"}, {"clang++", "-std=c++20"}}));
  const test::Session session;
  const std::string source = session.write("keep.cpp", R"(
#include <bench/bench.hpp>
struct Large { char bytes[1 << 20]; };
struct Pinned { Pinned() = default; Pinned(const Pinned&) = delete; int value = 7; };
enum class Colour { red, green };
void function() {}

BENCH_SCENARIO("keep", state) {
  static Large large;
  large.bytes[5] = 5;
  long double wide = 1.5L;
  char letters[3] = {'a', 'b', 'c'};
  const int constant = 3;
  const double fixed = 2.5;
  volatile int changing = 4;
  float narrow = 0.5F;
  bool truth = true;
  Colour colour = Colour::green;
  Pinned pinned;
  for (auto _ : state) {
    bench::keep(large); bench::keep(wide); bench::keep(letters); bench::keep(constant); bench::keep(fixed);
    bench::keep(changing); bench::keep(narrow); bench::keep(truth); bench::keep(colour); bench::keep(pinned);
    bench::keep(Pinned()); bench::keep(constant + 1); bench::keep(std::string("temporary")); bench::keep(function);
    bench::keep(&pinned); bench::keep(nullptr); bench::keep(static_cast<const Large&>(large));
  }
  state.check(large.bytes[5] == 5 && wide == 1.5L && letters[2] == 'c' && changing == 4 && narrow == 0.5F && truth &&
              colour == Colour::green && pinned.value == 7, "nothing changed");
})");
  const auto built = test::run({compiler, standard, "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow",
                                "-Werror", "-Wframe-larger-than=4096", "-shared", "-fPIC", "-I",
                                test::get_source_path("sdk/include"), source, "-o", session / "keep.so"});
  CAPTURE(compiler, built.err);
  REQUIRE(built.status == 0);
  const auto run = session.run_json({"run", "keep.so"});
  CHECK(run.status == 0);
  CHECK(run.get_value("keep", "p50") < 5000);  // Copying a megabyte takes far longer.
}

TEST_CASE("a plugin of several files, built without exceptions, can skip") {
  const test::Session session;
  const std::string other = session.write("other.cpp", R"(#include <bench/bench.hpp>
BENCH_SCENARIO("second", state) { state.skip("not here"); })");
  session.compile("first", R"(#include <bench/bench.hpp>
BENCH_TRIAL("first", trial) { trial.require(false, "it holds"); })",
                  {other, "-fno-exceptions", "-fno-rtti"});
  const auto run = session.run_json({"run", "first.so"});
  CHECK(run.get_result("first")["status"].text == "failed");
  CHECK(run.get_result("second")["status"].text == "skipped");
}

TEST_CASE("keep never writes to read-only memory, and still hides a local variable's value from the optimiser") {
  const std::string compiler = GENERATE("g++", "clang++");
  const std::string optimisation = GENERATE("-O0", "-O2");
  const test::Session session;
  const std::string source = session.write("keep.cpp", R"(#include <bench/keep.hpp>
#include <sys/mman.h>
struct Page { char letter; bool flag; long number; float narrow; double wide; void* pointer; };
int main() {
  auto* page = static_cast<Page*>(mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  bench::keep(page->letter); bench::keep(page->flag); bench::keep(page->number);
  bench::keep(page->narrow); bench::keep(page->wide); bench::keep(page->pointer);
  int local = 6;
  bench::keep(local);
  return __builtin_constant_p(local);
})");
  CAPTURE(compiler, optimisation);
  REQUIRE(test::run({compiler, "-std=c++17", optimisation, "-I", test::get_source_path("sdk/include"), source, "-o",
                     session / "keep"})
              .status == 0);
  CHECK(test::run({session / "keep"}).status == 0);
}

TEST_CASE("a process registers only its own scenario, and what the other bodies own stays alive") {
  const test::Session session;
  session.compile("several", R"(#include <bench/bench.hpp>
#include <memory>
static std::weak_ptr<int> observed;
BENCH_REGISTER {
  auto owned = std::make_shared<int>(7);
  observed = owned;
  bench::add<bench::Trial>("owner", [owned](bench::Trial&) {}).describe("owns the number");
  bench::add<bench::Trial>("observer", [](bench::Trial& trial) {
    trial.check(!observed.expired(), "the other body exists");
    trial.metric("registered", bench_detail::registry().scenarios.size(), "", bench::lower_is_better, bench::exact);
  });
})");
  const auto run = session.run_json({"run", "several.so"});
  CHECK(run.status == 0);
  CHECK(run.get_result("owner")["status"].text == "ok");
  CHECK(run.get_value("observer", "registered") == 1);
}
