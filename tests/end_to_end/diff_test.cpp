// `diff` builds unchanged projects. Verdicts are on a counter, never on the clock.

#include <csignal>

#include "end_to_end/session.hpp"

namespace {

namespace fs = std::filesystem;

const std::string suite_source = R"(#include <benchmark/registration.h>
#include <benchmark/state.h>
#include <fstream>
int get_cost();
static void BM_Cost(benchmark::State& state) {
  int factor = 0;
  std::ifstream("data/factor.txt") >> factor;
  for (auto _ : state) benchmark::DoNotOptimize(get_cost());
  state.counters["cost"] = factor * get_cost();
}
BENCHMARK(BM_Cost);
)";

/// A git repository with a library, a benchmark of it and a data file.
class Project {
 public:
  explicit Project(const std::string& cmake_lines) {
    write("CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.22)\nproject(demo CXX)\nset(CMAKE_CXX_STANDARD 11)\n"
          "add_compile_options(-O0 -Wall -Wextra -pedantic -Werror)\nadd_library(cost cost.cpp)\n" +
              cmake_lines);
    write("suite.cpp", suite_source);
    write("data/factor.txt", "1");
    write_cost(10);
    write("bench.yaml",
          "sampling: {time: 5ms, min_rounds: 6, counters: false}\nthresholds: {time: off, p95: off, cost: 5%}\n");
    run_git({"init", "--quiet", "--initial-branch=main"});
  }

  void write(const std::string& name, const std::string& content) const {
    session.write("my project/" + name, content);
  }
  void write_cost(int cost) const { write("cost.cpp", "int get_cost() { return " + std::to_string(cost) + "; }\n"); }

  std::string run_git(test::Arguments arguments) const {
    arguments.insert(arguments.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c",
                                         "protocol.file.allow=always"});
    const auto result = test::run(arguments, {}, root);
    REQUIRE(result.status == 0);
    return result.out;
  }

  void commit() const {
    run_git({"add", "--all"});
    run_git({"commit", "--quiet", "--message=change"});
  }

  [[nodiscard]] test::Program start(test::Arguments arguments) const {
    arguments.insert(arguments.begin(), test::get_build_path("bin/bench-host"));
    arguments.insert(arguments.end(), {"--format", "json"});
    return test::Program(
        arguments,
        {{"XDG_CACHE_HOME", session / "cache"}, {"XDG_STATE_HOME", session / "state"}, {"BENCH_HOST_DB", ""}}, root);
  }

  test::JsonOutput run(const test::Arguments& arguments) const {
    test::JsonOutput output{start(arguments).wait()};
    if (!output.out.empty()) output.json = host::parse_json(output.out);
    return output;
  }

  /// Returns the name and modification time of every file, those of git included.
  [[nodiscard]] std::map<fs::path, fs::file_time_type> list_files() const {
    std::map<fs::path, fs::file_time_type> files;
    for (const auto& entry : fs::recursive_directory_iterator(root)) files[entry.path()] = entry.last_write_time();
    return files;
  }

  test::Session session;
  std::string root = session / "my project";
};

const std::string optional_suite = R"(option(DEMO_BUILD_BENCHMARKS "" OFF)
if(DEMO_BUILD_BENCHMARKS)
  find_package(benchmark REQUIRED)
  add_executable(suite suite.cpp)
  target_link_libraries(suite cost benchmark::benchmark_main)
endif()
)";

void check_diff(const test::JsonOutput& output, double base, double current, const std::string& scenario = "BM_Cost") {
  INFO(output.err);
  CHECK(output.get_change(scenario, "cost")["base"].get_number() == base);
  CHECK(output.get_change(scenario, "cost")["new"].get_number() == current);
  CHECK(output.status == (current > base ? 1 : 0));
}

void check_diff_error(const test::JsonOutput& output, const std::string& message) {
  CHECK(output.status == 2);
  CHECK_THAT(output.err, ContainsSubstring(message));
}

}  // namespace

TEST_CASE("diff compares each revision's own code and data, and writes nothing to the repository") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitized worker cannot be preloaded");
  const Project project(optional_suite);
  project.commit();
  project.write_cost(20);
  const auto files = project.list_files();
  check_diff(project.run({"diff"}), 10, 20);
  CHECK((project.list_files() == files));
  CHECK(project.run({"runs"}).json["runs"].items.size() == 1);

  project.run_git({"checkout", "--quiet", "-b", "topic"});
  project.commit();
  project.write("data/factor.txt", "3");
  check_diff(project.run({"diff", "main"}), 10, 60);

  const std::string lists = test::read_file(project.root + "/CMakeLists.txt");
  project.write("cost.cpp", "int get_cost() { return COST; }\n");
  for (const int cost : {30, 40}) {
    project.write("CMakeLists.txt", lists + "set(COST " + std::to_string(cost) +
                                        " CACHE STRING cost)\ntarget_compile_definitions(cost PRIVATE COST=${COST})\n");
    check_diff(project.run({"diff", "main"}), 10, 3 * cost);
  }

  project.write("cost.cpp", "int get_cost() { return undeclared; }\n");
  check_diff_error(project.run({"diff", "main"}), "cost.cpp:1:25: error");
  check_diff_error(project.run({"diff", "mian"}), "unknown revision \"mian\"");
  const std::string runs = project.run({"runs"}).out;
  CHECK_THAT(project.run({"prune", "--cache", "--older-than", "30d"}).err, ContainsSubstring("Deleted 0 B"));
  CHECK(project.run({"prune", "--cache", "--older-than", "1ms"}).status == 0);
  CHECK(project.run({"runs"}).out == runs);
  CHECK(project.run({"prune", "--cache"}).status == 0);
  CHECK(std::ranges::none_of(fs::directory_iterator(project.session / "cache/bench-host"),
                             [](const auto& entry) { return entry.is_directory(); }));
}

TEST_CASE("diff names the variable to set if its cache or its history cannot be written") {
  const auto [directory, variable] =
      GENERATE(table<std::string, std::string>({{"cache", "XDG_CACHE_HOME"}, {"state", "XDG_STATE_HOME"}}));
  const Project project(optional_suite);
  project.commit();
  project.session.write(directory, "a file in place of the directory");
  check_diff_error(project.run({"diff"}), "set " + variable + " to a writable directory");
}

TEST_CASE("diff measures two suites of one scenario name, from a vendored and a downloaded Google Benchmark") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitized worker cannot be preloaded");
  const Project project(R"(add_subdirectory(vendor)
include(FetchContent)
FetchContent_Declare(google GIT_REPOSITORY https://example.invalid/google/benchmark.git)
FetchContent_MakeAvailable(google)
add_library(suite OBJECT suite.cpp)
target_link_libraries(suite vendored)
add_executable(first)
target_link_libraries(first suite cost vendored benchmark::benchmark_main)
add_executable(second)
target_link_libraries(second suite cost -lbenchmark_main -lbenchmark)
)");
  project.write(
      "vendor/CMakeLists.txt",
      "add_library(vendored src/benchmark_register.cc)\ntarget_include_directories(vendored PUBLIC include)\n");
  project.write("vendor/src/benchmark_register.cc", "#error the library is not compiled\n");
  project.write("vendor/include/benchmark/state.h", "#error the header is not included\n");
  project.commit();
  project.write_cost(5);
  project.commit();
  const auto output = project.run({"diff", "HEAD~1", "HEAD"});
  check_diff(output, 10, 5, "first:BM_Cost");
  check_diff(output, 10, 5, "second:BM_Cost");
}

TEST_CASE("diff runs a config's build command on submodules and untracked files") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitized worker cannot be preloaded");
  const Project library("");
  library.commit();
  const Project project("");
  project.run_git({"submodule", "add", "--quiet", library.root, "library"});
  project.write("bench.yaml",
                test::read_file(project.root + "/bench.yaml") +
                    "build: {run: g++ suite.cpp library/cost.cpp -lbenchmark_main -o suite, outputs: [suite]}\n");
  project.commit();
  project.write("library/untracked.hpp", "constexpr int cost = 30;\n");
  project.write("library/cost.cpp", "#include \"untracked.hpp\"\nint get_cost() { return cost; }\n");
  check_diff(project.run({"diff"}), 10, 30);
}

TEST_CASE("diff names what keeps it from starting, and a killed one leaves no process or lock") {
  const Project project("");
  project.commit();
  check_diff_error(project.run({"diff"}), "no benchmark target");
  CHECK(
      project.session.run_text({"diff"}, {{"GIT_CEILING_DIRECTORIES", project.session.path().parent_path()}}).status ==
      2);

  const std::string pid_file = project.session / "pid";
  project.write("bench.yaml", "build: {run: 'echo $$ > " + pid_file + "; exec sleep 60', outputs: [suite]}\n");
  test::Program first = project.start({"diff"});
  REQUIRE(test::wait_until([&] { return fs::exists(pid_file) && fs::file_size(pid_file) > 0; }));
  check_diff_error(project.run({"diff"}), "another `bench-host diff` is running");
  first.signal(SIGKILL);
  first.wait();
  CHECK(test::wait_until([&] { return !fs::exists("/proc/" + test::read_lines(pid_file).at(0)); }));

  project.run_git({"checkout", "--quiet", "bench.yaml"});
  project.write(".git/shallow", project.run_git({"rev-parse", "HEAD"}));
  check_diff_error(project.run({"diff", "HEAD~1"}), "shallow clone");
}

TEST_CASE("diff leaves out, and names, a discovered program that needs arguments") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitized worker cannot be preloaded");
  const Project project(optional_suite + R"(if(DEMO_BUILD_BENCHMARKS)
  add_executable(picky picky.cpp)
  target_link_libraries(picky benchmark::benchmark)
endif()
)");
  project.write("picky.cpp", "#include <benchmark/benchmark.h>\nint main(int count, char**) { return count < 2; }\n");
  project.commit();
  const auto output = project.run({"diff"});
  check_diff(output, 10, 10);
  CHECK_THAT(output.out, ContainsSubstring("picky was not measured, because it fails in both revisions"));
  CHECK(project.run({"diff", "--target", "picky"}).status == 2);
}

TEST_CASE("bisect builds the commits that have no run, and skips one that does not build") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitized worker cannot be preloaded");
  const Project project(
      "find_package(benchmark REQUIRED)\nadd_executable(suite suite.cpp)\n"
      "target_link_libraries(suite cost benchmark::benchmark_main)\n");
  project.commit();
  project.write_cost(20);
  project.commit();
  project.write("cost.cpp", "#error broken\n");
  project.commit();
  project.write_cost(21);
  project.commit();
  project.write("notes.txt", "no change in cost");
  project.commit();
  const auto bisection = project.run({"bisect", "HEAD~4", "HEAD", "--strict"});
  INFO(bisection.err);
  REQUIRE(bisection.status == 0);
  CHECK(bisection.json["commit"].text + '\n' == project.run_git({"rev-parse", "HEAD~3"}));
  CHECK(bisection.json["comparison"]["change"].get_number() == Approx(1));
  CHECK_THAT(bisection.json["steps"].items.at(1)["message"].text, ContainsSubstring("#error broken"));
}
