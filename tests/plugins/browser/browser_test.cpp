#include <filesystem>

#include "end_to_end/session.hpp"

using test::Session;

namespace {

std::string page_config(const Session& session, const std::string& steps) {
  const std::string page =
      session.write("page.html", R"html(<input id="who"><p id="out"></p><p id="secret" hidden>Hello</p>
<button onclick="setTimeout(() => out.textContent = 'Hello ' + who.value, 300)">Greet</button>
<button id="ask" onclick="out.textContent = confirm()">Ask</button>)html");
  return session.write(
      "config.yaml",
      "plugins: [browser]\nsampling: {trials: 1}\nscenarios:\n- match: browser\n  params:\n    timeout: 3s\n"
      "    setup: [{open: 'file://" +
          page + "'}]\n    steps: " + steps);
}

}  // namespace

TEST_CASE("the viewer's workloads pass their checks in Chromium") {
  const Session session;
  const auto run = session.run_json(
      {"run", test::get_source_path("configs/browser.yaml"), session.write("once.yaml", "sampling: {trials: 1}")});
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  for (const char* scenario :
       {"viewer.initial_render", "viewer.search", "viewer.list_interaction", "viewer.navigation"}) {
    CHECK(run.get_result(scenario)["status"].text == "ok");
    CHECK_THAT(run.get_result(scenario)["environment"]["browser"].text, ContainsSubstring("Chrome"));
  }
  CHECK(session.count_run_directories() == 0);
}

TEST_CASE("a span lasts until what was awaited is visible") {
  const Session session;
  const auto run =
      session.run_json({"run", page_config(session, R"([{type: '"Zoë"', into: '#who'}, {click: button, span: greeting},
      {wait_for: p, text: 'Hello "Zoë"', count: 1, span: greeting}])")});
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  CHECK(run.get_value("browser", "greeting") >= 300e6);
  CHECK(run.get_value("browser", "peak_memory") > 50e6);  // The process that drives it has a tenth of that.
  CHECK(run.get_value("browser", "time") >= run.get_value("browser", "greeting"));
}

TEST_CASE("what never shows fails the result, and a missing browser is an error") {
  const Session session;
  const std::string config = page_config(session, "[{wait_for: '#secret'}]");
  const auto hidden = session.run_text({"run", config});
  CHECK(hidden.status == 1);
  CHECK_THAT(hidden.out, ContainsSubstring("step 1: #secret did not show in time"));
  const auto missing = session.run_text({"run", config}, {{"CHROMIUM", "no-such-browser"}});
  CHECK(missing.status == 3);
  CHECK_THAT(missing.out, ContainsSubstring("found no Chromium"));
}

TEST_CASE("a step fails where a person could not have done it") {
  const Session session;
  session.write("covered.html", "<button>Go</button><div id=banner style='position:fixed;inset:0'></div>");
  session.write("redirect.html", "<script>location.href = 'absent.html'</script>");
  session.write("link.html", "<a href=absent.html>Go</a>");
  session.write("busy.html", "<script>for (;;);</script>");
  const auto [steps, cause] = GENERATE(table<std::string, std::string>(
      {{"timeout: 2s, steps: [{open: /covered.html}, {click: button}]", "<div id=\"banner\"> would receive the click"},
       {"steps: [{open: /redirect.html}]", "absent.html answered with status 404"},
       {"steps: [{open: /link.html}, {click: a}]", "absent.html answered with status 404"},
       {"steps: [{open: /link.html}, {type: text}]", "takes no text"},
       {"timeout: 300ms, steps: [{open: /busy.html}]", "did not finish within the timeout"}}));
  const auto run = session.run_text(
      {"run", session.write("config.yaml",
                            "plugins: [browser]\nsampling: {trials: 1}\nscenarios: [{match: browser, params: {url: "
                            "'http://127.0.0.1:{{port}}', "
                            "service: {run: '/usr/bin/python3 -m http.server --bind 127.0.0.1 {{port}}'}, " +
                                steps + "}}]")});
  CHECK(run.status == 1);
  CHECK_THAT(run.out, ContainsSubstring(cause));
}

TEST_CASE("a browser that cannot start is passed over, and a dialog is accepted") {
  const Session session;
  const std::string search_path = std::getenv("PATH");
  for (const char* name : {"chromium", "chromium-browser"})
    std::filesystem::permissions(session.write(name, "#!/bin/sh\necho 'No usable sandbox!' >&2; exit 1"),
                                 std::filesystem::perms::owner_all);
  std::filesystem::create_symlink("/usr/bin/chromium", session / "google-chrome");
  const std::string config = page_config(session, "[{click: '#ask'}, {wait_for: '#out', text: 'true'}]");
  const auto run = session.run_json({"run", config}, {{"PATH", session / ".:" + search_path}});
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  CHECK_THAT(run.get_result("browser")["environment"]["browser_program"].text, ContainsSubstring("google-chrome"));
  CHECK_THAT(session.run_text({"run", config}, {{"CHROMIUM", session / "chromium"}}).out,
             ContainsSubstring("No usable sandbox"));
}

TEST_CASE("the viewer keeps its search over a reload, ends its pages, and clears an error") {
  const Session session;
  const auto run = session.run_text({"run", test::get_source_path("configs/browser.yaml"), "--filter", "viewer.search",
                                     session.write("steps.yaml", R"(
sampling: {trials: 1}
scenarios:
  - match: viewer.search
    params:
      steps:
        - {type: needle42, into: "#search-box"}
        - {press: Enter}
        - {go: reload}
        - {wait_for: "#results[data-query=needle42] li", count: 1}
        - {open: "/?query=bada&offset=4050&id=absent"}
        - {wait_for: "#detail .error", text: absent}
        - {click: "#next-page"}
        - {wait_for: "body[data-state=ready] #results[data-offset='4075'] li", count: 20}
        - {wait_for: "#next-page:disabled"}
        - {wait_for: .error, count: 0}
)")});
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
}
