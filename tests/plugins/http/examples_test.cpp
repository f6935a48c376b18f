#include "end_to_end/session.hpp"

namespace {

test::JsonOutput run_example(const std::string& name, const std::string& overrides) {
  const test::Session session;
  return session.run_json({"run", test::get_source_path("configs/" + name),
                           session.write("once.yaml", "sampling: {min_rounds: 1}\n" + overrides)});
}

}  // namespace

TEST_CASE("the onboarding service loses no run to a kill") {
  const auto run = run_example("failover.yaml", "scenarios: [{match: onboarding.kill, budgets: {downtime: off}}]");
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  CHECK(run.get_value("onboarding.kill", "lost_writes") == 0);
  CHECK(run.get_value("onboarding.kill", "downtime") > 0);
}

TEST_CASE("the search store finds what the example's judgments list") {
  const auto run =
      run_example("search.yaml", "scenarios: [{match: search.words, load: {rate: 50/s, duration: 200ms}}]");
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  CHECK(run.get_value("search.words", "recall") == Approx((4 + 10.0 / 12) / 5));
  CHECK(run.get_value("search.words", "ndcg") == Approx(1));
}

TEST_CASE("etcd loses no key to a pause and a kill") {
  const auto run = run_example("etcd.yaml", "");
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  CHECK(run.get_value("etcd.put", "lost_writes") == 0);
  CHECK(run.get_value("etcd.put", "downtime") >= 200e6);
}
