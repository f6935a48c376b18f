// Each directory under tests/releases holds a history, an export and a config that a release wrote or read, and what
// its `show` printed. They never change.

#include <cmath>

#include "end_to_end/session.hpp"
#include "store/history.hpp"

namespace fs = std::filesystem;

namespace {

/// A later release may add members, and may compute what it derives in another order.
void check_is_superset(const host::Value& actual, const host::Value& expected, const std::string& json_path) {
  INFO(json_path);
  REQUIRE(actual.kind == expected.kind);
  CHECK(actual.text == expected.text);
  if (expected.kind == host::Value::Kind::number) CHECK(actual.get_number() == Approx(expected.get_number()));
  if (expected.kind == host::Value::Kind::boolean) CHECK(actual.get_bool() == expected.get_bool());
  if (expected.is_list()) REQUIRE(actual.items.size() == expected.items.size());
  for (std::size_t i = 0; i < expected.items.size(); ++i) {
    const host::Value& item = expected.items[i];
    check_is_superset(expected.is_list() ? actual.items[i] : actual[item.key], item, json_path + "/" + item.key);
  }
}

}  // namespace

TEST_CASE("the history and the export of each release load without loss") {
  for (const auto& release : fs::directory_iterator(test::get_source_path("tests/releases"))) {
    CAPTURE(release.path());
    const test::Session session;
    fs::copy(release.path(), session.path());
    const host::Value expected = host::parse_json(test::read_file(session / "shown.json"));
    check_is_superset(session.run_json({"show", "second"}).json, expected, "history");
    for (const std::string label : {"regression", "ranking"}) {
      const std::string path = session / ("shown_" + label + ".json");
      if (fs::exists(path))
        check_is_superset(session.run_json({"show", label}).json, host::parse_json(test::read_file(path)), label);
    }
    const host::Value exported = session.run_json({"show", "export.json"}).json;
    check_is_superset(exported["results"], expected["results"], "export");
    check_is_superset(exported["comparison"]["changes"], expected["comparison"]["changes"], "export");
  }
}

TEST_CASE("each release's config still runs, and so does the code that it archived") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitized worker needs sanitized plugins");
  for (const auto& release : fs::directory_iterator(test::get_source_path("tests/releases"))) {
    CAPTURE(release.path());
    const test::Session session;
    fs::copy(release.path(), session.path());
    const host::Value expected = host::parse_json(test::read_file(session / "shown.json"));
    const test::Arguments build{"cc",
                                "-O2",
                                "-shared",
                                "-fPIC",
                                "-I",
                                test::get_source_path("sdk/include"),
                                test::get_source_path("examples/c/checksum.c"),
                                "-o",
                                session / "checksum.so"};
    REQUIRE(test::run(build).status == 0);
    const auto current_run = session.run_json({"run", "config.yaml"});
    CHECK(current_run.status == 0);
    if (current_run.json["environment"]["architecture"].text == expected["environment"]["architecture"].text) {
      CHECK(session.run_json({"run", "config.yaml", "--against", "first"})
                .get_change("checksum.adler32")["pairs"]
                .get_number() >= 6);
    }
  }
}

TEST_CASE("a released history is migrated when it is written to, and keeps its values and its views") {
  for (const auto& release : fs::directory_iterator(test::get_source_path("tests/releases"))) {
    CAPTURE(release.path());
    const test::Session session;
    fs::copy(release.path(), session.path());
    const auto dump_views = [&session] {
      host::Database database(session.get_history_path(), host::Database::Access::read);
      host::Rows rows = database.query(
          "SELECT json_array(run, name, label, status, passed, started, cpu) FROM run_list WHERE run <= 2 UNION ALL"
          " SELECT json_array(run, scenario, params, metric, value) FROM metric_values WHERE run <= 2 UNION ALL"
          " SELECT json_array(run, side, scenario, params, round, ns_per_op) FROM round_times WHERE run <= 2 UNION ALL"
          " SELECT json_array(run, against, scenario, params, metric, change, verdict) FROM verdicts ORDER BY 1");
      host::Names lines;
      while (rows.next()) lines.push_back(rows.read_text());
      return lines;
    };
    const host::Names views = dump_views();
    REQUIRE(views.size() > 50);
    REQUIRE(session.run_text({"run", session.write_config("ranked_1")}).status == 0);
    CHECK(dump_views() == views);
    check_is_superset(session.run_json({"show", "second"}).json,
                      host::parse_json(test::read_file(session / "shown.json")), "history");
  }
}

TEST_CASE("the migrated rounds of release 0.1.0 have the slice ratios of its export") {
  const test::Session session;
  fs::copy(test::get_source_path("tests/releases/0.1.0"), session.path());
  const host::Value exported = host::parse_json(test::read_file(session / "export.json"));
  const host::Run run = host::History(session.get_history_path(), host::History::Access::write).load(2);
  const host::Result& result = run.get_results().at(0);
  const auto base = std::ranges::find(run.find_baseline()->results, result.get_label(), &host::Result::get_label);
  const double ratio = result.rounds.at(1).slice_times_ns.at(0) / base->rounds.at(1).slice_times_ns.at(0);
  CHECK(std::log(ratio) ==
        Approx(exported["results"].items.at(0)["rounds"].items.at(1)["slice_log_ratio"].get_number()));
}
