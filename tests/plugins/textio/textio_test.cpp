#include <sys/stat.h>

#include <cmath>
#include <random>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "textio/files.hpp"
#include "textio/json.hpp"

using namespace textio;
using namespace std::string_literals;

namespace {

std::string read_numbered_lines(const std::string& path) {
  std::string all;
  for_each_line(path, [&](std::string_view line, std::size_t number) {
    all.append(std::to_string(number)).append("=").append(line).append(";");
  });
  return all;
}

}  // namespace

TEST_CASE("lines and their numbers are the same for every line terminator") {
  const test::TempDir directory;
  const std::string content = GENERATE("a\n\n\u00E9\n", "a\n\n\u00E9", "\uFEFFa\r\n\r\n\u00E9\r\n\r\n", "a\r\r\u00E9\r",
                                       "a \t\n \r\n\uFEFF\u00E9\n");
  CHECK(read_numbered_lines(directory.write("d\u00E9j\u00E0 vu", content)) == "1=a;3=\u00E9;");
  CHECK(read_text(directory.write("whole", "\uFEFF{}\r\n")) == "{}\r\n");
}

TEST_CASE("a line or its terminator may span two read chunks") {
  std::mt19937 random(3);
  const test::TempDir directory;
  for (const std::size_t max_length : {2, 3, 700'000}) {
    std::string content;
    std::string expected;
    for (int number = 1; content.size() < 1'100'000; ++number) {
      const std::string line = "\u00E9" + std::string(random() % max_length, 'x');
      content += line + "\r\n";
      expected += std::to_string(number) + "=" + line + ";";
    }
    CHECK((read_numbered_lines(directory.write("long", content)) == expected));
  }
}

TEST_CASE("another encoding is rejected with its line") {
  const test::TempDir directory;
  const auto [content, line] =
      GENERATE(table<std::string, std::string>({{"a\ncaf\xE9\n", "2"}, {"\xFF\xFEx\0\n\0"s, "1"}, {"x\0\n\0"s, "1"}}));
  const std::string path = directory.write("file", content);
  CHECK_THROWS_WITH(read_numbered_lines(path), ContainsSubstring("file:" + line + ": this is not UTF-8"));
  CHECK_THROWS_WITH(read_text(path), ContainsSubstring("file:" + line + ": this is not UTF-8"));
}

TEST_CASE("a pipe, a device or an oversized file is rejected") {
  const test::TempDir directory;
  REQUIRE(mkfifo((directory / "pipe").c_str(), 0600) == 0);
  CHECK_THROWS_WITH(read_text(directory / "pipe"), ContainsSubstring("a pipe or a device"));
  CHECK_THROWS_WITH(read_numbered_lines("/dev/zero"), ContainsSubstring("a pipe or a device"));

  const std::string path = directory.write("large", std::string(1 << 20, 'x'));
  CHECK(read_text(path, 1).size() == 1 << 20);
  std::filesystem::resize_file(path, (64 << 20) + 1);
  CHECK_THROWS_WITH(read_text(path), ContainsSubstring("larger than the limit of 64 MiB"));
  CHECK_THROWS_WITH(read_numbered_lines(path),
                    ContainsSubstring("large:1: the line is longer than the limit of 16 MiB"));
  std::filesystem::resize_file(path, (256 << 20) + 1);
  CHECK_THROWS_WITH(read_numbered_lines(path), ContainsSubstring("larger than the limit of 256 MiB"));
}

TEST_CASE("JSON serialization escapes any string") {
  CHECK(to_json_object({{"a\"", to_json_array({to_json_string("\\\n\x01\xFF"), to_json_number(0.5),
                                               to_json_number(std::nan(""))})},
                        {"b", to_json_object({})}}) == "{\"a\\\"\":[\"\\\\\\n\\u0001\uFFFD\",0.5,null],\"b\":{}}");
}
