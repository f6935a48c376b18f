#include "analysis/fake_runs.hpp"
#include "report/report.hpp"
#include "support/catch.hpp"

using namespace host;
using test::make_fake_result;

TEST_CASE("CSV and JUnit escape special characters in a name, and agree with the gate") {
  const std::string name = "=BM<T, U> \"x\" | <b>&\x01\xFF";
  Result crashed{.scenario = "crashed", .status = Status::error, .message = "was killed"};
  const Run run =
      test::make_paired_run({make_fake_result(name, 100), make_fake_result("same", 5), make_fake_result("gone", 5)},
                            {make_fake_result(name, 130), make_fake_result("same", 5), crashed});
  const Evaluation evaluation = evaluate(run, run.policy);
  const Report report = make_evaluation_report(evaluation, Scope::run);

  const std::string csv = render_csv(report);
  CHECK(csv.starts_with(
      "scenario,params,status,metric,unit,value,low,high,base,change,change_low,change_high,verdict,message\n"
      "\"'=BM<T, U> \"\"x\"\" | <b>&\\x01"));
  CHECK_THAT(csv, ContainsSubstring("\ncrashed,,error,time,ns,,,,,,,,added,was killed\n"));
  CHECK_THAT(csv, ContainsSubstring("\ngone,,,time,ns,,,,5,,,,removed,"));

  const std::string xml = render_junit(report);
  CHECK_THAT(xml, ContainsSubstring(R"(tests="4" failures="2" errors="1" skipped="0")"));
  CHECK_THAT(xml, ContainsSubstring("=BM&lt;T, U> &quot;x&quot; | &lt;b>&amp;\\x01\uFFFD"));
  CHECK_THAT(xml, ContainsSubstring("<failure message=\"time regressed: 100 ns to 130 ns, +30.0%"));
}
