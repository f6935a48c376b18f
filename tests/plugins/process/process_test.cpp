#include <csignal>

#include "process/child_process.hpp"
#include "process/options.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace {

process::Options parse_options(std::vector<std::string> arguments) {
  std::vector<char*> pointers;
  for (auto& word : arguments) pointers.push_back(word.data());
  return process::Options(pointers);
}

}  // namespace

TEST_CASE("a child process exchanges lines, also after it was suspended") {
  process::ChildProcess child({{"cat"}});
  child.suspend();
  child.write_line("one");
  child.send_signal(SIGCONT);
  CHECK(child.read_line() == "one");
  child.send_signal(SIGKILL);
  CHECK(child.wait() == 128 + SIGKILL);
  CHECK_FALSE(child.read_line());
  CHECK_THROWS_WITH(child.write_line("two"), ContainsSubstring("cannot write to cat"));
}

TEST_CASE("a command has its own directory, input and output") {
  const test::TempDir directory;
  directory.write("first", "a");
  process::run_command({{"cat", "first", "-"}, directory.path(), directory.write("second", "b"), directory / "both"});
  CHECK(test::read_file(directory / "both") == "ab");
}

TEST_CASE("a failed command is an error with its own message") {
  CHECK_THROWS_WITH(process::run_command({{"sh", "-c", "echo why >&2; exit 3"}}), "sh exited with status 3: why");
  CHECK_THROWS_WITH(process::run_command({{"no-such-program"}}), ContainsSubstring("cannot run no-such-program"));
}

TEST_CASE("options are read in both forms, and errors name the option") {
  auto options = parse_options({"--a", "-1", "--b=--x=y", "--c", "3x", "--d", ""});
  CHECK(options.take_integer("a", -1, 1) == -1);
  CHECK(options.take_required("b") == "--x=y");
  CHECK_THROWS_WITH(options.take_integer("c", 0, 9), "c must be an integer from 0 to 9; received \"3x\"");
  CHECK_THROWS_WITH(options.take_required("e"), "option \"e\" is required");
  CHECK_THROWS_WITH(options.reject_unknown(), "unknown option \"d\"");
  CHECK_THROWS_WITH(parse_options({"--a", "--b", "1"}), "--a needs a value");
  CHECK_THROWS_WITH(parse_options({"--a=1", "--a=2"}), ContainsSubstring("twice"));
  CHECK_THROWS_WITH(parse_options({"stray"}), ContainsSubstring("stray"));
}
