#include <cmath>

#include "cel/language/program.hpp"
#include "rules/value/compare.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace rules;

namespace {

const Value* field(Value object, std::string_view name) {
  return find(object, Key(name));
}

std::string from_base64(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0;
  int count = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    bits = bits << 6 | digits.find(digit);
    count += 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return bytes;
}

/// From the cases' notation: {"int": "1"}.
Value decode(Value typed, Arena& arena) {
  const std::string_view tag = typed.keys().all()[0].text();
  const Value content = typed.items()[0];
  const auto text = [&] { return std::string(content.text()); };
  if (tag == "int") return Value::integer(std::stoll(text()));
  if (tag == "uint") return Value::unsigned_integer(std::stoull(text()));
  if (tag == "double") return Value::real(content.is_number() ? content.number() : std::stod(text()));
  if (tag == "bytes") return Value::bytes(arena.copy(from_base64(text())));
  if (tag == "type") {
    int kind = 0;
    while (name_of(static_cast<Kind>(kind)) != text()) ++kind;
    return Value::type(static_cast<Kind>(kind));
  }
  if (tag != "list" && tag != "map") return content;
  const std::span items(arena.allocate<Value>(content.size()), content.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i] = decode(tag == "list" ? content.items()[i] : content.items()[i].items()[0], arena);
  }
  if (tag == "list") return Value::list(items);
  MapBuilder map(KeyIndex::build(items, arena), arena);
  for (std::size_t i = 0; i < items.size(); ++i) map[i] = decode(content.items()[i].items()[1], arena);
  return map.map();
}

/// Stricter than equality: kinds must match all the way down, and so must the sign of zero.
bool identical(Value a, Value b) {
  if (a.kind() != b.kind() || a.size() != b.size()) return false;
  if (a.is(Kind::real)) return a.as_uint() == b.as_uint() || (std::isnan(a.as_real()) && std::isnan(b.as_real()));
  if (!a.is(Kind::list) && !a.is(Kind::map)) return equal(a, b);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Value* other = a.is(Kind::list) ? &b.items()[i] : find(b, Key::of(a.keys().all()[i]));
    if (other == nullptr || !identical(a.items()[i], *other)) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("every conformance case of cel-spec passes, within the limits for rules") {
  const auto [file, case_count] =
      GENERATE(table<std::string, std::size_t>({{"cel-core.jsonl", 1079}, {"cel-extensions.jsonl", 620}}));
  const auto path = test::find_external_data("cel/" + file);
  SKIP_UNLESS(path, "the cel-spec conformance cases are absent");
  Documents documents;
  const auto lines = documents.read_lines(*path);
  CHECK(lines.size() == case_count);
  for (const auto& line : lines) {
    const std::string source(field(line.document, "expr")->text());
    const std::string name(field(line.document, "name")->text());
    CAPTURE(line.number, name, source);
    Scratch scratch;
    cel::Environment environment{.check = field(line.document, "disable_check") == nullptr};
    std::vector<Value> values;
    const Value bindings = *field(line.document, "bindings");
    for (const Value variable : bindings.keys().all()) {
      values.push_back(decode(*field(bindings, variable.text()), scratch));
      environment.variables.push_back({std::string(variable.text()), {values.back().kind()}});
    }
    try {
      // An error case must compile too, and fail only when it is evaluated.
      const cel::Program program(source, environment);
      const Value result = program.evaluate(values, scratch);
      const std::string shown = describe(result);
      CAPTURE(shown);
      if (const Value* expected = field(line.document, "value")) {
        CHECK(identical(result, decode(*expected, scratch)));
      } else {
        CHECK(result.is(Kind::error));
        CHECK((shown.find("undeclared") == std::string::npos || name.find("unbound") != std::string::npos ||
               source == "dyn"));
      }
    } catch (const InvalidInput& fault) {
      FAIL_CHECK(fault.what());
    }
  }
}
