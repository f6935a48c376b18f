// What the terminal and Markdown show of an evaluation.

#include <sstream>

#include "analysis/fake_runs.hpp"
#include "json/json.hpp"
#include "report/cause_text.hpp"
#include "report/fake_causes.hpp"
#include "report/note_groups.hpp"
#include "report/report.hpp"
#include "report/table_layout.hpp"
#include "support/catch.hpp"

using namespace host;
using namespace test;

namespace {

Page make_run_page(const Run& run, const PageOptions& options = {}) {
  return make_evaluation_page(evaluate(run, run.policy), Scope::run, options);
}

Names render_lines(const Run& run, std::size_t width = unlimited_size, const PageOptions& options = {}) {
  Names lines;
  std::istringstream text(render_table(make_run_page(run, options), false, width));
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

/// Returns the first word of each line of the table, with "." for an indented line.
std::string list_row_names(const Names& lines) {
  Names names;
  for (std::size_t index = 4; index < lines.size() && !lines[index].empty(); ++index)
    names.push_back(lines[index].starts_with(' ') ? "." : lines[index].substr(0, lines[index].find(' ')));
  return join(names, " ");
}

Result add_counters(Result result, double value) {
  for (const Counter& counter : counters) result.counters.push_back({std::string(counter.name), value});
  return result;
}

/// Returns a comparison of 131 scenarios, of which "parse size=64" regressed.
Run make_large_comparison() {
  std::vector<Result> base;
  for (int index = 0; index < 131; ++index) base.push_back(make_fake_result("BM_Case/" + std::to_string(index), 1000));
  std::vector<Result> results = base;
  base[115] = add_counters(make_fake_result("parse", 1000), 100);
  results[115] = add_cause(add_counters(make_fake_result("parse", 1240), 200), make_fake_cause());
  base[115].swept = results[115].swept = Value::map().set("size", 64);
  Run run = make_paired_run(base, results);
  run.id = 7;
  return run;
}

}  // namespace

TEST_CASE("one regression among 131 scenarios fits 24 lines, with its cause, its counters and the next command") {
  const Run run = make_large_comparison();
  const Names lines = render_lines(run, 80);
  CAPTURE(join(lines, "\n"));
  std::size_t screen_line_count = 0;
  for (const std::string& line : lines)
    screen_line_count += std::max<std::size_t>((compute_text_width(line) + 79) / 80, 1);
  CHECK(screen_line_count <= 24);
  CHECK(lines.at(4).starts_with("parse size=64"));
  CHECK(lines.at(5) == "  cause: +175 ns in json::skip_space (src/lex.cpp:41, code changed)");
  CHECK_THAT(join(render_lines(run), "\n"),
             ContainsSubstring("+40.0 ns in std::_Hashtable<\u2026>::find(\u2026) const (hashtable.h:9, same code)") &&
                 ContainsSubstring("cause: +30.0 ns in allocation") && !ContainsSubstring("fourth_function") &&
                 ContainsSubstring("counters: allocations 100 to 200, ") &&
                 ContainsSubstring("\n130 unchanged; --all lists them\n"));
  CHECK(lines.back() == "FAILED: 1 regressed. Next:  bench-host explain 7 --filter 'parse size=64'");
  CHECK(render_lines(run, 80, {.history_path = "my history"}).back().ends_with(" --db 'my history'"));

  const Names all = render_lines(run, 80, {.lists_all = true});
  CHECK(std::ranges::count_if(all, [](const std::string& line) { return line.starts_with("BM_Case/"); }) == 130);
}

TEST_CASE("failures come first, and no undecided, unmeasured or accepted result is collapsed") {
  const auto make = make_fake_result;
  const Result crashed{.scenario = "base_crashed", .status = Status::error, .message = "was killed"};
  const Result skipped{.scenario = "skipped", .status = Status::skipped, .message = "no server"};
  const MetricInfo hits{"hits"};
  const Run run = make_paired_run(
      {make("same", 5, 0), make("noisy", 9, 0), make("faster", 9, 0), make("ungated", 5, 0), make("accepted", 5, 0),
       make("slow", 5, 0), make("slowest", 5, 0), crashed, skipped, add_metric(make("secondary", 5, 0), hits, {1})},
      {make("same", 5, 0), make("noisy", 9, 0.2), make("faster", 6, 0), make("ungated", 50, 0), make("accepted", 9, 0),
       make("slow", 6, 0), make("slowest", 8, 0), make("base_crashed", 5, 0), skipped,
       add_metric(make("secondary", 5, 0), hits, {3})},
      R"({accept: [{match: accepted, verdict: regressed, base: 3f9c2ab0123, reason: why}],
          scenarios: [{match: ungated, gate: false}]})");
  const Names lines = render_lines(run);
  CAPTURE(join(lines, "\n"));
  CHECK(list_row_names(lines) == "slowest slow base_crashed . ungated accepted faster noisy secondary . skipped 1");
  CHECK(lines.back().starts_with("FAILED: 2 regressed, 1 inconclusive. Next:  bench-host explain 0 --filter slowest"));
}

TEST_CASE("a plain run is grouped by plugin after its failures, with one line a result") {
  std::vector<Result> results;
  for (int index = 0; index < 6; ++index) {
    results.push_back(add_metric(make_fake_result("r" + std::to_string(index), 5), {"recall"}, {0.5}));
    results.back().plugin = index % 2 == 0 ? "even" : "odd";
  }
  results[4].metadata.checks = {{"it is sorted", false}};
  const Run run = make_fake_run(results);
  Names lines = render_lines(run);
  CHECK(lines.at(6) == "  check failed: it is sorted");
  CHECK(lines.at(9).ends_with("recall 0.5"));
  lines.erase(std::remove(lines.begin() + 4, lines.end() - 2, ""), lines.end() - 2);
  CHECK(list_row_names(lines) == "Failures r4 . Plugin r0 r2 Plugin r1 r3 r5");
  CHECK(lines.back().starts_with("FAILED: 1 failed. "));
}

TEST_CASE("a message that many failures share is printed once, before the table") {
  std::vector<Result> results;
  for (const char* name : {"a", "b", "c", "d", "e"})
    results.push_back({.scenario = name, .status = Status::error, .message = "was killed"});
  const Names lines = render_lines(make_fake_run(results));
  CHECK(lines.at(3) == "a, b, c and 2 more: was killed");
  CHECK(std::ranges::count_if(lines, [](const std::string& line) { return line.ends_with("was killed"); }) == 1);
  CHECK(lines.back().starts_with("FAILED: 5 could not be measured. "));
}

TEST_CASE("a table fits the width, and loses no character of a name") {
  const std::string long_name = std::string(70, 'q') + "\u65E5\u672C" + std::string(70, 'q');
  const Run plain = make_fake_run({make_fake_result("short", 5), make_fake_result(long_name, 5)});
  const Run paired = make_paired_run({make_fake_result(long_name, 5)}, {make_fake_result(long_name, 9)});
  for (const std::size_t width : {40, 60, 80, 120}) {
    for (const Run* run : {&plain, &paired}) {
      Page page = make_run_page(*run);
      page.suggestions.clear();
      const std::string text = render_table(page, false, width);
      CAPTURE(width, text);
      std::istringstream lines(text);
      for (std::string line; std::getline(lines, line);) CHECK(compute_text_width(line) <= width);
      CHECK(std::ranges::count(text, 'q') == 140);
      CHECK_THAT(text, ContainsSubstring("\u65E5") && ContainsSubstring(run == &plain ? "5.00 ns" : "+80.0%"));
    }
  }
}

TEST_CASE("notes that differ only in a quantity are one note, and none gives an absurd percentage") {
  std::vector<Result> base;
  std::vector<Result> results;
  for (int index = 0; index < 101; ++index) {
    base.push_back(make_fake_result("n" + std::to_string(index), 1000, 0));
    results.push_back(make_fake_result("n" + std::to_string(index), 1000, 0.05 + index * 0.0005));
  }
  const Page page = make_run_page(make_paired_run(base, results));
  REQUIRE(page.notes.size() == 1);
  CHECK_THAT(page.notes[0].text, ContainsSubstring("n0, n1, n2 and 98 more: inconclusive: could have detected"));

  const Page wide = make_run_page(make_paired_run({make_fake_result("a", 9, 0)}, {make_fake_result("a", 9, 0.9999)}));
  CHECK_THAT(wide.notes.at(0).text, !ContainsSubstring("%"));
  CHECK(format_interval({.interval = Interval{-0.9, 688.146}}) == "-90.0% .. >+1000%");
  CHECK(format_interval({.interval = Interval{20, 30}}) == "+2000% .. +3000%");

  NoteGroups groups;
  groups.add("a", "10.5% got status 404", TextStyle::plain);
  groups.add("b", "9% got status 404", TextStyle::plain);
  groups.add("c", "9% got status 500", TextStyle::plain);
  CHECK(format_note(groups.list_notes().at(0)).text == "a, b: 9 to 10.5% got status 404");
  CHECK(format_note(groups.list_notes().at(1)).text == "c: 9% got status 500");
}

TEST_CASE("Markdown within a size limit keeps the first failure and the last line, and counts what it omits") {
  const Page page = make_run_page(make_large_comparison(), {.lists_all = true});
  const std::string whole = render_markdown(page);
  CHECK(render_markdown(page, whole.size()) == whole);
  const std::string limited = render_markdown(page, 4000);
  CHECK(limited.size() <= 4000);
  CHECK_THAT(limited, ContainsSubstring("json::skip\\_space") && ContainsSubstring("Omitted to fit the size limit: "));
  CHECK(limited.ends_with("**FAILED: 1 regressed.** Next: ` bench-host explain 7 --filter 'parse size=64' `\n"));
}

TEST_CASE("a cause is text in every format, and belongs to the regression of its own comparison") {
  const Run run = make_large_comparison();
  const Evaluation evaluation = evaluate(run, run.policy);
  const Report report = make_evaluation_report(evaluation, Scope::run);
  CHECK_THAT(render_table(report.page(), false), ContainsSubstring("op</script><img src=x>|*a*\\x1b[2J"));
  CHECK_THAT(render_markdown(report.page()), ContainsSubstring(R"(op\</script\>\<img src=x\>\|\*a\*\\x1b\[2J)"));
  CHECK_THAT(render_junit(report), ContainsSubstring("\ncause: +175 ns in json::skip_space (src/lex.cpp:41") &&
                                       ContainsSubstring("op&lt;/script&gt;&lt;img"));
  const Value document = report.document();
  Names causes;
  for (const Value& change : document["comparison"]["changes"].items) {
    if (const Value* cause = change.find("cause"))
      causes.push_back(change["metric"].text + " " + to_json(cause->at("functions").items.at(0)));
  }
  CHECK(
      causes ==
      Names{
          R"(time {"name":"json::skip_space","location":"src/lex.cpp:41","base":210,"new":385,"code_changed":true})"});

  Run other_base = make_fake_run({run.find_baseline()->results[115]});
  other_base.id = 3;
  other_base.get_builds().emplace_back();
  const std::string stored = render_table(
      make_evaluation_page(evaluate_against(other_base, run, run.policy), Scope::comparison_only, {}), false);
  CHECK_THAT(stored,
             ContainsSubstring("explain 7 --against 3 --filter 'parse size=64'\n") && !ContainsSubstring("cause"));
  CHECK(describe_cause({.limitation = "too few samples"}, 60) == Names{"cause unknown: too few samples"});
}

TEST_CASE("a long function name loses its innermost arguments first") {
  CHECK(abbreviate_function_name("f<a<bbbbbbbbbb>>(c)", 19) == "f<a<bbbbbbbbbb>>(c)");
  CHECK(abbreviate_function_name("f<a<bbbbbbbbbb>>(c)", 18) == "f<a<\u2026>>(c)");
  CHECK(abbreviate_function_name("(anonymous namespace)::S<long long int>::operator<(int)", 47) ==
        "(anonymous namespace)::S<\u2026>::operator<(\u2026)");
  CHECK(abbreviate_function_name("outer::inner::name", 4) == "\u2026name");
}
