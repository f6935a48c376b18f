#include <set>

#include "end_to_end/session.hpp"
#include "launch/command_line.hpp"
#include "launch/shell_script.hpp"
#include "launch/shell_syntax.hpp"

using test::Session;
using Arguments = std::vector<std::string>;

namespace {

std::string write_config(const Session& session, const std::string& params, const std::string& sampling = "{trials: 2}",
                         const std::string& plugin = "command") {
  return session.write("config.yaml", "plugins: [" + plugin + "]\nsampling: " + sampling +
                                          "\nscenarios:\n- match: command\n  params:\n    " + params + "\n");
}

void write_script(const Session& session, const std::string& name, const std::string& body) {
  std::filesystem::permissions(session.write(name, "#!/bin/sh\n" + body), std::filesystem::perms::owner_all);
}

}  // namespace

TEST_CASE("a line is split as a shell would split it") {
  const std::string line =
      GENERATE(R"(a 'b c' "d e" f\ g)", R"('' "" x""y 'it'\''s')", R"("a\"b" "c\d" 'e\f' "\$")", "  a\tb \\\n c\n");
  std::string actual;
  for (const std::string& word : launch::split_words(line)) actual += "<" + word + ">";
  CHECK(actual == test::run({"sh", "-c", "printf '<%s>' " + line}).out);
}

TEST_CASE("shell syntax is rejected without a shell") {
  for (const char* line : {"a | b", "a > f", "a && b", "a $HOME", "a\nb", "rm -f cache/*", "a b?", "a [xy].o", "a ~/f",
                           "a # note", "a {x,y}", "a {1..3}", "(a)"}) {
    CHECK_THROWS_WITH(launch::split_words(line), ContainsSubstring("shell: true"));
  }
  CHECK(launch::split_words("a '*' x~ y# {{n}} {} http://[::1]/?q").size() == 7);
  CHECK_THROWS_WITH(launch::split_words("a 'b"), ContainsSubstring("never closed"));
}

TEST_CASE("a placeholder value stays literal in a shell script, in any quotes") {
  const std::string value = "a  b'\"; echo $(echo run) *";
  const Arguments arguments =
      launch::make_shell_command(R"(printf '<%s>' {{v}} "[{{v}}]" '({{ v }})')", {{"v", value}});
  CHECK(test::run(arguments).out == "<" + value + "><[" + value + "]><(" + value + ")>");
}

TEST_CASE("a placeholder value stays literal in substitutions, after comments and in here-documents") {
  const std::string value = "a  * 'b\" $(echo run)";
  const std::string script = GENERATE(
      as<std::string>(), R"x(echo "$(printf %s {{v}})")x", R"x(echo "$(printf %s '{{v}}')")x",
      R"x(echo "$(printf %s "{{v}}")")x", R"x(echo "`printf %s {{v}}`")x", "# don't {{v}}\nprintf '%s\\n' {{v}}",
      "cat <<END\n{{v}}\nEND\n", "cat >/dev/null <<-'END'\nit's\n\tEND\nprintf '%s\\n' {{v}}",
      ": ${#HOME} $((1 << (2)))\nprintf '%s\\n' '{{v}}'", R"x(echo "$(case a in a) printf %s {{v}};; esac)")x");
  CAPTURE(script);
  CHECK(test::run(launch::make_shell_command(script, {{"v", value}})).out == value + "\n");
}

TEST_CASE("a placeholder that a shell would evaluate or ignore is rejected") {
  CHECK(test::run(launch::make_shell_command("echo $(({{v}} + 1))", {{"v", "41"}})).out == "42\n");
  CHECK_THROWS_WITH(launch::make_shell_command("echo $(({{v}}))", {{"v", "x=1"}}), ContainsSubstring("integer"));
  CHECK_THROWS_WITH(launch::make_shell_command("cat <<'E'\n{{v}}\nE", {{"v", "1"}}), ContainsSubstring("quoted"));
}

TEST_CASE("a command that is mostly not verified fails, unless a budget allows that") {
  const Session session;
  const auto run = [&](const std::string& budgets) {
    session.write("config.yaml", "{plugins: [command], sampling: {trials: 2}, scenarios: [{match: command, budgets: " +
                                     budgets + ", params: {run: 'true', verify: 'false'}}]}");
    return session.run_text({"run", "config.yaml"}).status;
  };
  CHECK(run("{}") == 1);
  CHECK(run("{verified: {min: 0%}}") == 0);
  CHECK(run("{verified: off}") == 0);
}

TEST_CASE("a command's counters exclude the plugin, prepare and verify") {
  const Session session;
  const std::string faults = "dd if=/dev/zero of=/dev/null bs=64M count=1";
  const auto run =
      session.run_json({"run", write_config(session, "{run: 'true', prepare: " + faults + ", verify: " + faults + "}",
                                            "{time: 1ms, min_rounds: 1}")});
  CHECK(run.get_result("command")["metrics"].find("allocations") == nullptr);
  CHECK(run.get_value("command", "page_faults") > 0);
  CHECK(run.get_value("command", "page_faults") < 2000);
}

TEST_CASE("a command's output is a real file, with or without receipts") {
  const Session session;
  CHECK(session.run_text({"run", write_config(session, "{run: 'test -f /dev/stdout'}")}).status == 0);
}

TEST_CASE("a command's wall time, CPU time and memory are its own") {
  const Session session;
  const auto sleep_run = session.run_json(
      {"run", write_config(session, "{run: sleep 0.05, prepare: sleep 1, cleanup: touch cleaned}", "{trials: 1}")});
  CHECK(sleep_run.status == 0);
  CHECK(sleep_run.get_value("command", "time") == Approx(400e6).margin(351e6));
  CHECK(sleep_run.get_value("command", "cpu_time") < 30e6);
  CHECK(std::filesystem::exists(session / "cleaned"));
  const auto allocation_run =
      session.run_json({"run", write_config(session, "run: dd if=/dev/zero of=/dev/null bs=64M count=1")});
  CHECK(allocation_run.get_value("command", "peak_memory") > 64 << 20);
  SKIP_UNLESS(test::sanitizer.empty(), "a command is forked from the worker, which a sanitizer makes large");
  CHECK(sleep_run.get_value("command", "peak_memory") < 3.5 * (1 << 20));
}

TEST_CASE("an unexpected exit status fails the result with the tail of stderr") {
  const Session session;
  const auto failed =
      session.run_json({"run", write_config(session, "{run: 'echo the disk is full >&2; exit 4', shell: true}")});
  CHECK(failed.status == 1);
  CHECK_THAT(failed.get_result("command")["message"].text, ContainsSubstring("status 4: the disk is full"));
  CHECK(session.run_text({"run", session / "config.yaml", "--set", "status=[0, 4]"}).status == 0);

  const auto missing = session.run_text({"run", write_config(session, "run: no-such-program --fast")});
  CHECK(missing.status == 2);
  CHECK_THAT(missing.err,
             ContainsSubstring("config.yaml:6:5") && ContainsSubstring("no-such-program, which is not on PATH"));
}

TEST_CASE("the cleanup command runs after a timeout") {
  const Session session;
  CHECK(session.run_text({"run", write_config(session, "{run: sleep 60, cleanup: touch cleaned}", "{timeout: 500ms}")})
            .status == 3);
  CHECK(std::filesystem::exists(session / "cleaned"));
}

TEST_CASE("two versions of a workflow are compared case by case, and each trial leaves a receipt") {
  const Session session;
  std::string cases = "\xEF\xBB\xBF";
  for (int number = 0; number < 10; ++number) {
    cases += R"({"id": "task-)" + std::to_string(number) + R"(", "answer": "it's )" + std::to_string(number) +
             "\", \"n\": " + std::to_string(number) + "}\r\n\r\n";
  }
  session.write("cases.jsonl", cases);
  session.write("workspace/answer", "");
  write_script(session, "agent", "test ! -s answer || exit 9\necho \"$BENCH_TRIAL_ID\" >> " + session / "ids" + R"(
echo "$1" > answer
echo "thinking about $2"
tokens=$([ "$2" -lt 7 ] && echo 100 || echo null)
echo '{"metrics": {"tokens": '$tokens', "cost": {"value": 2, "unit": "USD"}}, "spans": [
  {"name": "plan", "start_ms": 0, "end_ms": 50000}, {"name": "act", "start_ms": 10000, "duration_ms": 50000}]}' > "$BENCH_REPORT")");
  const std::string params = R"(cases: cases.jsonl
    workspace: workspace
    run: ./agent wrong {{case.n}}
    verify: grep -qxF {{case.answer}} answer)";
  const auto run = session.run_json(
      {"run", write_config(session, params, "{}"), "--against-set", "run=./agent {{case.answer}} {{case.n}}"});
  CAPTURE(run.err);
  CHECK(run.status == 1);
  CHECK(run.get_verdict("command", "verified") == "regressed");
  CHECK(run.get_change("command", "verified")["base"].get_number() == 1);
  const host::Names ids = test::read_lines(session / "ids");
  CHECK(ids.size() == 20);
  CHECK(std::set(ids.begin(), ids.end()).size() == 20);
  CHECK(test::read_file(session / "workspace/answer").empty());

  CHECK(run.get_value("command", "tokens") == 100);
  CHECK(run.get_value("command", "act") == 50e9);
  CHECK(run.get_value("command", "time") < 10e9);
  const std::string shown = session.run_text({"show", "--all"}).out;
  CHECK_THAT(shown, ContainsSubstring("7 of 10 reported") && ContainsSubstring("task-9") &&
                        ContainsSubstring("thinking about 9"));
  CHECK(run.get_result("command")["receipts"].items.at(3)["case"].text == "task-3");
}

TEST_CASE("a credential in a case reaches neither the history nor any output") {
  const Session session;
  session.write("cases.jsonl", R"({"id": "first", "api_token" : "zq7Lw91x"})");
  const std::string run = GENERATE("echo got {{case.api_token}} >&2; exit 1", "kill -KILL $PPID");
  const std::string path = write_config(
      session, "{cases: cases.jsonl, shell: true, cleanup: 'echo revoked {{case.api_token}}', run: '" + run + "'}");
  for (const char* command : {"run", "debug"}) {
    const auto failed = session.run_text({command, path});
    CHECK_THAT(failed.out + failed.err, ContainsSubstring("revoked ***") && !ContainsSubstring("zq7Lw91x"));
  }
  CHECK(test::read_file(session.get_history_path()).find("zq7Lw91x") == std::string::npos);
  // An archived file is compressed, so its path in the export is the evidence.
  CHECK_THAT(session.run_text({"export", "latest"}).out,
             ContainsSubstring("command.so") && !ContainsSubstring("inputs/"));
}

TEST_CASE("every path may have spaces and accents, with and without a shell") {
  const Session session;
  const std::string directory = "mes \u00E9tudes/";
  session.write(directory + "cas n\u00B0 1.jsonl", R"({"file": "\u00E0 lire"})");
  session.write(directory + "l'\u00E9tabli/\u00E0 lire", "");
  write_script(session, directory + "mon ex\u00E9cutable", R"(test -f "$1" && test -d "$2")");
  const std::string path = session.write(directory + "r\u00E9glages.yaml", R"(
plugins: [{path: command, files: [mon exécutable]}]
scenarios:
- match: command
  sweep: {shell: [false, true]}
  params:
    cases: cas n° 1.jsonl
    workspace: l'établi
    run: '"{{files}}/mon exécutable" {{case.file}} {{scratch}}')");
  const auto run = session.run_text({"run", path}, {{"TMPDIR", session / directory}});
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
}

TEST_CASE("an invalid case file or report is rejected with the cause") {
  const Session session;
  for (const auto& [line, message] : std::map<std::string, std::string>{
           {R"({"a": })", "cases.jsonl:3: parse error at column 7"},
           {R"({"a": 1, "a": 2})", "cases.jsonl:3: the case has the key \"a\" twice"},
           {R"({"a": ")" + std::string(100'000, 'x') + "\"}", "cases.jsonl:3: the case is larger than the limit"},
           {R"({"a": "x\u0000y"})", "U+0000"}}) {
    session.write("cases.jsonl", "{\"a\": 1}\n\n" + line);
    const auto rejected =
        session.run_text({"run", write_config(session, "{run: 'true {{case.a}}', cases: cases.jsonl}", "{}")});
    CHECK(rejected.status == 2);
    CHECK_THAT(rejected.err, ContainsSubstring(message));
  }
  CHECK_THAT(
      session.run_text({"run", write_config(session, "{shell: true, run: 'truncate -s 17M $BENCH_REPORT'}")}).out,
      ContainsSubstring("larger than the limit of 16 MiB"));
  const auto run = session.run_text(
      {"run",
       write_config(session, R"({shell: true, run: 'echo "{\"metrics\": {\"tokens\": \"many\"}}" > $BENCH_REPORT'})")});
  CHECK(run.status == 1);
  CHECK_THAT(run.out, ContainsSubstring("the metric \"tokens\""));
}

TEST_CASE("--against a run measures the archived program, or says that it cannot") {
  const Session session;
  write_script(session, "tool", "echo old >> " + session / "log");
  const std::string declared = write_config(session, "run: tool", "{trials: 1}", "{path: command, files: [tool]}");
  REQUIRE(session.run_text({"run", declared}).status == 0);
  write_script(session, "tool", "echo new >> " + session / "log");
  REQUIRE(session.run_text({"run", declared, "--against", "latest"}).status == 0);
  CHECK_THAT(test::read_lines(session / "log"), Catch::Matchers::UnorderedEquals(Arguments{"old", "old", "new"}));

  const std::string undeclared = write_config(session, "run: ./tool");
  REQUIRE(session.run_text({"run", undeclared}).status == 0);
  const auto live = session.run_text({"run", undeclared, "--against", "latest"});
  CHECK(live.status == 2);
  CHECK_THAT(live.err, ContainsSubstring("is not archived") && ContainsSubstring("files"));
}
