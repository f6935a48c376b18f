#include <cstdlib>

#include "config/jobs.hpp"
#include "config/recipe.hpp"
#include "config/yaml.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace host;

namespace {

const std::vector<ScenarioDescriptor> descriptors{{"index.lookup"}, {"index.scan"}, {"command", "", "", Shape::trial}};

struct ConfigFixture {
  explicit ConfigFixture(const std::string& yaml) : config(load_config({directory.write("c.yaml", yaml)}, redactor)) {}

  Plan make_plan(const Names& settings = {}, const Selection& selection = {}) {
    return plan_jobs(config, descriptors, read_settings(settings, "--set", redactor), selection);
  }

  test::TempDir directory;
  Redactor redactor;
  Config config;
};

Names list_labels(const Plan& plan) {
  Names labels;
  for (const Job& job : plan.jobs) labels.push_back(format_result_label(job.name, job.swept));
  return labels;
}

}  // namespace

TEST_CASE("a config error gives its location and a remedy") {
  const auto [yaml, message] = GENERATE(table<std::string, std::string>({
      {"sampling:\n  warmpu: 1s", "c.yaml:2:3: unknown key \"warmpu\" under sampling; did you mean \"warmup\"?"},
      {"sampling: {time: 200}", "c.yaml:1:12: \"time\" needs a unit, such as 200ms"},
      {"thresholds: {time: 5}", "c.yaml:1:14: \"time\" needs a unit: write a percentage"},
      {"thresholds: {time: 200}", "c.yaml:1:14: \"time\" needs a unit"},
      {"scenarios: [{match: x, budgets: {p95: {max: 50}}}]", "needs a unit"},
      {"scenarios: [{match: x, budgets: {p95: 50ms}}]", "must say which bound"},
      {"scenarios: [{params: {a: 1}}]", "needs \"match\""},
      {"scenarios: [{match: x, sweep: {a: [1,, 2]}}]", "stray comma"},
      {"scenarios: [{match: x, load: {rate: 500}}]", "such as 500/s"},
      {"accept: [{match: x, verdict: regresed, base: abc, reason: y}]", "did you mean \"regressed\"?"},
      {"name: ${BENCH_TEST_UNSET}", "c.yaml:1:7: the environment variable BENCH_TEST_UNSET is not set"},
      {"plugins: [no_such]", "there is no bundled plugin"},
      {"extends: c.yaml", "leads back to this file"},
      {"", "a config is a map"},
      {"include: [index.lokup]", "did you mean \"index.lookup\"?"},
      {"scenarios: [{match: index.scan, sweep: {a: [1000, 1e3]}}]", "twice"},
  }));
  CHECK_THROWS_WITH(ConfigFixture(yaml).make_plan(), ContainsSubstring(message));
}

TEST_CASE("later entries override earlier ones key by key, and a sweep gives one job per combination") {
  ConfigFixture fixture(R"(
sampling: {time: 1s, timeout: 5s}
exclude: [command]
scenarios:
  - {match: "index.*", params: {mode: a, size: 1}, sampling: {time: 2s}}
  - {match: index.lookup, params: {mode: b}, sweep: {size: [10, 1e3], warm: [true, false]}}
)");
  const Plan plan = fixture.make_plan();
  CHECK(list_labels(plan) == Names{"index.lookup size=10 warm=true", "index.lookup size=10 warm=false",
                                   "index.lookup size=1000 warm=true", "index.lookup size=1000 warm=false",
                                   "index.scan"});
  CHECK(find_named(plan.jobs.front().params, "mode")->value.text == "b");
  CHECK(find_named(plan.jobs.back().params, "mode")->value.text == "a");
  CHECK(plan.jobs.back().sampling.time == std::chrono::seconds(2));
  CHECK(plan.jobs.back().sampling.timeout == std::chrono::seconds(5));
  CHECK(list_labels(fixture.make_plan({"size=7"}, {{"*lookup*warm=true"}})) == Names{"index.lookup size=7 warm=true"});
}

TEST_CASE("each job belongs to exactly one shard") {
  ConfigFixture fixture("scenarios: [{match: index.scan, sweep: {n: [1, 2, 3, 4, 5]}}]");
  Names all_labels;
  for (int shard = 1; shard <= 3; ++shard) {
    const Names shard_labels = list_labels(fixture.make_plan({}, {{}, shard, 3}));
    CHECK((shard_labels.size() == 2 || shard_labels.size() == 3));
    all_labels.insert(all_labels.end(), shard_labels.begin(), shard_labels.end());
  }
  CHECK_THAT(all_labels, Catch::Matchers::UnorderedEquals(list_labels(fixture.make_plan())));
}

TEST_CASE("named copies replace their scenario") {
  const Plan plan = ConfigFixture(R"(
include: [command]
scenarios:
  - {match: command, name: build.cold, params: {run: make}}
  - {match: command, name: build.warm}
  - {match: "build.*", sampling: {trials: 3}}
)")
                        .make_plan();
  CHECK(list_labels(plan) == Names{"build.cold", "build.warm"});
  CHECK(plan.jobs[0].descriptor.name == "command");
  CHECK(plan.jobs[1].params.empty());
  CHECK(plan.jobs[1].sampling.trials == 3);
}

TEST_CASE("a config extends another, whose paths stay relative to its own directory") {
  const test::TempDir directory;
  directory.write("shared/base.yaml", "plugins: [a.so]\nthresholds: {time: 1%, p95: 2%}");
  Redactor redactor;
  const Config config = load_config(
      {directory.write("full.yaml", "extends: shared/base.yaml\nplugins: [b.so]\nthresholds: {p95: off}")}, redactor);
  CHECK(config.name == "full");
  CHECK(config.plugins.at(0).path == directory / "shared/a.so");
  CHECK(config.plugins.at(1).path == directory / "b.so");
  CHECK(config.policy.get_scenario_policy("x").thresholds.at(0).fraction == 0.01);
  CHECK_FALSE(config.policy.get_scenario_policy("x").thresholds.at(1).fraction);
}

TEST_CASE("variables are replaced and recorded, and a secret is restored only from the environment") {
  setenv("BENCH_TEST_MODE", "a: b", 1);
  setenv("BENCH_TEST_KEY", "first-key", 1);
  ConfigFixture fixture(R"(scenarios: [{match: index.scan, params: {
      a: "${BENCH_TEST_MODE:-x}", b: "${BENCH_TEST_UNSET:-${BENCH_TEST_MODE}}!", c: "$${HOME}", d: "${secret:BENCH_TEST_KEY}"}}])");
  const Job job = fixture.make_plan().jobs.at(1);
  Names values;
  for (const Param& param : job.params) values.push_back(param.value.text);
  CHECK(values == Names{"a: b", "a: b!", "${HOME}", "first-key"});
  CHECK(fixture.config.variables["BENCH_TEST_MODE"].text == "a: b");
  CHECK(fixture.config.variables.find("BENCH_TEST_KEY") == nullptr);

  setenv("BENCH_TEST_KEY", "second-key", 1);
  const Job restored = restore_job(job.name, job.swept, to_yaml(fixture.redactor.tree(write_recipe(make_recipe(job)))),
                                   fixture.redactor);
  CHECK(find_named(restored.params, "c")->value.text == "${HOME}");
  CHECK(find_named(restored.params, "d")->value.text == "second-key");
}

TEST_CASE("a parameter that is named like a credential is restored only if it was marked as a secret") {
  setenv("BENCH_TEST_KEY", "first-key", 1);
  const auto restore_password_job = [](const std::string& value) {
    ConfigFixture fixture("scenarios: [{match: index.scan, params: {password: '" + value + "'}}]");
    const Job job = fixture.make_plan().jobs.at(1);
    return restore_job(job.name, job.swept, to_yaml(fixture.redactor.tree(write_recipe(make_recipe(job)))),
                       fixture.redactor);
  };
  CHECK(restore_password_job("${secret:BENCH_TEST_KEY}").params.at(0).value.text == "first-key");
  CHECK_THROWS_WITH(restore_password_job("typed"), ContainsSubstring("held a credential"));
}

TEST_CASE("a path that looks like a number is also relative to the config's directory") {
  ConfigFixture fixture("scenarios: [{match: index.scan, params: {dataset: 2024}}]");
  CHECK(fixture.make_plan().jobs.at(1).params.at(0).directory == fixture.directory.path());
}

TEST_CASE("a setting in brackets keeps the text that was typed, also when it is measured again") {
  ConfigFixture fixture("include: [index.scan]");
  const Job job = fixture.make_plan({"tree=[1,  2]", "sum=[1] + [2]"}).jobs.at(0);
  for (const Job& each :
       {job, restore_job(job.name, job.swept, to_yaml(write_recipe(make_recipe(job))), fixture.redactor)}) {
    CHECK(each.params.at(0).value.items.size() == 2);
    CHECK(each.params.at(0).value.text == "[1,  2]");
    CHECK(each.params.at(1).value.text == "[1] + [2]");
  }
  CHECK(with_settings(job, Value::map().set("tree", Names{"x"})).params.at(0).value.text.empty());
}

TEST_CASE("a config that exceeds a limit is rejected, and the error names the limit") {
  const auto make_numbered_items = [](int count, const std::string& before, const std::string& after) {
    std::string items;
    for (int i = 0; i < count; ++i) items += before + std::to_string(i) + after + ", ";
    return items;
  };
  const auto check_limit_error = [](const std::string& yaml, const std::string& limit) {
    CHECK_THROWS_WITH(ConfigFixture(yaml).make_plan(), ContainsSubstring("the limit of " + limit));
  };
  const std::string sweep =
      "sweep: {a: [" + make_numbered_items(200, "", "") + "], b: [" + make_numbered_items(200, "", "") + "]}}]";
  check_limit_error("scenarios: [{match: '*', " + sweep, "100000 results");
  check_limit_error("scenarios: [{match: command, params: {data: [" + make_numbered_items(100, "", "") + "]}, " + sweep,
                    "128 MiB");
  check_limit_error("scenarios: [{match: command, params: {" + make_numbered_items(1001, "k", ": 1") + "}}]",
                    "1000 parameters");
  check_limit_error("scenarios: [" + make_numbered_items(10'001, "", "") + "]", "10000 entries");
  check_limit_error("#" + std::string(1 << 20, ' '), "1 MiB");
  check_limit_error("name: '${A:-" + std::string(20, '{') + "'", "16 levels");
}
