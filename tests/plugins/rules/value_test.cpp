#include <map>
#include <random>

#include "rules/value/compare.hpp"
#include "rules/value/json.hpp"
#include "rules/value/path.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace rules;

TEST_CASE("JSON keeps its kinds, and the order of its keys") {
  Documents documents;
  CHECK(describe(documents.parse(R"({"z": [1, -2, 2.0, 18446744073709551615], "a": {"é\n": null}, "t": true})")) ==
        R"({"z": [1, -2, 2.0, 18446744073709551615u], "a": {"é\x0a": null}, "t": true})");
}

TEST_CASE("bad JSON is refused with its location") {
  Documents documents;
  CHECK_THROWS_WITH(documents.parse("{\n\"a\": 1,\n}", "x.json"), ContainsSubstring("x.json: parse error at line 3"));
  CHECK_THROWS_WITH(documents.parse(R"({"a": 1, "a": 2})"), ContainsSubstring(R"(the key "a" twice)"));
  CHECK_THROWS_WITH(documents.parse(std::string(5000, '[') + std::string(5000, ']')), ContainsSubstring("nested"));
  CHECK_THROWS_WITH(documents.parse("[123456789012345678901234]"), ContainsSubstring("64 bits"));
  CHECK_THROWS_AS(documents.parse(""), InvalidInput);
  const test::TempDir directory;
  CHECK_THROWS_WITH(documents.read(directory / "absent.json"), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(documents.read(directory.path()), ContainsSubstring("directory"));
  CHECK_THROWS_WITH(documents.read_lines(directory.write("a.jsonl", "1\n\n{\n")),
                    ContainsSubstring("a.jsonl:3: parse error at column 2"));
  CHECK_THROWS_WITH(documents.read_lines(directory.write("b.jsonl", "\n")), ContainsSubstring("is empty"));
}

TEST_CASE("JSON Lines read the same however they were saved") {
  const test::TempDir directory;
  const auto digest = [&](std::string_view content) {
    Documents documents;
    CHECK(documents.read_lines(directory.write("lines.jsonl", content)).size() == 2);
    return documents.digest();
  };
  const std::string clean = digest("{\"a\":1}\n{\"a\":2}\n");
  CHECK(digest("\xef\xbb\xbf{\"a\": 1}\r\n\r\n  \r\n{\"a\": 2}") == clean);
  CHECK(digest("{\"a\":1}\n{\"a\":3}\n") != clean);
  CHECK(digest("{\"a\":1}\n{\"b\":2}\n") != clean);
}

TEST_CASE("a key index agrees with std::map on keys that differ in one byte") {
  std::mt19937 random(7);
  const auto random_key = [&] {
    std::string key(random() % 40, 'a');
    if (!key.empty()) key[random() % key.size()] = static_cast<char>(random() % 3);
    return key;
  };
  Arena arena;
  std::vector<Value> keys;
  std::map<std::string, std::uint32_t> positions;
  for (std::uint32_t i = 0; i < 1000; ++i) {
    keys.push_back(Value::string(arena.copy(random_key())));
    positions.emplace(keys.back().text(), i);
  }
  const KeyIndex& index = KeyIndex::build(keys, arena);
  for (int i = 0; i < 5000; ++i) {
    const std::string key = random_key();
    REQUIRE(index.position(Key(key)) == (positions.contains(key) ? positions[key] : KeyIndex::absent));
  }
}

TEST_CASE("numbers of all kinds are one key and one value") {
  Arena arena;
  const Value keys[] = {Value::integer(-1), Value::integer(1)};
  const KeyIndex& index = KeyIndex::build(keys, arena);
  CHECK(index.contains(Value::real(-1)));
  CHECK(index.contains(Value::unsigned_integer(1)));
  CHECK_FALSE(index.contains(Value::unsigned_integer(~0ULL)));
  CHECK_FALSE(index.contains(Value::real(1.5)));
  CHECK_FALSE(index.contains(Value::boolean(true)));
  CHECK_FALSE(index.contains(Value()));
  CHECK(equal(Value::integer(1), Value::real(1)));
  CHECK_FALSE(equal(Value::integer(-1), Value::unsigned_integer(~0ULL)));
}

TEST_CASE("a path walks maps and lists") {
  Documents documents;
  Arena arena;
  const Value document = documents.parse(R"({"a": [{"b": 5}], "0": 6})");
  const auto at = [&](std::string_view path) { return Path::parse(path, arena)->find_in(document); };
  CHECK(at("a.0.b")->as_int() == 5);
  CHECK(at("0")->as_int() == 6);
  for (const char* absent : {"a.1", "a.b", "a.0x", "a.0.b.c", "x"}) CHECK(at(absent) == nullptr);
  for (const char* malformed : {"", ".a", "a.", "a..b"}) CHECK_FALSE(Path::parse(malformed, arena));
}

TEST_CASE("an arena reuses its memory, and keeps to its limit") {
  Arena arena(1 << 20);
  const void* first = arena.allocate<char>(100);
  for (int i = 0; i < 100; ++i) {
    arena.clear();
    REQUIRE(arena.allocate<char>(100) == first);
    std::ignore = arena.allocate<char>(500'000 + i * 8);
  }
  CHECK_THROWS_AS(arena.allocate<char>(600'000), ArenaFull);
}
