// The slowdowns are of a factor of 2 or more, so that a loaded machine shows them too.

#include "model/cause.hpp"

#include "end_to_end/session.hpp"
#include "store/history.hpp"

namespace {

/// Compares the two versions of the fixture `slowed`.
test::JsonOutput run_slowed(const test::Session& session, const host::Names& scenarios,
                            const std::string& sampling = "time: 30ms", const std::string& base = "") {
  const std::string config = session.write_config(
      "v2/slowed", "sampling: {" + sampling + "}\nthresholds: {p95: off}\ninclude: [" + host::join(scenarios) + "]");
  return session.run_json({"run", config, "--against", base.empty() ? test::get_fixture_path("v1/slowed") : base});
}

std::shared_ptr<const host::Cause> load_cause(const std::string& history_path, const std::string& scenario) {
  const host::Run run = host::History(history_path, host::History::Access::read).load(1);
  const auto result = std::ranges::find(run.get_results(), scenario, &host::Result::scenario);
  REQUIRE(result != run.get_results().end());
  return result->cause;
}

host::Cause require_cause(const test::Session& session, const std::string& scenario) {
  const auto cause = load_cause(session.get_history_path(), scenario);
  REQUIRE(cause != nullptr);
  INFO(host::to_json(host::serialize_cause_summary(*cause)));
  REQUIRE(!cause->functions.empty());
  return *cause;
}

bool has_line(const host::Names& lines, const std::string& pattern) {
  return std::ranges::any_of(lines, [&](const std::string& line) { return host::glob_matches(pattern, line); });
}

}  // namespace

TEST_CASE("a regression is stored with the inlined function that changed, and a result that passes with no cause") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer changes where the time goes");
  const test::Session session;
  const auto run = run_slowed(session, {"inlined", "caller", "same"});
  REQUIRE(run.status == 1);
  const host::Cause cause = require_cause(session, "inlined");
  const host::FunctionCost& first = cause.functions.front();
  CHECK(first.name == "run_inlined_steps");
  CHECK_THAT(first.location, ContainsSubstring("slowed.cpp:"));
  CHECK(first.is_code_changed == true);
  const host::Value& change = run.get_change("inlined");
  CHECK(first.new_ns - first.base_ns == Approx(change["new"].get_number() - change["base"].get_number()).epsilon(0.4));
  CHECK(cause.assembly.container == "run_both_steps");
  CHECK(has_line(cause.assembly.lines, "+*0x1770"));  // 6000
  CHECK(has_line(cause.assembly.lines, "-*0x3e8"));   // 1000
  CHECK(load_cause(session.get_history_path(), "same") == nullptr);

  const host::Cause indirect = require_cause(session, "caller");
  CHECK(indirect.functions.front().name == "run_unchanged_steps");
  CHECK(indirect.functions.front().is_code_changed == false);
  CHECK(indirect.assembly.function == "call_unchanged_steps");

  REQUIRE(session.run_text({"export", "1", "--output", "run.json"}).status == 0);
  REQUIRE(session.run_text({"import", "run.json", "--db", "other.sqlite"}).status == 0);
  const auto imported = load_cause(session / "other.sqlite", "inlined");
  REQUIRE(imported != nullptr);
  CHECK(host::to_json(host::serialize_cause(*imported)) == host::to_json(host::serialize_cause(cause)));
  host::Database database(session.get_history_path(), host::Database::Access::read);
  CHECK(database.query_integer("SELECT code_changed FROM cause_functions WHERE function = 'run_inlined_steps'") == 1);
}

TEST_CASE("time in the kernel, in blocking calls and in the allocator is named as such, and no call is interrupted") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer changes where the time goes");
  const test::Session session;
  REQUIRE(run_slowed(session, {"kernel", "blocking", "allocation"}).status == 1);
  for (const std::string scenario : {"kernel", "blocking", "allocation"}) {
    CAPTURE(scenario);
    CHECK(host::get_resource_name(require_cause(session, scenario).resources.at(0).kind) == scenario);
  }
  CHECK(require_cause(session, "blocking").functions.front().name == "wait_briefly");
  CHECK(require_cause(session, "allocation").functions.front().name == "allocate_blocks");

  const auto explained = session.run_json({"explain", "--filter", "allocation", "--time", "100ms"});
  INFO(explained.out << explained.err);
  const host::Value& site = explained.json["allocations"].items.at(0);
  CHECK(site["function"].text == "allocate_blocks");
  CHECK(site["base"].get_number() == 1);
  CHECK(site["new"].get_number() == 21);
  CHECK(site["new_bytes"].get_number() == 42000);
  CHECK(explained.json["peak_heap"]["new"].get_number() - explained.json["peak_heap"]["base"].get_number() == 2 << 20);
  CHECK_THAT(session.run_text({"explain", "1", "--filter", "allocation", "--time", "100ms"}).out,
             ContainsSubstring("Assembly of allocate_blocks"));
  const auto ambiguous = session.run_text({"explain"});
  CHECK(ambiguous.status == 2);
  CHECK_THAT(ambiguous.err, ContainsSubstring("3 regressions"));
}

TEST_CASE("a cause covers the threads that a scenario starts, and only the timed part of a trial") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer changes where the time goes");
  const test::Session session;
  REQUIRE(run_slowed(session, {"thread", "trial"}, "time: 2s").status == 1);
  CHECK(require_cause(session, "thread").functions.front().name == "run_inlined_steps");
  const host::Cause trial = require_cause(session, "trial");
  CHECK(trial.functions.front().name == "run_inlined_steps");
  // Its untimed steps would make this function 2.25 times as slow.
  host::StackCost unchanged;
  for (const host::StackCost& stack : trial.stacks) {
    if (stack.frames.back() == "run_unchanged_steps")
      unchanged = {{}, unchanged.base_ns + stack.base_ns, unchanged.new_ns + stack.new_ns};
  }
  CHECK(unchanged.new_ns < 1.7 * unchanged.base_ns);
}

TEST_CASE("a base without debug information or symbols coarsens the names of both sides") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer changes where the time goes");
  const bool is_stripped = GENERATE(false, true);
  const test::Session session;
  REQUIRE(test::run({"strip", is_stripped ? "--strip-all" : "--strip-debug", test::get_fixture_path("v1/slowed"), "-o",
                     session / "slowed.so"})
              .status == 0);
  REQUIRE(run_slowed(session, {"inlined"}, "time: 30ms", "./slowed.so").status == 1);
  const host::Cause cause = require_cause(session, "inlined");
  CHECK(cause.functions.front().name == (is_stripped ? "[plugin]" : "run_both_steps"));
  CHECK(cause.functions.front().base_ns > 0);
  CHECK(cause.functions.front().location.empty());
  CHECK_THAT(cause.notes.at(0), ContainsSubstring(is_stripped ? "is stripped" : "-g1"));
}

TEST_CASE("a profile never exceeds an exact count of trials") {
  const test::Session session;
  REQUIRE(run_slowed(session, {"trial"}, "trials: 8").status == 1);
  const auto cause = load_cause(session.get_history_path(), "trial");
  REQUIRE(cause != nullptr);
  CHECK(cause->functions.empty());
  CHECK_THAT(cause->limitation, ContainsSubstring("it was not profiled"));
}

TEST_CASE("a search of recorded runs ends with the cause, which explain also finds") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer changes where the time goes");
  const test::Session session;
  for (const std::string version : {"v1", "v2"}) {
    const std::string body = "sampling: {time: 30ms}\nthresholds: {p95: off}\ninclude: [inlined]";
    REQUIRE(session.run_text({"run", session.write_config(version + "/slowed", body)}).status == 0);
  }
  CHECK(session.run_json({"bisect", "1", "2"}).json["cause"]["functions"].items.at(0)["name"].text ==
        "run_inlined_steps");
  CHECK_THAT(session.run_text({"explain", "2"}).err, ContainsSubstring("--against"));
  const auto explained = session.run_json({"explain", "2", "--against", "1", "--time", "200ms"});
  CHECK(explained.json["functions"].items.at(0)["name"].text == "run_inlined_steps");
}

TEST_CASE("callgrind counts the timed instructions, so that two recorded runs compare exactly") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitized worker cannot run under valgrind");
  const test::Session session;
  const auto record = [&](const std::string& version, const std::string& scenarios, const test::Variables& variables) {
    const std::string body = "thresholds: {time: off, p95: off, instructions: 1%}\ninclude: [" + scenarios + "]";
    return session.run_json({"run", session.write_config(version + "/slowed", body)}, variables);
  };
  const auto base = record("v1", "fresh, inlined", {{"BENCH_CALLGRIND", "1"}});
  const auto current = record("v2", "fresh, inlined", {{"BENCH_CALLGRIND", "1"}});
  INFO(base.err);
  CHECK(base.get_result("fresh")["environment"]["instruction_counter"].text == "callgrind");
  // A step is 3 to 5 instructions. The untimed inputs would add 5000 steps.
  CHECK(base.get_value("fresh", "instructions") == Approx(4000).margin(1100));
  CHECK(current.get_value("fresh", "instructions") == Approx(base.get_value("fresh", "instructions")).epsilon(0.001));
  const auto compared = session.run_json({"compare", "1", "2"});
  CHECK(compared.status == 1);
  CHECK(compared.get_verdict("fresh", "instructions") == "unchanged");
  CHECK(compared.get_verdict("inlined", "instructions") == "regressed");

  std::filesystem::create_symlink("/bin/false", session / "valgrind");
  const std::string search_path = session.path().string() + ":/usr/bin:/bin";
  const auto uncounted = record("v1", "fresh", {{"BENCH_CALLGRIND", "1"}, {"PATH", search_path}});
  CHECK(uncounted.status == 2);
  CHECK_THAT(uncounted.err, ContainsSubstring("install valgrind"));
}
