#include "model/value.hpp"

#include "config/yaml.hpp"
#include "json/json.hpp"
#include "model/launch_settings.hpp"
#include "model/redactor.hpp"
#include "support/catch.hpp"

using namespace host;

TEST_CASE("checked access returns a value of the requested type") {
  const Value tree = parse_json(R"({"count": 0, "gated": false, "name": "", "items": [1]})");
  CHECK(tree.at("count").get_number() == 0);
  CHECK_FALSE(tree.at("gated").get_bool());
  CHECK(tree.at("name").get_text().empty());
  CHECK(tree.at("items").get_list().size() == 1);
}

TEST_CASE("checked access throws for a missing key or another type, and names the key and location") {
  const Value tree = parse_yaml("run:\n  gated: true\n  count: 1\n", "c.yaml");
  const Value& run = tree.at("run");
  CHECK_THROWS_WITH(run.at("absent"), "c.yaml:1:1: \"absent\" is missing under run");
  CHECK_THROWS_WITH(run.at("gated").get_number(), "c.yaml:2:3: \"gated\" must be a number");
  CHECK_THROWS_WITH(run.at("count").get_bool(), "c.yaml:3:3: \"count\" must be true or false");
  CHECK_THROWS_AS(run.at("count").get_text(), std::range_error);
  CHECK_THROWS_AS(run["absent"].get_number(), std::range_error);
}

TEST_CASE("optional access returns the caller's default for a missing key") {
  const Value tree = parse_json(R"({"count": 0, "gated": false})");
  CHECK(tree["absent"].get_number_or(7) == 7);
  CHECK(tree["count"].get_number_or(7) == 0);
  CHECK(tree["absent"].get_bool_or(true));
  CHECK_FALSE(tree["gated"].get_bool_or(true));
}

TEST_CASE("launch settings round-trip to identical JSON") {
  const std::string json = GENERATE(as<std::string>{}, "{}", R"({"env":{}})", R"({"preload":["a.so"]})",
                                    R"({"env":{"Z":1,"A":"1","B":true},"preload":["b.so","a.so"]})");
  CHECK(to_json(serialize_launch_settings(read_launch_settings(parse_json(json)))) == json);
}

TEST_CASE("redacting launch settings hides only credentials") {
  const LaunchSettings settings = read_launch_settings(parse_json(R"({"env":{"DB_PASSWORD":"abc","THREADS":4}})"));
  const auto variables = redact_launch_settings(settings, Redactor()).get_variables();
  CHECK(variables.at("DB_PASSWORD") == "***");
  CHECK(variables.at("THREADS") == "4");
}
