#include "outcome.hpp"

#include "cel/language/program.hpp"
#include "support/catch.hpp"

namespace test {

std::string outcome(std::string_view source, bool checks, std::chrono::milliseconds timeout) {
  static rules::Documents documents;
  static const rules::Value data = documents.parse(R"({"n": 7, "x": 2.5, "s": "héllo", "none": null, "re": "^h.l",
      "l": [1, 2, 3], "m": {"a": {"b": 1}}, "p": "m.a.b", "long": "a string of more than sixteen bytes"})");
  try {
    const cel::Program program(source, {.variables = {{"data"}}, .limits = {.time = timeout}, .check = checks});
    rules::Scratch scratch;
    const rules::Value result = program.evaluate({&data, 1}, scratch);
    return result.is(rules::Kind::error) ? "error: " + program.explain(result) : describe(result);
  } catch (const rules::InvalidInput& fault) {
    return std::string("refused: ") + fault.what();
  }
}

void check_outcomes(const std::vector<std::pair<std::string, std::string>>& rows) {
  for (const auto& row : rows) {
    CAPTURE(row.first);
    const std::string found = outcome(row.first);
    const bool is_failure = row.second.starts_with("error") || row.second.starts_with("refused");
    CHECK((is_failure ? found.substr(0, row.second.size()) : found) == row.second);
  }
}

}  // namespace test
