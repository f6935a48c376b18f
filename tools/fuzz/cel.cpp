// Any bytes, as a CEL expression: they are refused or evaluated, and the checker changes no result.

#include <optional>

#include "cel/cel_rule.hpp"
#include "cel/language/program.hpp"
#include "harness.hpp"
#include "validation/utf8.hpp"

namespace {

struct World {
  World() {
    engine.add_lists(documents.parse(R"({"names": ["a", "a name of more than sixteen bytes", 7]})"), "lists");
    environment = cel::rule_environment(engine);
    environment.limits.time = std::chrono::milliseconds(10);
  }

  /// Empty for an expression that is refused, or that runs out of time.
  std::optional<std::string> outcome(std::string_view source, bool checks) {
    environment.check = checks;
    scratch.clear();
    try {
      const cel::Program program(source, environment);
      const rules::Value result = program.evaluate({&data, 1}, scratch);
      if (result.is(rules::Kind::error))
        return result.offset() != 0 ? std::optional(program.explain(result)) : std::nullopt;
      require(!result.is(rules::Kind::string) || validation::is_utf8(result.text()));
      require(!checks || program.result_kind() == cel::dyn || program.result_kind() == result.kind());
      return describe(result);
    } catch (const rules::InvalidInput&) {
      return std::nullopt;
    }
  }

  rules::Documents documents;
  rules::Value data =
      documents.parse(R"({"n": -7, "u": 18446744073709551615, "x": 2.5, "s": "héllo", "e": "", "b": true,
      "z": null, "l": [1, 2, 3, 4, 5, 6, 7, 8], "m": {"a": {"b": [1, "a", {}]}}, "t": "2024-02-29T12:00:00.5+01:00"})");
  rules::Engine engine;
  cel::Environment environment;
  rules::Scratch scratch;
};

}  // namespace

void fuzz(std::string_view input) {
  static World world;
  const auto unchecked = world.outcome(input, false);
  const auto checked = world.outcome(input, true);
  require(!checked || !unchecked || checked == unchecked);
}
