// Exceeding a limit of docs/limits.md gives an error that names it. Configs and plugin files are tested elsewhere.

#include "end_to_end/session.hpp"
#include "platform/compression.hpp"

using test::Session;

namespace {

std::string repeat_text(const std::string& text, std::size_t count) {
  std::string repeated = text;
  while (repeated.size() < text.size() * count) repeated += repeated;
  return repeated.substr(0, text.size() * count);
}

void check_import_rejected(const Session& session, const std::string& path, const std::string& limit) {
  const auto rejected = session.run_text({"import", path, "--db", "other.sqlite"});
  CHECK(rejected.status == 2);
  CHECK_THAT(rejected.err, ContainsSubstring("the limit of " + limit));
}

}  // namespace

TEST_CASE("an unbounded, oversized or deeply nested results file is rejected") {
  const Session session;
  check_import_rejected(session, "/dev/zero", "256 MiB");
  std::filesystem::resize_file(session.write("huge", ""), std::uintmax_t{1} << 32);
  check_import_rejected(session, "huge", "256 MiB");
  check_import_rejected(session, session.write("deep", repeat_text("{\"a\":", 300) + "1" + repeat_text("}", 300)),
                        "200 levels");
  check_import_rejected(session,
                        session.write("deep", "<Catch>" + repeat_text("<Group>", 100'000) +
                                                  repeat_text("</Group>", 100'000) + "</Catch>"),
                        "100 levels");
  check_import_rejected(session, session.write("many", "{\"a\":[" + repeat_text("0,", 10'000'000) + "0]}"),
                        "10 million");
  CHECK_THAT(session.run_text({"run", "/dev/zero"}).err, ContainsSubstring("the limit of 1 MiB"));
}

TEST_CASE("an export whose files would unpack to gigabytes is rejected") {
  const Session session;
  REQUIRE(session.run_text({"run", session.write_config("valid", "include: [work]")}).status == 0);
  host::Value document = host::parse_json(session.run_text({"export"}).out);
  // A frame whose header declares 768 MiB: each file is within the limit, and their sum is not.
  const std::string frame =
      host::to_base64(std::string("\x28\xB5\x2F\xFD\xA0\0\0\0\x30", 9) + std::string(32 << 10, '\0'));
  host::Value contents = document["contents"];
  for (host::Value& content : contents.items) content.text = frame;
  check_import_rejected(session, session.write("bomb.json", host::to_json(document.set("contents", contents))), "1 GB");
}

TEST_CASE("a report that exceeds a limit is an error, and long text is truncated at whitespace") {
  const Session session;
  session.compile("floods", R"(#include <bench/bench.hpp>
const std::string huge(1 << 20, 'x');
BENCH_TRIAL("metrics", t) { for (int i = 0; i < 100000; ++i) t.metric(std::to_string(i), 1); }
BENCH_TRIAL("facts", t) { for (int i = 0; i < 1001; ++i) t.fact(std::to_string(i), 1); }
BENCH_TRIAL("checks", t) { for (int i = 0; i < 1001; ++i) t.check(true, std::to_string(i)); }
BENCH_TRIAL("spans", t) { for (int i = 0; i < 1001; ++i) t.span(std::to_string(i)); }
BENCH_TRIAL("outcomes", t) { for (int i = 0; i < 1001; ++i) t.outcome(std::to_string(i), true); }
BENCH_TRIAL("receipts", t) { for (int i = 0; i < 1001; ++i) t.receipt(std::to_string(i), ""); }
BENCH_TRIAL("name", t) { t.metric(huge, 1); }
BENCH_TRIAL("unit", t) { t.metric("m", 1, huge); }
BENCH_TRIAL("fact", t) { t.fact("f", huge); }
BENCH_TRIAL("wordy", t) {
  t.warn("first " + huge);
  t.receipt("r", "first " + huge);
  for (int i = 0; i < 20; ++i) std::puts(huge.c_str());
})");
  const auto run = session.run_json({"run", "floods.so", session.write("once.yaml", "sampling: {trials: 1}")});
  CHECK(run.status == 3);
  for (const char* scenario : {"metrics", "facts", "checks", "spans", "outcomes", "receipts"})
    CHECK_THAT(run.get_result(scenario)["message"].text, ContainsSubstring("the limit of 1,000 names"));
  for (const char* scenario : {"name", "unit"})
    CHECK_THAT(run.get_result(scenario)["message"].text, ContainsSubstring("the limit of 1,000 bytes"));
  CHECK_THAT(run.get_result("fact")["message"].text, ContainsSubstring("the limit of 16 KiB"));

  CHECK(run.get_result("wordy")["status"].text == "ok");
  CHECK(run.get_result("wordy")["warnings"].items.back().text == "first ...");
  CHECK(run.get_result("wordy")["receipts"].items.at(0)["r"].text == "first ...");
  CHECK(run.err.size() < 2 << 20);
  CHECK(run.err.find("printed over 1 MiB") != std::string::npos);
}
