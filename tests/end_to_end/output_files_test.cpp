#include <sys/stat.h>

#include "end_to_end/session.hpp"

namespace fs = std::filesystem;

TEST_CASE("an output that cannot be written in full leaves the earlier file, and no temporary one") {
  const test::Session session;
  REQUIRE(session.run_text({"run", session.write_config("valid", "include: [work]")}).status == 0);
  const std::string command = GENERATE("export", "show", "report");
  const std::string output = session.write("out/run.json", "earlier");
  const auto limited = test::run({"prlimit", "--fsize=512", test::get_build_path("bin/bench-host"), command, "--output",
                                  output, "--db", session.get_history_path()});
  CHECK(limited.status == 3);
  CHECK(test::read_file(output) == "earlier");
  CHECK(std::distance(fs::directory_iterator(session / "out"), {}) == 1);
}

TEST_CASE("an output keeps its symbolic link and permissions, and may be a pipe or stdout") {
  const test::Session session;
  REQUIRE(session.run_text({"import", session.write("go.txt", "BenchmarkA 1 5 ns/op\nPASS\n")}).status == 0);
  const std::string expected = session.run_text({"export"}).out;

  const auto permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(session.write("real/kept.json", "earlier"), permissions);
  fs::create_symlink("real/kept.json", session / "link.json");
  fs::create_symlink("real/new.json", session / "dangling.json");
  REQUIRE(session.run_text({"export", "--output", "link.json", "--output", "dangling.json"}).status == 0);
  CHECK(test::read_file(session / "real/kept.json") == expected);
  CHECK(test::read_file(session / "real/new.json") == expected);
  CHECK(fs::status(session / "real/kept.json").permissions() == permissions);

  CHECK(session.run_text({"export", "--output", "/dev/stdout"}).out == expected);
  REQUIRE(mkfifo((session / "pipe").c_str(), 0600) == 0);
  test::Program reader({"cat", session / "pipe"});
  REQUIRE(session.run_text({"export", "--output", "pipe"}).status == 0);
  CHECK(reader.wait().out == expected);
}

TEST_CASE("no output option overwrites an input, under any name") {
  const test::Session session;
  const std::string config = session.write(
      "config.json", R"({"plugins": [{"path": ")" + test::get_fixture_path("valid") + R"(", "files": ["declared.txt"]}],
        "include": ["params"], "scenarios": [{"match": "params", "params": {"text": "data.csv"}}],
        "sampling": {"min_rounds": 2, "time": "10ms"}})");
  session.write("declared.txt", "declared");
  session.write("data.csv", "data");
  REQUIRE(session.run_text({"run", config}).status == 0);
  REQUIRE(session.run_text({"export", "--output", "run.json"}).status == 0);
  fs::create_symlink("run.json", session / "symbolic.json");
  fs::create_hard_link(session / "run.json", session / "hard.json");

  const auto read_inputs = [&] {
    std::string contents;
    for (const char* name : {"config.json", "declared.txt", "data.csv", "run.json", "history.sqlite"})
      contents += test::read_file(session / name);
    return contents;
  };
  const std::string before = read_inputs();
  const std::vector<std::pair<test::Arguments, test::Variables>> commands{
      {{"show", "run.json", "--output", "run.json"}, {}},
      {{"show", "run.json", "--output", "symbolic.json"}, {}},
      {{"show", "run.json"}, {{"BENCH_JSON", "hard.json"}}},
      {{"show"}, {{"GITHUB_STEP_SUMMARY", session.get_history_path()}}},
      {{"compare", "1", "run.json", "--output", "./run.json"}, {}},
      {{"import", "run.json", "--output", "run.json"}, {}},
      {{"export", "run.json", "--output", "run.json"}, {}},
      {{"export", "--output", "history.sqlite"}, {}},
      {{"report", "run.json", "1", "--output", "run.json"}, {}},
      {{"list", config, "--output", config}, {}},
      {{"run", config, "--output", "declared.txt"}, {}},
      {{"run", config, "--output", "data.csv"}, {}},
      {{"run", config, "--against", "run.json", "--output", "run.json"}, {}},
      {{"run", config, "--db", "new.json", "--output", "new.json"}, {}},
      {{"profile", config, "--folded", "history.sqlite"}, {}}};
  for (const auto& [arguments, variables] : commands) {
    CAPTURE(arguments);
    const auto rejected = session.run_text(arguments, variables);
    CHECK(rejected.status == 2);
    CHECK_THAT(rejected.err, ContainsSubstring("would overwrite the input"));
    REQUIRE((read_inputs() == before));
  }
}
