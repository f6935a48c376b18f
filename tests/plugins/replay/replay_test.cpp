#include <algorithm>
#include <random>

#include "end_to_end/session.hpp"
#include "replay/workflow/recorder.hpp"

using namespace workflow;

namespace {

std::string recorded_path(const std::string& name) {
  return test::get_source_path("plugins/replay/histories/" + name + ".json");
}

History recorded(const std::string& name) {
  return parse_history(read_history_text(recorded_path(name)));
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string changed_definitions(const std::string& from, const std::string& to) {
  return replaced(std::string(seeded_definitions()), from, to);
}

std::string commands_of(const History& history) {
  std::string commands;
  for (const Event& event : history) commands += event.is_command() ? describe(event) + "; " : "";
  return commands;
}

test::ProcessResult replay_program(test::Arguments arguments) {
  arguments.insert(arguments.begin(), test::get_build_path("bin/workflow-replay"));
  return test::run(arguments);
}

const std::string hello_rules = R"({"id": "rules", "kind": "evaluate_rules", "rule_set": "hello"},)";
const std::string sanctions = R"({"id": "sanctions", "kind": "call_app", "app": "sanctions"},)";
const std::string kyb_rules = R"({"id": "rules", "kind": "evaluate_rules", "rule_set": "kyb"},)";

}  // namespace

TEST_CASE("the 13 recorded histories replay, and recording them again changes no byte") {
  const test::TempDir directory;
  REQUIRE(test::run({test::get_build_path("bin/workflow-record"), directory.path()}).status == 0);
  test::Arguments files;
  for (const Script& script : seeded_scripts()) {
    files.push_back(recorded_path(script.name));
    CHECK(test::read_file(directory / (script.name + ".json")) == test::read_file(files.back()));
  }
  const auto run = replay_program(files);
  CHECK(run.status == 0);
  CHECK(std::ranges::count(run.out, '\n') == 13);
  CHECK_THAT(run.out, ContainsSubstring("ok kyb.manual-review.sla-breach\n"));
}

TEST_CASE("each history takes the path that its name says") {
  const auto [name, command, result] = GENERATE(table<std::string, std::string, std::string>({
      {"hello-world.approve", "evaluateRules", R"("decision":"approve","by":"automated")"},
      {"hello-world.reject", "evaluateRules", R"("decision":"reject","by":"automated")"},
      {"kyb.manual-review.approve", "createCase; TimerStarted 86400000 ms; TimerCanceled", R"("by":"manual")"},
      {"kyb.manual-review.sla-breach", "escalateCase", R"("by":"manual")"},
      {"kyb.async-app.completed", "startAppCall", R"("decision":"approve","by")"},
      {"kyb.async-app.failed", "WorkflowExecutionFailed AppCallbackFailed", ""},
      {"kyb.async-app.timeout", "timeoutAppCallback; WorkflowExecutionFailed CallbackTimeout", ""},
      {"kyb.collection-timeout", "WorkflowExecutionFailed CollectionTimeout", ""},
      {"kyb.branch-no-document", "callApp; ActivityTaskScheduled evaluateRules",
       R"("decision":"approve","by":"automated")"},
      {"kyb.document-verified.approve", "callApp; ActivityTaskScheduled callApp", R"("verified":true)"},
      {"transaction-monitoring.approve", "evaluateRules; ActivityTaskScheduled recordDecision",
       R"("decision":"approve","by")"},
      {"backtest.two-batches", "backtestBatch; ActivityTaskScheduled backtestBatch; Workflow",
       R"("evaluated":250,"flagged":40)"},
      {"scan-document.clean", "scanDocument", R"("clean":true)"},
  }));
  CHECK_THAT(commands_of(recorded(name)), ContainsSubstring(command));
  CHECK_THAT(recorded(name).back().payload, ContainsSubstring(result));
}

TEST_CASE("replay names the first command that a change of the code gets wrong") {
  const auto [name, from, to, message] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"scan-document.clean", R"("activity": "scanDocument")", R"("activity": "scanFile")",
       "event 5: the history has ActivityTaskScheduled scanDocument, but the code issues ActivityTaskScheduled "
       "scanFile"},
      {"kyb.branch-no-document", sanctions + "\n      " + kyb_rules,
       replaced(kyb_rules, "\"rules\"", "\"sanctions\"") + replaced(sanctions, "\"sanctions\"", "\"rules\""),
       "the history has ActivityTaskScheduled callApp, but the code issues ActivityTaskScheduled evaluateRules"},
      {"hello-world.approve", hello_rules, hello_rules + R"({"id": "audit", "kind": "activity", "activity": "audit"},)",
       "the history has ActivityTaskScheduled recordDecision, but the code issues ActivityTaskScheduled audit"},
      {"hello-world.approve", hello_rules, "",
       "the history has ActivityTaskScheduled evaluateRules, but the code issues ActivityTaskScheduled recordDecision"},
      {"kyb.collection-timeout", "604800", "259200",
       "the history has TimerStarted 604800000 ms, but the code issues TimerStarted 259200000 ms"},
      {"kyb.manual-review.approve", R"({"id": "case", "kind": "create_case", "sla_s": 86400})",
       R"({"id": "case", "kind": "activity", "activity": "createCase"})",
       "the history has TimerStarted 86400000 ms, but the code is waiting"},
  }));
  History history = recorded(name);
  CHECK_THROWS_WITH(Catalog(changed_definitions(from, to)).run(history), ContainsSubstring(message));
}

TEST_CASE("a new kind of step that no recorded definition uses changes nothing") {
  StepKinds kinds = standard_step_kinds();
  kinds["notify"] = [](rules::Definition&, rules::Engine&) {
    return [](Run& run) {
      run.call("notify", "{}");
      return std::string_view();
    };
  };
  const Catalog catalog(
      changed_definitions("\"workflows\": {", R"("workflows": {"notice": [{"id": "a", "kind": "notify"}],)"), "changed",
      kinds);
  CHECK(commands_of(record(catalog, {"", "notice", "{}"})) ==
        "ActivityTaskScheduled notify; WorkflowExecutionCompleted; ");
  for (const Script& script : seeded_scripts()) {
    History history = recorded(script.name);
    CHECK(catalog.run(history));
  }
}

TEST_CASE("a patch lets an old history take the old path, and a new run the new one") {
  const Catalog patched(changed_definitions(
      hello_rules, R"({"id": "gate", "kind": "patched", "patch": "audit-first", "then": "audit", "else": "rules"},
      {"id": "audit", "kind": "activity", "activity": "audit"},)" +
                       hello_rules));
  History old = recorded("hello-world.approve");
  CHECK(patched.run(old));
  History fresh = parse_history(to_json(record(patched, seeded_scripts().front())));
  CHECK(commands_of(fresh).starts_with("MarkerRecorded patch audit-first; ActivityTaskScheduled audit;"));
  CHECK(patched.run(fresh));
  CHECK_THROWS_AS(Catalog().run(fresh), ReplayError);
}

TEST_CASE("a run in flight replays at every point at which its history can stand") {
  const Catalog catalog;
  const History whole = recorded("kyb.manual-review.sla-breach");
  for (auto cut = whole.begin() + 1; cut != whole.end(); ++cut) {
    History part(whole.begin(), cut);
    if (!cut->is_command()) CHECK_FALSE(catalog.run(part));  // A task and its commands are written together.
  }
}

TEST_CASE("both spellings, the wrapper and a byte-order mark read alike") {
  const std::string json = read_history_text(recorded_path("scan-document.clean"));
  const std::string older = replaced(json, "EVENT_TYPE_ACTIVITY_TASK_SCHEDULED", "ActivityTaskScheduled");
  const test::TempDir directory;
  const std::string saved = directory.write("saved.json", "\xEF\xBB\xBF{\"history\": " + older + "}\r\n");
  CHECK(commands_of(parse_history(read_history_text(saved))) == commands_of(parse_history(json)));
  CHECK_THROWS_WITH(parse_history(replaced(json, "\n]}", ",\n]}")), ContainsSubstring("at line 13, column 1"));
  CHECK_THROWS_WITH(parse_history(replaced(json, "\"eventId\":\"6\"", "\"eventId\":\"7\"")),
                    ContainsSubstring("event 6"));
  CHECK_THROWS_WITH(parse_history(R"({"nextPageToken": "AQ==", "history": )" + json + "}"),
                    ContainsSubstring("one page of a longer history"));
}

TEST_CASE("a damaged history replays or is refused, and nothing worse") {
  const Catalog catalog;
  std::mt19937 random(7);
  const std::string json = read_history_text(recorded_path("kyb.manual-review.approve"));
  int refused = 0;
  for (int attempt = 0; attempt < 2000; ++attempt) {
    std::string damaged = json;
    damaged[random() % damaged.size()] = static_cast<char>('0' + random() % 75);
    try {
      History history = parse_history(damaged);
      catalog.run(history);
    } catch (const ReplayError&) {
      ++refused;
    }
  }
  CHECK(refused > 500);
}

TEST_CASE("the commands of Temporal's own histories are extracted, and their workflows are unknown") {
  const auto directory = test::find_external_data("histories");
  SKIP_UNLESS(directory, "the Temporal histories are absent");
  const std::map<std::string, long> commands{{"new-go-await-with-timeout-no-timer-cancel", 3},
                                             {"new-go-partial-replay-non-command-event", 0},
                                             {"new-python-test_replayer_event_tracing_alternate", 2},
                                             {"new-typescript-lang_flags_replay_correctly_1_11_2", 4},
                                             {"new-typescript-otel_smorgasbord_1_13_2", 7},
                                             {"old-go-activity-same-time-as-cancel", 4},
                                             {"old-go-workflow1", 6},
                                             {"old-python-test_replayer_complete_history", 2},
                                             {"old-python-test_replayer_nondeterministic_history", 2},
                                             {"old-typescript-cancel_fake_progress_history", 3}};
  for (const auto& [name, count] : commands) {
    const auto run = replay_program({"--commands", *directory / (name + ".json")});
    CHECK(run.status == 1);
    CHECK_THAT(run.out, ContainsSubstring("FAIL " + name + ": there is no definition of the workflow \""));
    CHECK(std::ranges::count(run.out, '\n') == count + 1);
  }
}

TEST_CASE("the program tells a failed replay from bad usage") {
  const test::TempDir directory;
  const std::string tampered = directory.write(
      "tampered.json", replaced(read_history_text(recorded_path("hello-world.approve")), "evaluateRules", "evaluate"));
  const auto run = replay_program({tampered, directory / "absent.json", recorded_path("hello-world.reject")});
  CHECK(run.status == 1);
  CHECK_THAT(run.out, ContainsSubstring("FAIL tampered: event 5") && ContainsSubstring("absent.json: No such file") &&
                          ContainsSubstring("ok hello-world.reject"));
  CHECK(replay_program({}).status == 2);
  CHECK(replay_program({"--from-api"}).status == 2);
  const std::string looping =
      directory.write("looping.json", changed_definitions(R"("else": "decide")", R"("else": "submission")"));
  CHECK_THAT(replay_program({"--definitions", looping, tampered}).err, ContainsSubstring("must name a later step"));
}

TEST_CASE("the plugin has a checked scenario for each history") {
  const test::Session session;
  const auto run = session.run_json({"run", "replay", session.write("once.yaml", "sampling: {iterations: 1}")});
  CHECK(run.status == 0);
  CHECK(run.json["results"].items.size() == 14);
  CHECK(run.get_result("replay:long")["facts"]["event_count"].text == "1001");
}
