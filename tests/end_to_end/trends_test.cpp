// history, bisect, and the HTML report in a real browser.

#include <unistd.h>

#include "end_to_end/session.hpp"

using test::Session;

namespace {

/// Opens the report in Chromium, with every chart in view, and returns what `script` passes to `emit`, joined by "|".
std::string evaluate_in_browser(const Session& session, const std::string& script) {
  const std::string probe = R"(<script>
    const emitted = [], emit = (text) => emitted.push(text), queryAll = (selector) => [...document.querySelectorAll(selector)];
    try {
      for (const drawChart of pendingPlots.values()) drawChart();)" +
                            script +
                            R"(
    } catch (error) { emit(error); }
    document.documentElement.replaceChildren(emitted.join("|"));</script>)";
  const std::string page = session.write("probed.html", test::read_file(session / "report.html") + probe);
  test::Arguments command{"chromium",
                          "--headless",
                          "--disable-gpu",
                          "--no-first-run",
                          "--disable-background-networking",
                          "--disable-component-update",
                          "--user-data-dir=" + session / "profile",
                          "--dump-dom",
                          "file://" + page};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  const std::string dom = test::run(command).out;
  const std::size_t start = dom.find('>', dom.find("<html")) + 1;
  return dom.substr(start, dom.find("</html>") - start);
}

}  // namespace

TEST_CASE("bisect finds the first regressed run from the archive alone, and compare points to it") {
  const Session session;
  const std::string config =
      session.write("config.yaml", "plugins: [./evolving.so]\ninclude: [slower]\nthresholds: {p95: off}");
  for (const std::string& version : test::Arguments{"v1", "v1", "v1", "v2", "v2"}) {
    std::filesystem::copy_file(test::get_fixture_path(version + "/evolving"), session / "evolving.so",
                               std::filesystem::copy_options::overwrite_existing);
    REQUIRE(session.run_text({"run", config}).status == 0);
  }
  std::filesystem::remove(session / "evolving.so");
  const auto bisection = session.run_json({"bisect", "1", "latest", "--max-time", "1m"});
  CHECK(bisection.status == 0);
  CHECK(bisection.json["first_regressed"].get_number() == 4);
  CHECK(bisection.json["last_good"].get_number() == 3);
  CHECK_THAT(session.run_text({"compare", "1", "5", "--remeasure", "--max-time", "1m"}).out,
             ContainsSubstring("bench-host bisect 1 5 --filter slower"));
  CHECK(session.run_text({"bisect", "5", "1"}).status == 2);
  CHECK(session.run_json({"history", "slow*"}).json["trends"].items.at(0)["values"].items.size() == 5);
}

TEST_CASE("the report draws every kind of chart, searches, sorts, changes theme, and keeps names as text") {
  SKIP_UNLESS(test::run({"chromium", "--version"}).status == 0, "Chromium is not installed");
  const Session session;
  session.compile("search", R"(#include <bench/bench.hpp>
    BENCH_SCENARIO("</script><img src=x>", state) {
      const int effort = state.param("effort", 1);
      for (auto _ : state) for (int i = 0; i < 200 * effort; ++i) bench::keep(i);
      state.metric("recall", 1 - 0.5 / effort, "", bench::higher_is_better, bench::exact);
    }
    BENCH_TRIAL("failover", trial) { trial.span("recovery").end(); })");
  const std::string config =
      session.write("config.yaml", R"({plugins: [./search.so], sampling: {min_rounds: 2, time: 5ms},
    scenarios: [{match: "<*", sweep: {effort: [1, 4]}}]})");
  for (int run = 0; run < 2; ++run) REQUIRE(session.run_text({"run", config}).status == 0);
  REQUIRE(session.run_text({"report"}).status == 0);

  CHECK(
      evaluate_in_browser(session, R"(
    emit(queryAll("section").filter((each) => [...each.querySelectorAll("canvas")].some((canvas) => Chart.getChart(canvas))).map((each) => each.id));
    emit(queryAll("#comparison .interval .point").length > 2);
    const figures = queryAll("#trends details")[0];
    figures.dispatchEvent(new Event("toggle"));
    emit(figures.querySelectorAll("tbody tr").length);
    emit(queryAll("img, [src], link").length);
    const names = queryAll("#results th")[0];
    names.click();
    names.click();
    emit(queryAll("#results td")[0].textContent);
    search.value = "script effort=4";
    search.dispatchEvent(new Event("input"));
    emit(queryAll("#results td:first-child").map((cell) => cell.textContent));
    const background = () => getComputedStyle(document.body).backgroundColor, light = background();
    document.getElementById("theme").click();
    emit(background() !== light);)") ==
      "trends,distributions,sweeps,recall,timelines|true|2|0|failover|&lt;/script&gt;&lt;img src=x&gt; effort=4|true");
}

TEST_CASE("history follows the checked-out branch in commit order, and --branch another") {
  const Session session;
  const auto run_git = [&](test::Arguments arguments) {
    arguments.insert(arguments.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@example.com"});
    REQUIRE(test::run(arguments, {}, session / ".").status == 0);
  };
  run_git({"init", "--quiet", "--initial-branch=main"});
  for (int i = 0; i < 3; ++i) run_git({"commit", "--quiet", "--allow-empty", "--message=change"});
  run_git({"branch", "feature"});
  run_git({"reset", "--quiet", "HEAD~1"});
  for (const auto& [revision, time] : {std::pair{"feature", "3"}, {"main", "2"}, {"main~1", "1"}}) {
    const std::string file = session.write("result.txt", std::string("BenchmarkA 1 ") + time + " ns/op\n");
    REQUIRE(session.run_text({"import", file, "--commit", revision}).status == 0);
  }
  const auto read_values = [&](const test::Arguments& arguments) {
    const auto history = session.run_json(arguments);
    std::string values;
    for (const host::Value& value : history.json["trends"].items.at(0)["values"].items) values += value.spelling();
    return values;
  };
  CHECK(read_values({"history"}) == "12");
  CHECK(read_values({"history", "--branch", "feature"}) == "123");
  CHECK_THAT(session.run_text({"history"}).out, ContainsSubstring("Left out: 1 run of other branches"));
}
