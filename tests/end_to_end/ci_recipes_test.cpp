// The GitHub Action and the example workflows.

#include "end_to_end/session.hpp"

TEST_CASE("the example workflows satisfy actionlint") {
  SKIP_UNLESS(test::run({"sh", "-c", "command -v actionlint"}).status == 0, "actionlint is not installed");
  const auto linted =
      test::run({"actionlint", "comment.yml", "diff.yml", "pull-request.yml", "nightly.yml", "shards.yml"}, {},
                test::get_source_path("examples/ci"));
  INFO(linted.out);
  CHECK(linted.status == 0);
}

TEST_CASE("the action gates and comments, and the nightly recipe requires its history") {
  SKIP_UNLESS(test::sanitizer.empty(), "diff is not tested under a sanitizer");
  SKIP_UNLESS(
      test::run({"sh", "-c", "command -v curl && command -v jq && /usr/bin/python3 -c 'import yaml'"}).status == 0,
      "curl, jq or python3-yaml is not installed");
  const std::filesystem::path fixture = test::get_fixture_path("v1/evolving");
  const auto tested = test::run(
      {"/usr/bin/python3", "-B", test::get_source_path("tests/ci/workflows_test.py")},
      {{"BENCH_HOST", test::get_build_path("bin/bench-host")}, {"FIXTURES", fixture.parent_path().parent_path()}});
  INFO(tested.err);
  CHECK(tested.status == 0);
}
