#include <fmt/format.h>

#include <random>

#include "cel/language/program.hpp"
#include "outcome.hpp"
#include "support/catch.hpp"

using test::check_outcomes;
using test::outcome;

TEST_CASE("optional fields, indices and entries") {
  check_outcomes({
      {"[data.?m.a.b, data.m.?z.b, data.?none, data.l[?3], data.l[?2], data.m[?'a']['b']]",
       "[optional.of(1), optional.none(), optional.of(null), optional.none(), optional.of(3), optional.of(1)]"},
      {"[data.?absent.orValue(4), data.?n.orValue(1 / 0), data.?absent.or(data.?n).value()]", "[4, 7, 7]"},
      {"[?data.?absent, ?data.?n, 1]", "[7, 1]"},
      {"{?'a': data.?absent, ?'b': data.l.last(), 'c': data.l.first()}", R"({"b": 3, "c": optional.of(1)})"},
      {"[has(data.?m.a), has(data.?absent.a), dyn(optional.of(data.m)).a.b == optional.of(1)]", "[true, false, true]"},
      {"data.?n.optMap(n, n + 1).optFlatMap(n, [n][?0]).value()", "8"},
      {"[dyn(0), 0.0, '', b'', [], {}, false, null, duration('0s'), 1].map(v, optional.ofNonZeroValue(v)).unwrapOpt()",
       "[1]"},
      {"type(optional.none()) == optional_type", "true"},
      {"data.?n.a", "error: column 9: no such overload: expected a map, but found int"},
      {"data.absent.?a", "error: column 6: no such key"},
      {"data.?absent.value()", "error: column 14: value() of optional.none()"},
      {"[?data.n]", "error: column 8: no such overload: expected an optional"},
      {"optional.of(1).orValue('a')", "refused: column 16: no such overload"},
      {"{'a': 1}.?a + 1", "refused: column 13: no such overload: '+' applied to (optional(int), int)"},
  });
}

TEST_CASE("comprehensions with two variables, and cel.bind") {
  check_outcomes({
      {"[data.l.all(i, v, v == i + 1), data.m.exists(k, v, k == 'a' && v.b == 1), data.l.existsOne(i, v, i > 0)]",
       "[true, true, false]"},
      {"data.l.transformList(i, v, i != 1, data.l.transformList(j, w, v * w + i)[i])", "[1, 11]"},
      {"data.l.transformMap(i, v, v > 1, v * 2)", "{1: 4, 2: 6}"},
      {"{'a': 1, 'b': 2}.transformMapEntry(k, v, {v: k})", R"({1: "a", 2: "b"})"},
      {"data.l.transformMapEntry(i, v, {'k': v})", "error: column 8: repeated key"},
      {"data.l.all(i, i, true)", "refused: column 15: the two variables of all must have different names"},
      {"['a'].all(i, v, i + v == '')", "refused: column 19: no such overload: '+' applied to (int, string)"},
      {"cel.bind(x, data.n, cel.bind(x, x + 1, data.l.map(y, x * y)))", "[8, 16, 24]"},
      {"cel.bind(x, data.absent, true || x) && cel.bind(y, 1 / 0, true)", "true"},
      {"cel.bind(x, data.absent, x.a)", "error: column 18: no such key"},
      {"cel.bind(x, 1, x) + x", "refused: column 21: undeclared reference"},
  });
}

TEST_CASE("string functions count code points") {
  check_outcomes({
      {"[data.s.charAt(1), data.s.charAt(5), data.s.substring(1, 3), data.long.substring(30), data.s.reverse()]",
       R"(["é", "", "él", "bytes", "olléh"])"},
      {"[data.s.indexOf('l'), data.s.indexOf('l', 3), data.s.lastIndexOf('l'), data.s.lastIndexOf('l', 1), "
       "data.s.lastIndexOf('')]",
       "[2, 3, 3, -1, 5]"},
      {"['@AZ[`az{ Ém'.lowerAscii(), '@AZ[`az{ ém'.upperAscii(), 'aZ'.upperAscii()]",
       R"(["@az[`az{ Ém", "@AZ[`AZ{ éM", "AZ"])"},
      {"['a.b.c'.replace('.', '::'), 'aaa'.replace('a', 'b', 2), 'éa'.replace('', '-'), 'a'.replace('a', '', 0)]",
       R"(["a::b::c", "bba", "-é-a-", "a"])"},
      {"[',a,'.split(','), 'a,b,c'.split(',', 2), 'éab'.split('', 2), ''.split(','), ''.split('')]",
       R"([["", "a", ""], ["a", "b,c"], ["é", "ab"], [""], []])"},
      {"data.long.split('').join() == data.long && data.long.split(' ').join(' ') == data.long", "true"},
      {R"('\u3000\t a b\u0085\u2003'.trim() + strings.quote('"\n'))", R"("a b\"\\\"\\n\"")"},
      {"data.s.charAt(6)", "error: column 8: index 6 is out of range for a string of 5"},
      {"data.s.substring(-1)", "error: column 8: index -1"},
      {"data.s.substring(data.x, 1)",
       "error: column 8: no such overload: 'substring' applied to (string, double, int)"},
      {"data.l.join()", "error: column 8: join needs a list of strings"},
      {"'a'.replace('a')", "refused: column 5: no such overload"},
  });
}

TEST_CASE("format") {
  check_outcomes({
      {"'%d%% %.2f %.1e %b %o %X %x'.format([-3, 2, 1500.0, 5u, 8, 255, 'hi'])",
       R"("-3% 2.00 1.5e+03 101 10 FF 6869")"},
      {R"('%s'.format([{'z': [1e21, null], 2: b'a\xff\xfeb', true: duration('1m')}]))",
       "\"{2: a\uFFFDb, true: 60s, z: [1000000000000000000000, null]}\""},
      {"'%d %d'.format([1])", "error: column 9: format has more clauses than its 1 arguments"},
      {"'%d'.format(['a'])", "error: column 6: format's %d cannot take \"a\""},
      {"'%.101f'.format([1.0])", "error: column 10: format's precision"},
      {"'a%'.format([1])", "error: column 6: format has an unknown clause"},
  });
}

TEST_CASE("math, lists, sets and base64") {
  check_outcomes({
      {"[math.greatest(1, 2.5, 2u), math.least(data.l), math.least(1, 1.0), math.greatest(data.n)]", "[2.5, 1, 1, 7]"},
      {"[math.round(-2.5), math.trunc(2.7), math.sqrt(9), math.abs(-3), math.sign(-0.5), math.isFinite(1.0 / 0.0)]",
       "[-3.0, 2.0, 3.0, 3, -1.0, false]"},
      {"[math.bitXor(5, 1), math.bitNot(0), math.bitShiftLeft(1u, 64), math.bitShiftRight(-1, 63)]", "[4, -1, 0u, 1]"},
      {"math.least([])", "error: column 6: an empty list"},
      {"math.abs(-9223372036854775808)", "error: column 6: integer overflow"},
      {"math.greatest(1, 2, 'a')", "refused: column 6: no such overload"},
      {"[data.l.slice(1, 3), [[1, [2]], 3].flatten(), [[[1]]].flatten(5), data.l.reverse(), lists.range(2)]",
       "[[2, 3], [1, [2], 3], [1], [3, 2, 1], [0, 1]]"},
      {"[dyn(1), 1.0, 2u, 2, [1], [1.0]].distinct() + lists.range(99).map(i, 4 - i % 2).distinct()",
       "[1, 2u, [1], 4, 3]"},
      {"['b', 'a'].sort() + ['bb', 'c', 'aa', 'a'].sortBy(s, size(s))", R"(["a", "b", "c", "a", "bb", "aa"])"},
      {"[2.0, 0.0 / 0.0].sort()", "error: column 18: cannot sort"},
      {"data.l.slice(2, 4)", "error: column 8: slice(2, 4) is out of range"},
      {"[sets.contains(data.l, [3u, 1.0]), sets.equivalent(data.l, [1, 2]), sets.intersects([[1]], [[1.0]])]",
       "[true, false, true]"},
      {"[sets.contains(lists.range(99), lists.range(50).map(i, double(i))), sets.equivalent(lists.range(40), "
       "lists.range(41))]",
       "[true, false]"},
      {"[b'', b'a', b'ab', b'\\xfb\\xff\\x00'].map(b, base64.encode(b))", R"(["", "YQ==", "YWI=", "+/8A"])"},
      {"[base64.decode('YQ'), base64.decode('YWI=')]", R"([b"a", b"ab"])"},
      {"base64.decode('YQ=')", "error: column 8: invalid base64"},
      {"base64.decode('YQ==YQ==')", "error: column 8: invalid base64"},
  });
}

TEST_CASE("IP addresses and CIDR ranges") {
  check_outcomes({
      {"['2001:DB8:0:0:1:0:0:1', '::1.2.3.4', '1:0:2:3:4:5:6:7', '1::'].map(a, string(ip(a)))",
       R"(["2001:db8::1:0:0:1", "::102:304", "1:0:2:3:4:5:6:7", "1::"])"},
      {"['1.2.3', '01.2.3.4', '::ffff:1.2.3.4', 'fe80::1%1', '1.2.3.4\\x00'].exists(a, isIP(a))", "false"},
      {"['10.0.0.0', '10.0.0.0/33', '10.0.0.0/08', '10.0.0.0/', '::/129'].exists(a, isCIDR(a))", "false"},
      {"['10.15.255.255', '10.16.0.0', '::1'].map(a, cidr('10.1.0.0/12').containsIP(a))", "[true, false, false]"},
      {"['10.0.0.0/12', '10.0.0.0/11'].map(r, cidr('10.1.0.0/12').containsCIDR(r))", "[true, false]"},
      {"cel.bind(r, cidr('10.31.0.1/12'), [r.masked(), r.ip(), r.prefixLength(), r.isMask(), r.ip().family()])",
       R"([cidr("10.16.0.0/12"), ip("10.31.0.1"), 12, false, 4])"},
      {"[ip('127.9.0.1').isLoopback(), ip('febf::').isLinkLocalUnicast(), ip('ff12::').isLinkLocalMulticast(), "
       "ip('224.1.1.1').isGlobalUnicast(), ip('::').isUnspecified()]",
       "[true, true, true, false, true]"},
      {"ip.isCanonical('::1') && !ip.isCanonical('::01') && type(ip('::')) == net.IP", "true"},
      {"ip(data.s)", "error: column 1: cannot convert \"héllo\" to an IP address"},
  });
}

TEST_CASE("the time and memory budgets end each extension function that can grow") {
  std::string nested = "[1]";
  for (int i = 0; i < 20; ++i) nested += ".map(x, [x, x, x, x, x, x, x, x])";
  const std::string text = "lists.range(2000).map(i, 'aaaaaaaaaa').join()";
  const std::string numbers = "lists.range(200000).map(i, double(i))";
  for (const std::string& source : std::vector<std::string>{
           nested + ".flatten(99)", "'%s'.format([" + nested + "])", "[" + nested + ", " + nested + "].distinct()",
           numbers + ".distinct()", "sets.equivalent(" + numbers + ", " + numbers + ")",
           "cel.bind(s, " + text + ", s.replace('a', s))", "cel.bind(s, " + text + ", s.split('').join(s))",
           "cel.bind(s, " + text + ", lists.range(99999).map(i, s).distinct())",
           "cel.bind(s, " + text + ", lists.range(999999).map(i, s).sort())",
           "cel.bind(s, " + text + ".replace('a', 'aaaaaaaaaaaaaaaaaaaa'), (s + s).lastIndexOf(s + 'b'))",
           "lists.range(999999).all(i, v, lists.range(999999)[i] == v)"}) {
    CAPTURE(source);
    CHECK_THAT(outcome("[" + source + "] == [] || true", true, cel::Limits().time),
               ContainsSubstring("timed out") || ContainsSubstring("MiB of memory"));
  }
}

TEST_CASE("a literal pattern, which may have an automaton, matches what RE2 matches") {
  const char* const atoms[] = {"a",   "b",   "-",   ".", "[ab]", "[^a]", "[a-c-]", "[\\d_]",
                               "\\w", "\\S", "\\.", "^", "$",    "\\b",  "é",      "{"};
  const char* const repetitions[] = {"", "", "", "", "*", "+", "?", "{2}", "{0,2}", "{2,}", "{0}", "*?"};
  const char* const letters[] = {"a", "a", "b", "c", "-", ".", "1", " ", "\\n", "é"};
  std::mt19937 random(7);
  const auto generate_pattern = [&](const auto& self, int depth) -> std::string {
    std::string pattern;
    for (auto count = random() % 5; count > 0; --count) {
      pattern +=
          depth > 0 && random() % 4 == 0 ? "(" + self(self, depth - 1) + ")" : atoms[random() % std::size(atoms)];
      pattern += repetitions[random() % std::size(repetitions)];
      if (random() % 8 == 0) pattern += '|';
    }
    return pattern;
  };
  int automaton_count = 0;
  for (int i = 0; i < 1000; ++i) {
    const std::string pattern =
        fmt::format(fmt::runtime(i % 2 == 0 ? "^({})$" : "{}"), generate_pattern(generate_pattern, 2));
    std::string texts = "''";
    for (int j = 0; j < 12; ++j) {
      texts += ", '";
      for (auto count = 1 + random() % 5; count > 0; --count) texts += letters[random() % std::size(letters)];
      texts += "'";
    }
    CAPTURE(pattern, texts);
    automaton_count += cel::Regex(pattern, true).get_automaton() != nullptr ? 1 : 0;
    REQUIRE(outcome(fmt::format("[{}].map(t, t.matches(r'{}'))", texts, pattern)) ==
            outcome(fmt::format("[{}].map(t, t.matches(dyn(r'{}')))", texts, pattern)));
  }
  CHECK(automaton_count > 400);
}
