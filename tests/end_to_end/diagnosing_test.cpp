#include "end_to_end/session.hpp"

using test::Session;

TEST_CASE("profile shows the timed part alone, and what changed against a baseline") {
  const Session session;
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer changes where the time goes");
  const std::string plugin = test::get_fixture_path("costs");
  const auto fresh = session.run_json({"profile", plugin, "--filter", "fresh", "--time", "300ms"});
  REQUIRE(fresh.status == 0);
  CHECK_THAT(fresh.json["functions"].items.at(0)["function"].text, ContainsSubstring("hot_spot"));
  const std::string stacks = test::read_file(session / "profile.folded");
  CHECK_THAT(stacks, ContainsSubstring("hot_spot "));
  CHECK_THAT(stacks, !ContainsSubstring(";work "));

  const auto changed = session.run_json({"profile", plugin, "--filter", "two_functions", "--time", "200ms", "--set",
                                         "steps=20000", "--against-set", "steps=1000"});
  const host::Value& first = changed.json["functions"].items.at(0);
  CHECK_THAT(first["function"].text, ContainsSubstring("hot_spot"));
  // The true ratio is 20. A missing member is NaN, which fails both checks; a base of 0 fails the second.
  const double self_ratio = first["self"].number_or_nan() / first["base_self"].number_or_nan();
  CHECK(self_ratio > 4);
  CHECK(self_ratio < 100);
  CHECK(std::filesystem::exists(session / "profile.base.folded"));
}

TEST_CASE("debug runs one scenario under gdb, valgrind or a sanitizer") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitized worker cannot run under valgrind or another sanitizer");
  const Session session;
  const std::string source = R"(#include <bench/bench.hpp>
[[gnu::noinline]] int overrun(int* numbers) { return numbers[4]; }
BENCH_SCENARIO("overrun", state) { std::vector<int> four(4); for (auto _ : state) bench::keep(overrun(four.data())); }
BENCH_SCENARIO("valid", state) { for (auto _ : state) bench::keep(std::string(100, 'x')); })";
  session.compile("plain", source, {"-g", "-fvisibility=hidden"});
  const auto debug_under = [&](const std::string& scenario, const std::string& tool) {
    return session.run_text({"debug", "plain.so", "--filter", scenario, "--iterations", "3", "--under", tool});
  };
  const auto stopped = debug_under(
      "overrun", "gdb -batch -ex 'set breakpoint pending on' -ex 'break overrun' -ex run -ex delete -ex continue");
  CHECK(stopped.status == 0);
  CHECK_THAT(stopped.err, ContainsSubstring("plain.cpp:2"));

  CHECK(debug_under("valid", "valgrind -q --error-exitcode=1").status == 0);
  const auto checked = debug_under("overrun", "valgrind -q --error-exitcode=1");
  CHECK(checked.status == 3);
  CHECK_THAT(checked.err, ContainsSubstring("Invalid read of size 4"));

  session.compile("sanitized", source, {"-g", "-fsanitize=address"});
  const auto caught = session.run_text({"debug", "sanitized.so", "--filter", "overrun"});
  CHECK(caught.status == 3);
  CHECK_THAT(caught.err, ContainsSubstring("heap-buffer-overflow"));
  CHECK(session.run_text({"debug", "sanitized.so", "--filter", "valid"}).status == 0);
  session.write("short.yaml", "sampling: {min_rounds: 2, time: 10ms}");
  CHECK(
      session.run_json({"run", "short.yaml", "sanitized.so", "--filter", "valid"}).get_value("valid", "allocations") ==
      1);

  const auto several = session.run_text({"debug", "plain.so"});
  CHECK(several.status == 2);
  CHECK_THAT(several.err, ContainsSubstring("--filter overrun"));
  CHECK(session.count_run_directories() == 0);
}

TEST_CASE(
    "a sanitized plugin can throw, run from a directory with a space, and start programs that are not sanitized") {
  const Session session;
  session.compile("sanitized", R"(#include <bench/bench.hpp>
BENCH_TRIAL("starts", t) {
  t.check(std::system("! grep -q 'lib.san' /proc/self/maps") == 0, "its child has no sanitizer");
  t.skip("it threw");
})",
                  test::sanitizer.empty() ? test::Arguments{"-fsanitize=address"} : test::Arguments{});
  std::filesystem::create_directory(session / "a b");
  const auto run = session.run_json({"run", "sanitized.so"}, {{"TMPDIR", session / "a b"}});
  CAPTURE(run.out, run.err);
  CHECK(run.get_result("starts")["message"].text == "it threw");
  CHECK(run.get_result("starts")["checks"].items.at(0)["passed"].get_bool());
}

TEST_CASE("doctor measures the smallest change that it can detect, and records nothing") {
  const Session session;
  const auto doctor =
      session.run_json({"doctor", "--filter", "arithmetic", "--max-time", test::sanitizer.empty() ? "6s" : "20s"});
  REQUIRE(doctor.status == 0);
  const host::Value& measured = doctor.json["resolution"].items.at(0);
  CHECK(measured["pairs"].get_number() >= 6);
  CHECK(measured["workload"].text == "arithmetic");
  // Every interval has a margin of 0.1% for page placement. analysis/resolution_test.cpp checks exact values.
  CHECK(measured["smallest_change"].number_or_nan() > 0.001);
  CHECK(!doctor.json["findings"].items.empty());
  CHECK(!std::filesystem::exists(session.get_history_path()));
}

TEST_CASE("the man page and the completion list each command's options") {
  const Session session;
  const auto page =
      test::run({"groff", "-man", "-ww", "-Tascii", "-P-cbou", test::get_build_path("share/man/man1/bench-host.1")});
  CHECK(page.err.empty());
  CHECK_THAT(page.out, ContainsSubstring("--against-set NAME=VALUE"));

  const auto completed = test::run(
      {"bash", "-c",
       R"(source "$0"; COMP_WORDS=(bench-host compare --rem); COMP_CWORD=2; _bench_host; echo "${COMPREPLY[@]}")",
       test::get_build_path("share/bash-completion/completions/bench-host")});
  CHECK(completed.out == "--remeasure\n");
}

TEST_CASE("new rejects a name that it cannot use, and overwrites nothing") {
  const Session session;
  session.write("taken/notes.txt", "mine");
  CHECK(session.run_text({"new", "taken"}).status == 2);
  CHECK(session.run_text({"new", "two words"}).status == 2);
  CHECK(!std::filesystem::exists(session / "taken/bench.yaml"));
  REQUIRE(session.run_text({"new", "free"}).status == 0);
  CHECK_THAT(test::read_file(session / "free/bench.yaml"), ContainsSubstring("build/free.so"));
  CHECK(std::filesystem::exists(session / "free/.github/workflows/bench.yml"));
}
