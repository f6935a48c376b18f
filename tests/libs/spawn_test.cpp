#include "spawn/spawn.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/catch.hpp"
#include "support/files.hpp"

TEST_CASE("a child gets two descriptors whose numbers are exchanged") {
  const test::TempDir directory;
  const int first = open(directory.write("first", "").c_str(), O_WRONLY | O_CLOEXEC);
  const int second = open(directory.write("second", "").c_str(), O_WRONLY | O_CLOEXEC);
  const pid_t pid = spawn::spawn_process(
      {"sh", "-c", "echo $A >/dev/fd/$0; echo b >/dev/fd/$1", std::to_string(first), std::to_string(second)},
      {.descriptors = {{first, second}, {second, first}}, .environment = {"A=a"}}, "cannot start sh");
  waitpid(pid, nullptr, 0);
  close(first);
  close(second);
  CHECK(test::read_file(directory / "first") == "b\n");
  CHECK(test::read_file(directory / "second") == "a\n");
}

TEST_CASE("a program that cannot be spawned is reported with the cause") {
  CHECK_THROWS_WITH(spawn::spawn_process({"no-such-program"}, {}, "cannot start it"),
                    "cannot start it: No such file or directory");
}
