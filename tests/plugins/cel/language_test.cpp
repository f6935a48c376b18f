#include <fmt/format.h>

#include <random>

#include "outcome.hpp"
#include "support/catch.hpp"

using test::check_outcomes;
using test::outcome;

namespace {

std::string repeat(std::string_view text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace

TEST_CASE("literals and grammar") {
  check_outcomes({
      {"[0x1F, -0x10, 7u, 0XfU, .5, 1e2, 1.5E-1, 007, 1e-999,]", "[31, -16, 7u, 15u, 0.5, 100.0, 0.15, 7, 0.0]"},
      {R"('\x41\101\u00e9\U0001F600' + r'\n' + """a"b""")", R"("AAé😀\\na\"b")"},
      {R"(b'\xff\377é' + BR'\x')", R"(b"\xff\xff\xc3\xa9\\x")"},
      {"1 + // one\r\n 2 * 3 - 4 % 3", "6"},
      {"1 - -1 - 1", "1"},
      {"true || false && false", "true"},
      {"1 < 2 == true", "true"},
      {"false ? 1 : true ? 2 : 3", "2"},
      {"{'a-b': 1, 'if': 2,}.`a-b` + {'if': 2}.if", "3"},
      {"[1].map(data, data + .data.n)", "[8]"},
      {"-data.l[1]", "-2"},
  });
}

TEST_CASE("a syntax error points at its column") {
  check_outcomes({
      {"", "refused: column 1: expected a value, but found the end"},
      {"'é' + * 2", R"(refused: column 7: expected a value, but found "*")"},
      {"1 +\n  (2", "refused: line 2, column 5: expected ')'"},
      {"data.n = 1", "refused: column 8: unexpected '='"},
      {"1 2", "refused: column 3: expected an operator"},
      {"'abc", "refused: column 1: the string is not closed"},
      {"'a\\", "refused: column 1: the string is not closed"},
      {R"('a\d')", "refused: column 3: invalid escape"},
      {R"('\ud800')", "refused: column 2: invalid Unicode"},
      {R"(b'\u0041')", "refused: column 3: invalid escape"},
      {"'\xff'", "refused: column 1: the string is not valid UTF-8"},
      {std::string("1\0", 2), "refused: column 2: unexpected character"},
      {"9223372036854775808", "refused: column 1: the number does not fit"},
      {"18446744073709551616u", "refused: column 1: the number does not fit"},
      {"1e999", "refused: column 1: the number is too large"},
      {"while", "refused: column 1: 'while' is a reserved word"},
      {"has(data)", "refused: column 5: has() needs a field"},
      {"[1].all(1, true)", "refused: column 9: the first argument of all"},
      {"size([],)", "refused: column 9"},
      {"a.B{c: 1}", "refused: column 4: protobuf messages"},
  });
}

TEST_CASE("the checker refuses what can never work, and lets dyn through") {
  check_outcomes({
      {"1 + 1.0", "refused: column 3: no such overload: '+' applied to (int, double); convert"},
      {"1 == 'a'", "refused: column 3: no such overload"},
      {"[1] + ['a']", "refused: column 5: no such overload: '+' applied to (list(int), list(string))"},
      {"[1, 2].map(x, string(x)).all(s, s > 1)", "refused: column 35: no such overload: '>' applied to (string, int)"},
      {"{'a': 1}.a.b", "refused: column 12: type int has no fields"},
      {"{'a': 1}[1]", "refused: column 9"},
      {"[1][0u]", "refused: column 4"},
      {"'a' in [1]", "refused: column 5"},
      {"1 && true", "refused: column 1: expected a bool"},
      {"true ? 1 : 'a'", "refused: column 6: the branches have different types"},
      {"'abc'.all(c, true)", "refused: column 7: expected a list or a map"},
      {"[1].filter(x, x)", "refused: column 15: expected a bool"},
      {"[1].all(x, true) && x", "refused: column 21: undeclared reference to 'x'; declared: data"},
      {"nope(1)", "refused: column 1: undeclared function 'nope'"},
      {"contains('a', 'b')", "refused: column 1: no such overload: write value.contains(...)"},
      {"size()", "refused: column 1: no such overload"},
      {"size('a', 'b')", "refused: column 1: no such overload"},
      {"'a'.contains()", "refused: column 5: no such overload"},
      {"inList('x', 1)", R"(refused: column 8: no such list: "x")"},
      {"1 < 1.5 && 2u > -1", "true"},
      {"[1, 'a'][1] + 'b'", R"("ab")"},
      {"[] + [1] + data.l", "[1, 1, 2, 3]"},
  });
  const std::string doubling = "[1]" + repeat(".map(x, {x: x})", 40);
  CHECK_THAT(outcome(doubling + " == " + doubling), ContainsSubstring("unsupported key type"));
  CHECK(outcome("nope(x) || 1 + 'a' || true", false) == "true");
}

TEST_CASE("an evaluation error points at its column, and logic absorbs it") {
  check_outcomes({
      {"data.m.c.d", R"(error: column 8: no such key: "c")"},
      {"data.n.c", "error: column 8: no such overload: expected a map"},
      {"data.n + data.x", "error: column 8: no such overload: '+' applied to (int, double)"},
      {"1 + 2 / (data.n - 7)", "error: column 7: division by zero"},
      {"data.n * 9223372036854775807", "error: column 8: integer overflow"},
      {"-9223372036854775808 % -1", "error: column 22: integer overflow"},
      {"data.l[-1]", "error: column 7: index -1 is out of range for a list of 3"},
      {"{data.n: 1, 7u: 2}", "error: column 1: repeated key"},
      {"{data.x: 1}", "error: column 1: unsupported key type"},
      {"data.absent == 'a'", "error: column 6"},
      {"data.absent in ['a']", "error: column 6"},
      {"data.absent || true", "true"},
      {"data.absent && false", "false"},
      {"data.absent && true", "error: column 6"},
      {"data.n || false", "error: column 8: no such overload: expected a bool"},
      {"[0, 1].exists(x, 1 / x == 1)", "true"},
      {"['x', 'y', 'n'].all(k, string(data[k]) + k != '')", R"(error: column 35: no such key: "y")"},
      {"[1, 0].exists_one(x, 1 / x == 1)", "error: column 24"},
  });
}

TEST_CASE("functions and macros") {
  check_outcomes({
      {"[size(data.s), data.s.size(), size(bytes(data.s)), size(data.m)]", "[5, 5, 6, 1]"},
      {"data.l.map(x, x != 2, {'v': x, 'all': data.l.filter(y, y < x)})",
       R"([{"v": 1, "all": []}, {"v": 3, "all": [1, 2]}])"},
      {"data.l.map(x, data.l.map(x, x * 2)[0] + x)", "[3, 4, 5]"},
      {"data.m.map(k, k + '!')", R"(["a!"])"},
      {"[has(data.none), has(data.m.z), data.none == null, data.n == 7.0, data.n != 'a']",
       "[true, false, true, true, true]"},
      {"[data.long == 'a string of more than sixteen bytes', data.long == 'a string OF more than sixteen bytes']",
       "[true, false]"},
      {"[hasPath(data, 'm.a.b'), hasPath(data, data.p), hasPath(data, 'l.2'), hasPath(data, 'n.x'), hasPath(1, 'a')]",
       "[true, true, true, false, false]"},
      {"hasPath(data, 'a..b')", "error: column 1: hasPath needs a path"},
      {"inList(data.l, 2.0)", "true"},
      {"inList(data.s, 1)", "error: column 1: no such list"},
      {"[data.s.matches(data.re), matches(data.s, 'l{2}o$'), data.s.matches('^l')]", "[true, true, false]"},
      {"data.s.matches('(')", "error: column 8: invalid regular expression"},
      {"[0.0/0.0 < 1, 0.0/0.0 >= 1, 0.0/0.0 in [0.0/0.0]]", "[false, false, false]"},
      {"[int('+5'), int(-2.9), uint('5'), double('-Infinity'), string(true), string(1e21), string(2.0)]",
       R"([5, -2, 5u, -inf, "true", "1e+21", "2"])"},
      {"int('1.5')", "error: column 1: cannot convert"},
      {"int(double('NaN'))", "error: column 1: nan is out of range"},
      {"uint('-1')", "error: column 1: cannot convert"},
      {"double('')", "error: column 1: cannot convert"},
  });
}

TEST_CASE("timestamps and durations") {
  check_outcomes({
      {"string(timestamp('2024-02-29T23:30:00.120+01:30') + duration('1h30m'))", R"("2024-02-29T23:30:00.12Z")"},
      {"string(timestamp(0) - duration('1ns'))", R"("1969-12-31T23:59:59.999999999Z")"},
      {"string(timestamp(0) - timestamp('1970-01-01T00:00:01.5Z'))", R"("-1.5s")"},
      {"[duration('-1.5h').getMinutes(), duration('1.234s').getMilliseconds(), duration('.5ms1us').getHours()]",
       "[-90, 234, 0]"},
      {"['2024-03-10T06:59:59Z', '2024-03-10T07:00:00Z'].map(t, timestamp(t).getHours('America/New_York'))", "[1, 3]"},
      {"timestamp('2024-12-29T00:00:00Z').getDayOfWeek()", "0"},
      {"timestamp('2024-12-31T23:00:00Z').getDayOfYear('-00:30')", "365"},
      {"timestamp('2023-02-29T00:00:00Z')", "error: column 1: cannot convert"},
      {"string(timestamp('0001-01-01t00:00:00.000000001z'))", R"("0001-01-01T00:00:00.000000001Z")"},
      {"string(timestamp('9999-12-31T23:59:59.9999999999Z'))", R"("9999-12-31T23:59:59.999999999Z")"},
      {"timestamp('2016-12-31T23:59:60Z')", "error: column 1: cannot convert"},
      {"timestamp('2023-02-01T00:00:00+24:00')", "error: column 1: cannot convert"},
      {"timestamp('2023-2-1T00:00:00Z')", "error: column 1: cannot convert"},
      {"timestamp('2023-02-01T00:00:00')", "error: column 1: cannot convert"},
      {"duration('1d')", "error: column 1: cannot convert"},
      {"duration('2562048h')", "error: column 1: duration out of range"},
      {"timestamp(0).getHours('Mars/Olympus')", "error: column 14: unknown time zone"},
      {"timestamp(0).getHours('localtime')", "error: column 14: unknown time zone"},
  });
}

TEST_CASE("each limit admits its bound, and refuses one more") {
  CHECK(outcome("-(1" + repeat("+1", 249) + ")") == "-250");
  CHECK_THAT(outcome("1" + repeat("+1", 250)), ContainsSubstring("more than 500 syntax nodes"));
  CHECK_THAT(outcome(repeat("!", 50'000) + "true"), ContainsSubstring("more than 500 syntax nodes"));
  CHECK(outcome(repeat("(", 32) + "1" + repeat(")", 32)) == "1");
  CHECK_THAT(outcome(repeat("[", 33) + "1" + repeat("]", 33)), ContainsSubstring("more than 32 levels"));
  CHECK(outcome("size([" + repeat("1,", 1000) + "])") == "1000");
  CHECK_THAT(outcome("[" + repeat("1,", 1001) + "]"), ContainsSubstring("more than 1000 elements"));
  CHECK_THAT(outcome(repeat(" ", 100'000) + "1"), ContainsSubstring("over 100000 bytes"));
}

TEST_CASE("random integer arithmetic agrees with 128-bit arithmetic") {
  std::mt19937_64 random(5);
  const auto number = [&] {
    const auto bits = static_cast<std::int64_t>(random());
    return bits >> (random() % 64);
  };
  for (int i = 0; i < 3000; ++i) {
    const std::int64_t a = number();
    const std::int64_t b = number();
    const __int128_t wide = a;
    const __int128_t results[] = {wide + b, wide - b, wide * b, b != 0 ? wide / b : 0, b != 0 ? wide % b : 0};
    const std::size_t op = random() % 5;
    const auto narrow = static_cast<std::int64_t>(results[op]);
    const std::string source = fmt::format("{} {} {}({})", a, "+-*/%"[op], i % 2 == 0 ? "dyn" : "", b);
    CAPTURE(source);
    if (narrow != results[op] || (op >= 3 && b == 0)) {
      REQUIRE(outcome(source).starts_with("error"));
    } else {
      REQUIRE(outcome(source) == std::to_string(narrow));
    }
  }
}

TEST_CASE("random expressions that pass the checker evaluate the same without it") {
  const char* const leaves[] = {"1",   "2u",       "0.5",    "'a'",    "true",  "null",
                                "[1]", "{'a': 1}", "data.n", "data.l", "data.z"};
  const char* const forms[] = {"({} + {})", "({} == {})", "({} < {})",    "({} in {})",         "({} || {})",
                               "{}[{}]",    "[{}, {}]",   "{{{}: {}}}.a", "{}.map(e, [e, {}])", "{}.all(e, e != {})"};
  std::mt19937 random(6);
  const auto generate = [&](const auto& self, int depth) -> std::string {
    if (depth == 0 || random() % 3 == 0) return leaves[random() % std::size(leaves)];
    const std::string left = self(self, depth - 1);
    const std::string right = self(self, depth - 1);
    return fmt::format(fmt::runtime(forms[random() % std::size(forms)]), left, right);
  };
  int accepted = 0;
  for (int i = 0; i < 3000; ++i) {
    const std::string source = generate(generate, 3);
    CAPTURE(source);
    const std::string unchecked = outcome(source, false);
    REQUIRE_FALSE(unchecked.starts_with("refused"));
    if (const std::string checked = outcome(source); !checked.starts_with("refused")) {
      REQUIRE(checked == unchecked);
      ++accepted;
    }
  }
  CHECK(accepted > 1000);
}
