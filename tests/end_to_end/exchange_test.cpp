// Exports, imports, shards and what CI reads.

#include "end_to_end/session.hpp"

using test::Session;
namespace fs = std::filesystem;

namespace {

std::size_t count_runs(const Session& session) {
  return session.run_json({"runs"}).json["runs"].items.size();
}

std::string replace_first(std::string text, const std::string& pattern, const std::string& replacement) {
  return text.replace(text.find(pattern), pattern.size(), replacement);
}

/// Runs three shards at once, each with a history of its own, and exports them as 1.json, 2.json and 3.json.
void run_shards(const Session& session, const std::string& include, const std::string& options = "") {
  const std::string config =
      session.write_config("v2/evolving", "thresholds: {time: off, p95: off}\ninclude: [" + include + "]");
  const std::string host = test::get_build_path("bin/bench-host");
  const auto shard_run = test::run({"parallel", "--will-cite",
                                    host + " run " + config + " --shard {}/3 --db {}.sqlite " + options + "; " + host +
                                        " export --db {}.sqlite --output {}.json",
                                    ":::", "1", "2", "3"},
                                   {{"HOME", session.path()}}, session.path());
  INFO(shard_run.err);
  REQUIRE(shard_run.status == 0);
}

}  // namespace

TEST_CASE("a run round-trips through its export, and importing it again changes nothing") {
  const Session source;
  const Session target;
  source.run_text(
      {"run", source.write_config("shapes", "include: [trial]"), "--against-set", "pause=6ms", "--label", "v1"});
  const std::string file = target / "run.json";
  REQUIRE(source.run_text({"export", "v1", "--output", file}).status == 0);
  CHECK(target.run_text({"import", file}).out.starts_with("Imported 1 run"));
  CHECK(target.run_json({"show"}).out == source.run_json({"show"}).out);
  CHECK((target.run_text({"export"}).out ==
         test::read_file(file)));  // Parenthesised, so that a failure does not print both operands.

  const std::string before = test::read_file(target.get_history_path());
  CHECK(target.run_text({"import", file, source.get_history_path()}).out.starts_with("Nothing is new"));
  CHECK((test::read_file(target.get_history_path()) == before));
}

TEST_CASE("exported files compare with no history, and their code can be measured again") {
  const Session source;
  const Session target;
  for (const std::string& version : test::Arguments{"v1", "v2"}) {
    source.run_text({"run", source.write_config(version + "/evolving", "include: [allocates]")});
    source.run_text({"export", "--output", target / (version + ".json")});
  }
  CHECK(target.run_json({"compare", "v1.json", "v2.json"}).get_verdict("allocates", "allocations") == "regressed");
  CHECK(target.run_json({"compare", "v2.json", "v1.json", "--remeasure"}).get_verdict("allocates", "allocations") ==
        "improved");
  CHECK_FALSE(fs::exists(target.get_history_path()));
  CHECK(target.run_json({"run", source / "config.yaml", "--against", "v1.json"})
            .get_verdict("allocates", "allocations") == "regressed");
}

TEST_CASE("a merged history's baselines are renumbered") {
  const Session source;
  const Session target;
  const std::string config = source.write_config("v1/evolving", "include: [same]");
  source.run_text({"run", config});
  source.run_text({"run", config, "--against", "1"});
  target.run_text({"import", target.write("go.txt", "BenchmarkA 1 5 ns/op\n"), "--date", "2020-01-01"});
  CHECK(target.run_text({"import", source.get_history_path()}).out.starts_with("Imported 2 runs"));
  CHECK(target.run_json({"show"}).json["comparison"]["base"]["description"].text == "run 2");
}

TEST_CASE("an import runs nothing, holds no credential, and stores nothing if any file is bad") {
  const Session source;
  const std::string log = source / "log";
  const std::string config = source.write_config("shapes", "include: [trial]");
  source.run_text({"run", config, "--set", "log=postgres://me:hunter22@db/x"});
  const std::string redacted_export = source.run_text({"export"}).out;
  CHECK((redacted_export.find("me:***@db") != std::string::npos &&
         redacted_export.find("hunter22") == std::string::npos));
  source.run_text({"run", config, "--set", "log=" + log});
  const std::string text = source.run_text({"export"}).out;
  REQUIRE(fs::remove(log));

  const Session target;
  const std::string good = target.write("good.json", text);
  const auto get_import_error = [&](const std::string& content) {
    const auto rejected = target.run_text({"import", good, target.write("bad.json", content)});
    CHECK(rejected.status == 2);
    return rejected.err;
  };
  CHECK_THAT(get_import_error(replace_first(text, R"("path":"shapes.so")", R"("path":"../shapes.so")")),
             ContainsSubstring("outside its build's directory"));
  CHECK_THAT(get_import_error(replace_first(text, R"("path":"shapes.so")", R"("path":"other.so")")),
             ContainsSubstring("damaged"));
  CHECK_THAT(get_import_error(text.substr(0, text.size() / 2)), ContainsSubstring("truncated"));
  CHECK_THAT(get_import_error(source.run_json({"show"}).out), ContainsSubstring("bench-host export"));
  CHECK_FALSE(fs::exists(target.get_history_path()));
  CHECK(target.run_text({"import", good}).status == 0);
  CHECK_FALSE(fs::exists(log));
}

TEST_CASE("shards join into one run, which fails until all of them are imported") {
  const Session session;
  run_shards(session, "same, slower, faster, own_static");
  const auto partial = session.run_json({"import", "1.json", "3.json"});
  CHECK(partial.status == 1);
  CHECK(partial.json["unmet_requirements"].items.at(0).text == "shard 2 of 3 is missing");

  for (int attempt = 0; attempt < 2; ++attempt) {
    const auto joined = session.run_json({"import", "3.json", "2.sqlite", "1.json"});
    CHECK(joined.status == 0);
    host::Names names;
    for (const host::Value& result : joined.json["results"].items) names.push_back(result["scenario"].text);
    CHECK(names == host::Names{"same", "slower", "faster", "own_static"});
    CHECK(count_runs(session) == 1);
  }
}

TEST_CASE("a regression or a removal in any shard fails the joined run") {
  const Session session;
  run_shards(session, "same, allocates, own_static, \"*ed\"", "--against " + test::get_build_path("tests/lib/v1"));
  const auto joined = session.run_json({"import", "1.json", "2.json", "3.json"});
  CHECK(joined.status == 1);
  CHECK(joined.get_verdict("allocates", "allocations") == "regressed");
  CHECK(joined.get_verdict("same", "allocations") == "unchanged");
  CHECK(joined.get_verdict("added") == "added");
  const auto& changes = joined.json["comparison"]["changes"].items;
  CHECK(std::ranges::count(changes, "removed", [](const host::Value& change) { return change["scenario"].text; }) == 1);
}

TEST_CASE("a verdict is appended to the step summary and written to BENCH_JSON, and a list is not") {
  const Session session;
  const test::Variables ci{{"GITHUB_STEP_SUMMARY", session.write("summary.md", "before\n")},
                           {"BENCH_JSON", session / "out.json"}};
  session.run_text(
      {"run", session.write_config("v1/evolving", "include: [same]"), "--output", "out.csv", "--output", "out.xml"},
      ci);
  CHECK(session.run_text({"runs", "--format", "csv"}, ci).out.starts_with("id,status,passed"));
  CHECK(test::read_file(session / "summary.md") ==
        "before\n" + session.run_text({"show", "--format", "markdown"}).out + "\n");
  CHECK(test::read_file(session / "out.json") == session.run_json({"show"}).out);
  CHECK(test::read_lines(session / "out.csv").at(1).starts_with("same,,ok,time,ns,"));
  CHECK_THAT(test::read_file(session / "out.xml"), ContainsSubstring(R"(<testcase name="same")"));
}

TEST_CASE("a large comparison fits the step summary, the terminal's width and a filtered report") {
  const Session session;
  const auto write_results = [&](const std::string& file, int time_ns) {
    std::string text = "BenchmarkSteady 1 100 ns/op\n";
    for (int index = 0; index < 300; ++index)
      text += "Benchmark" + std::string(90, 'X') + std::to_string(index) + " 1 " + std::to_string(time_ns) + " ns/op\n";
    return session.write(file, text);
  };
  const std::string base = write_results("base.txt", 100);
  const std::string current = write_results("new.txt", 300);
  const std::string summary = session.write("summary.md", std::string(980'000, '\n'));
  const auto compared =
      session.run_text({"compare", base, current}, {{"GITHUB_STEP_SUMMARY", summary}, {"COLUMNS", "60"}});
  CHECK(compared.status == 1);
  CHECK(std::filesystem::file_size(summary) < 1 << 20);
  CHECK_THAT(test::read_file(summary).substr(980'000),
             ContainsSubstring("Omitted to fit") && ContainsSubstring("**FAILED: 300 regressed.**"));
  CHECK_THAT(compared.out,
             !ContainsSubstring("\nBenchmark" + std::string(60, 'X')) && !ContainsSubstring("\nBenchmarkSteady "));
  CHECK_THAT(session.run_text({"compare", base, current, "--all"}).out, ContainsSubstring("\nBenchmarkSteady "));
  const auto report = session.run_text({"report", base, current, "--filter", "*Steady", "--output", "report.html"});
  REQUIRE(report.status == 0);
  CHECK(test::read_file(session / "report.html").find("FAILED: 300 regressed, 1 unchanged") != std::string::npos);
}
