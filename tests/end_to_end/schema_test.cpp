#include <iterator>
#include <set>
#include <sstream>

#include "end_to_end/session.hpp"

namespace {

const std::string schema_path = test::get_source_path("host/config/config.schema.json");

/// Returns the valid keys that the host lists in its error for the key WRONG in `config`.
std::set<std::string> list_host_keys(const std::string& config) {
  const test::Session session;
  const std::string message = session.run_text({"list", session.write("c.yaml", config)}).err;
  const std::string prefix = "valid here: ";
  CAPTURE(message);
  REQUIRE(message.find(prefix) != std::string::npos);
  std::string list = message.substr(message.find(prefix) + prefix.size());
  std::erase(list, ',');
  std::istringstream key_stream(list);
  return {std::istream_iterator<std::string>(key_stream), {}};
}

std::set<std::string> list_schema_keys(const host::Value& definition) {
  std::set<std::string> keys;
  for (const host::Value& property : definition["properties"].items) keys.insert(property.key);
  for (const host::Value& choice : definition["anyOf"].items) keys.merge(list_schema_keys(choice));
  return keys;
}

test::ProcessResult validate_configs(test::Arguments configs) {
  configs.insert(configs.begin(), {"/usr/bin/python3", "-c", R"(import json, sys, jsonschema, yaml
for path in sys.argv[2:]: jsonschema.validate(yaml.safe_load(open(path)), json.load(open(sys.argv[1]))))",
                                   schema_path});
  return test::run(configs);
}

}  // namespace

TEST_CASE("the schema has exactly the keys that the host accepts") {
  const auto [definition, config] = GENERATE(table<std::string, std::string>({
      {"", "WRONG: 1"},
      {"plugin", "plugins: [{WRONG: 1}]"},
      {"sampling", "sampling: {WRONG: 1}"},
      {"acceptance", "accept: [{WRONG: 1}]"},
      {"entry", "scenarios: [{WRONG: 1}]"},
      {"load", "scenarios: [{match: a, load: {WRONG: 1}}]"},
      {"budget", "scenarios: [{match: a, budgets: {size: {WRONG: 1}}}]"},
      {"requirement", "scenarios: [{match: a, require: {WRONG: 1}}]"},
  }));
  const host::Value schema = host::parse_json(test::read_file(schema_path));
  CAPTURE(definition);
  CHECK(list_schema_keys(definition.empty() ? schema : schema["definitions"][definition]) == list_host_keys(config));
}

TEST_CASE("the schema accepts the bundled configs and a new project's, and rejects invalid ones") {
  const test::Session session;
  session.run_text({"new", "project"});
  test::Arguments configs{session / "project/bench.yaml"};
  for (const auto& entry : std::filesystem::directory_iterator(test::get_source_path("configs"))) {
    if (entry.path().extension() == ".yaml") configs.push_back(entry.path());
  }
  const auto valid = validate_configs(configs);
  CAPTURE(valid.err);
  CHECK(valid.status == 0);
  for (const char* invalid_config : {"sampling: {time: 200}", "thresholds: {time: 5}", "scenarios: [{gate: false}]"}) {
    CHECK_THAT(validate_configs({session.write("wrong.yaml", invalid_config)}).err,
               ContainsSubstring("ValidationError"));
  }
}
