#include "end_to_end/session.hpp"

using test::Session;

namespace {

/// All of a page's code blocks in one language, joined.
std::string extract_code_blocks(const std::string& page, const std::string& language) {
  std::string code;
  bool is_in_block = false;
  for (const std::string& line : test::read_lines(test::get_source_path("docs/" + page))) {
    if (line.starts_with("```")) {
      is_in_block = line == "```" + language;
    } else if (is_in_block) {
      code += line + "\n";
    }
  }
  return code;
}

const test::Arguments strict_warning_flags{"-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"};

}  // namespace

TEST_CASE("the manual's examples compile without warnings, and pass") {
  const auto [page, min_result_count] =
      GENERATE(table<std::string, std::size_t>({{"plugins.md", 4}, {"sdk.md", 7}, {"google-benchmark.md", 3}}));
  const Session session;
  test::Arguments flags = strict_warning_flags;
  flags.insert(flags.end(), {"-I", test::get_source_path("sdk/include/bench/google")});
  session.compile("build/lookup", extract_code_blocks(page, "cpp"), flags);
  session.write("short.yaml", "sampling: {min_rounds: 2, time: 10ms}");
  const auto run =
      session.run_json({"run", session.write("bench.yaml", extract_code_blocks(page, "yaml")), "short.yaml"});
  CAPTURE(page, run.err, run.out);
  CHECK(run.status == 0);
  CHECK(run.json["results"].items.size() >= min_result_count);
}

TEST_CASE("the SDK's headers are free of warnings with both compilers and standards") {
  const std::string compiler = GENERATE("g++", "clang++");
  const std::string standard = GENERATE("-std=c++17", "-std=c++20");
  const Session session;
  test::Arguments command{compiler,
                          standard,
                          "-fsyntax-only",
                          "-I",
                          test::get_source_path("sdk/include"),
                          "-I",
                          test::get_source_path("sdk/include/bench/google"),
                          session.write("all.cpp", extract_code_blocks("sdk.md", "cpp") +
                                                       extract_code_blocks("google-benchmark.md", "cpp"))};
  command.insert(command.end(), strict_warning_flags.begin(), strict_warning_flags.end());
  const auto compiled = test::run(command);
  CAPTURE(compiler, standard, compiled.err);
  CHECK(compiled.status == 0);
}

TEST_CASE("the example in C runs") {
  const Session session;
  const auto run = session.run_json({"run", session.write_config("checksum"), "--set", "bytes=1KiB"});
  CHECK(run.status == 0);
  CHECK(run.get_value("checksum.adler32", "bytes_per_s") ==
        Approx(1024 * run.get_value("checksum.adler32", "ops_per_s")).epsilon(0.3));
}

TEST_CASE("a plugin built for the first ABI still runs") {
  const Session session;
  const auto run =
      session.run_json({"run", session.write_config("frozen_abi", "sampling: {iterations: 100}"), "--set", "cost=3us"});
  CHECK(run.status == 0);
  CHECK(run.get_value("frozen.loop", "time") == 3000);
  CHECK(run.get_value("frozen.loop", "phase") == 5000);
  CHECK(run.get_value("frozen.loop", "served") == 1);
  CHECK(run.get_value("frozen.loop", "threads") == 2);
  CHECK(run.get_result("frozen.loop")["facts"]["origin"].text == "1.0");
  CHECK(run.get_result("frozen.skip")["message"].text == "on purpose");
}
