#include "config/yaml.hpp"

#include <random>

#include "json/json.hpp"
#include "support/catch.hpp"

using namespace host;

namespace {

std::string convert_yaml_to_json(const std::string& yaml) {
  return to_json(parse_yaml(yaml, "c.yaml"));
}

Value make_random_tree(std::mt19937& random, int depth) {
  static const Names scalars{"0123", "1.10", "1e6",    "NO", "true",    "null",    "~",    "",
                             "a: b", "- x",  "#c",     "*",  "\"",      "'",       "a\nb", " x ",
                             "[",    ",",    "\u00E9", "<<", "\u201Cx", "x\u00A0", "000",  "a\rb"};
  const auto kind = random() % (depth == 0 ? 2 : 4);
  const std::string& scalar = scalars[random() % scalars.size()];
  if (kind < 2) return kind == 0 ? Value(scalar) : Value::typed(scalar);
  Value tree = kind == 2 ? Value::list() : Value::map();
  for (auto count = random() % 4; count != 0; --count) {
    kind == 2 ? tree.push(make_random_tree(random, depth - 1))
              : tree.set("k" + scalar + std::to_string(count), make_random_tree(random, depth - 1));
  }
  return tree;
}

}  // namespace

TEST_CASE("byte-order marks, line endings and document markers do not change the parsed tree") {
  const std::string expected = convert_yaml_to_json("a: {x: 1, y: two}\nb: {x: 1, y: 3}\nc: |\n  text\n");
  CHECK(convert_yaml_to_json("\xEF\xBB\xBF"
                             "a: {x: 1, y: two}\r\nb:\r\n  x: 1\r\n  y: 3\r\nc: |\r\n  text\r\n") == expected);
  CHECK(convert_yaml_to_json("---\na: &base {x: 1, y: two}\nb: {x: 1, y: 3, <<: *base}\nc: |\n  text\n---\n") ==
        expected);
  CHECK(convert_yaml_to_json("# one\ra: {x: 1, y: two}\r\nb: {x: 1, y: 3}\rc: |\r  text\r") == expected);
  CHECK(parse_yaml("a: &base {x: 1, y: two}\nb: {<<: [*base], y: 3}", "")["b"]["y"].get_number() == 3);
  CHECK(parse_yaml("a: &base {x: 1, y: two}\nb: {<<: *base, y: 3}", "")["b"]["x"].get_number() == 1);
}

TEST_CASE("only true, false and ordinary numbers get a type") {
  CHECK(convert_yaml_to_json("[0123, NO, on, 1.10, 1e6, 10_000, \"5\", true, ~, 9007199254740993]") ==
        R"(["0123","NO","on",1.1,1000000,10000,"5",true,null,9007199254740993])");
  CHECK(parse_yaml("1.10", "").spelling() == "1.10");
}

TEST_CASE("invalid YAML is rejected with its line number") {
  const auto [yaml, message] = GENERATE(table<std::string, std::string>({
      {"a: 1\nb: 2\na: 3\n", "c.yaml:3:1: duplicate key \"a\"; it is already on line 1"},
      {"a: 1\n---\nb: 2\n", "c.yaml:2:1: a second YAML document"},
      {"{a: 1}\n,\n", "c.yaml:2:1: unexpected token; is it a stray comma?"},
      {"a: 1\nb: {x: 1,, y: 2}\n", "c.yaml:2:"},
      {"a: 1\nb: \"open\nc: 2\n", "c.yaml:2:4: this quote is never closed"},
      {"a: 1\nb: ['open]\nc: 2\n", "c.yaml:2:5: this quote is never closed"},
      {"a: \"open\nb: 2\nc: \"closed\"\n", "is a quote left open on line 1?"},
      {"a: [*x]\n", "put a pattern that starts with * in quotes"},
      {"a: 1\nb: caf\xE9\n", "c.yaml:2: this is not UTF-8"},
      {std::string("\xFF\xFEx\0:\0", 6), "c.yaml:1: this is not UTF-8"},
      {"a: \u201Cexact\u201D\n", "c.yaml:1:4: YAML treats a curly quote as part of the value"},
      {"a: exact\u00A0\n", "c.yaml:1:4: YAML treats a no-break space as part of the value"},
      {"a: [100, 1,000]\n", "c.yaml:1:10: a comma separates two items; write 1_000"},
      {std::string(1'000'000, '['), "nested deeper than the limit"},
      {"a: 1\nb:\u00A02\nc: 3\n", "no-break space"},
      {"```yaml\na: 1\n```\n", "c.yaml:1:1: invalid YAML: the character ` is reserved"},
      {"a: &x [*x]\n", "inside its own anchor"},
      {"a: " + std::string(100, '[') + std::string(100, ']'), "nested deeper than the limit"},
  }));
  CHECK_THROWS_WITH(parse_yaml(yaml, "c.yaml"), ContainsSubstring(message));
}

TEST_CASE("alias expansion is limited") {
  std::string yaml = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 12; ++level) {
    const std::string child_alias = "*a" + std::to_string(level - 1) + ", ";
    yaml += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [" + child_alias + child_alias +
            child_alias + child_alias + child_alias + child_alias + "x]\n";
  }
  CHECK_THROWS_WITH(parse_yaml(yaml, "c.yaml"), ContainsSubstring("exceeds the limit"));
}

TEST_CASE("random trees round-trip through YAML") {
  std::mt19937 random(5);
  for (int attempt = 0; attempt < 500; ++attempt) {
    const Value tree = Value::map().set("root", make_random_tree(random, 3));
    CAPTURE(to_yaml(tree));
    REQUIRE(convert_yaml_to_json(to_yaml(tree)) == to_json(tree));
    REQUIRE(to_yaml(parse_yaml(to_yaml(tree), "")) == to_yaml(tree));
  }
}
