#include "report/report.hpp"

#include "analysis/fake_runs.hpp"
#include "support/catch.hpp"

using namespace host;
using namespace test;

namespace {

std::string render_run(const Run& run, const std::string& format, bool use_color = false) {
  const Evaluation evaluation = evaluate(run, run.policy);
  return find_named(get_formats(), format)->render(make_evaluation_report(evaluation, Scope::run), {use_color});
}

}  // namespace

TEST_CASE("a comparison starts with its outcome and suggests the next command") {
  const Run run = make_paired_run(
      {make_fake_result("slow", 24.1), make_fake_result("noisy", 1000, 0), make_fake_result("same", 11.8)},
      {make_fake_result("slow", 27), make_fake_result("noisy", 1000, 0.2), make_fake_result("same", 11.8)});
  const std::string table = render_run(run, "table");
  CHECK(table.starts_with("FAILED: 1 regressed, 1 inconclusive, 1 unchanged\n"));
  CHECK_THAT(table,
             ContainsSubstring("slow       24.1 ns   27.0 ns   +12.0%   +11.8% .. +12.3%   regressed (threshold 5%)"));
  CHECK_THAT(table, ContainsSubstring("accept: [{match: \"slow\", verdict: regressed, base: \"3f9c2ab0123\""));
  CHECK(table.find('\033') == std::string::npos);
  CHECK_THAT(render_run(run, "table", true), ContainsSubstring("\033[1;31mFAILED"));
}

TEST_CASE("a name is escaped in every format") {
  const Run run =
      make_fake_run({make_fake_result("BM<T, U> \"x\" | <b>=1+1", 5), make_fake_result("a\033[2J\nb\xFF", 5)});
  CHECK_THAT(render_run(run, "table"),
             ContainsSubstring("BM<T, U> \"x\" | <b>=1+1") && ContainsSubstring("a\\x1b[2J\\nb"));
  CHECK_THAT(render_run(run, "markdown"), ContainsSubstring("| BM\\<T, U\\> \"x\" \\| \\<b\\>=1+1 |"));
  CHECK_THAT(render_run(run, "json"), ContainsSubstring("\"a\\u001b[2J\\nb\uFFFD\""));
}

TEST_CASE("columns align with wide and multi-byte characters") {
  const Table table{{{"name"}, {"n", true}}, {{{{"\u65E5\u672C"}, {"1"}}}, {{{"\u00E9"}, {"22"}}}}};
  CHECK(render_table({.tables = {table}}, false) == "name    n\n\u65E5\u672C    1\n\u00E9      22\n");
}
